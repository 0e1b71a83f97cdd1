/** The inside of the Spark process that tests and benchmarks drive. It knows nothing of Freshet. */
@NullMarked
package dev.freshet.peer;

import org.jspecify.annotations.NullMarked;
