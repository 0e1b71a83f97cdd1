/** Freshet's public API. Start at {@link dev.freshet.Freshet} and {@link dev.freshet.Pipeline}. */
@NullMarked
package dev.freshet;

import org.jspecify.annotations.NullMarked;
