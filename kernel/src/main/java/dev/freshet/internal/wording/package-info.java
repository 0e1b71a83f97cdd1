/** Parts that error messages share. */
@NullMarked
package dev.freshet.internal.wording;

import org.jspecify.annotations.NullMarked;
