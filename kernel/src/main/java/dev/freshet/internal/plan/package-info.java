/** Fits a pipeline's SQL and strategy to its tables, and serves the strategy while it plans. */
@NullMarked
package dev.freshet.internal.plan;

import org.jspecify.annotations.NullMarked;
