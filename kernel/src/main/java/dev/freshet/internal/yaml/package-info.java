/** Reads pipeline files. */
@NullMarked
package dev.freshet.internal.yaml;

import org.jspecify.annotations.NullMarked;
