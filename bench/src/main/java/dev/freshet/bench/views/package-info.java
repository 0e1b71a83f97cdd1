/** Benchmarks of views, beside plain DuckDB and a full refresh. */
@NullMarked
package dev.freshet.bench.views;

import org.jspecify.annotations.NullMarked;
