/** Arithmetic on half-open stretches of time. Pure: no clock, no disk and no SQL. */
@NullMarked
package dev.freshet.internal.intervals;

import org.jspecify.annotations.NullMarked;
