/** Runs pipelines that have intervals, one chunk and one commit at a time. */
@NullMarked
package dev.freshet.internal.backfill;

import org.jspecify.annotations.NullMarked;
