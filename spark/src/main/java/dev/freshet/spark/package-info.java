/** Runs pipelines across a Spark cluster. Start at {@link dev.freshet.spark.FreshetSpark}. */
@NullMarked
package dev.freshet.spark;

import org.jspecify.annotations.NullMarked;
