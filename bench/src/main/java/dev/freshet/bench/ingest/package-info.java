/** Benchmarks of ingestion, each beside its baseline. */
@NullMarked
package dev.freshet.bench.ingest;

import org.jspecify.annotations.NullMarked;
