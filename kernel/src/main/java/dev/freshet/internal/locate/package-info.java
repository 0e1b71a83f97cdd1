/** Finds stored rows by their unit, reading as little as it can. */
@NullMarked
package dev.freshet.internal.locate;

import org.jspecify.annotations.NullMarked;
