/** What checks add to a run. */
@NullMarked
package dev.freshet.bench.checks;

import org.jspecify.annotations.NullMarked;
