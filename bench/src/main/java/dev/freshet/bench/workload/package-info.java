/** The benchmarks' tables and changes, made from a seed and cached on disk. */
@NullMarked
package dev.freshet.bench.workload;

import org.jspecify.annotations.NullMarked;
