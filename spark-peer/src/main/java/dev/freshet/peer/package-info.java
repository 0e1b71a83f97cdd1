/** The inside of the Spark process that tests and benchmarks drive. */
@NullMarked
package dev.freshet.peer;

import org.jspecify.annotations.NullMarked;
