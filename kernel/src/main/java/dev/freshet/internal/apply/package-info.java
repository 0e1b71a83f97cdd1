/**
 * Carries out a strategy's plan for some rows: all of a load in one process, or one shard of it on
 * a cluster.
 */
@NullMarked
package dev.freshet.internal.apply;

import org.jspecify.annotations.NullMarked;
