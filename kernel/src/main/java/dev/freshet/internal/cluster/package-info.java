/**
 * Cuts a run into tasks that each run the embedded engine on a shard. Scheduling, retries and the
 * shuffle between stages are the {@link dev.freshet.internal.cluster.Cluster}'s.
 */
@NullMarked
package dev.freshet.internal.cluster;

import org.jspecify.annotations.NullMarked;
