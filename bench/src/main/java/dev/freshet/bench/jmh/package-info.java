/** JMH benchmarks of Freshet alone. Each iteration is one whole run on a change not seen before. */
@NullMarked
package dev.freshet.bench.jmh;

import org.jspecify.annotations.NullMarked;
