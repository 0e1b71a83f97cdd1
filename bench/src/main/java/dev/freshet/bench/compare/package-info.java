/** The side-by-side benchmark: Freshet and its peers on the same tables, measured alike. */
@NullMarked
package dev.freshet.bench.compare;

import org.jspecify.annotations.NullMarked;
