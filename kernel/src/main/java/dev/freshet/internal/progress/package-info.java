/** What a pipeline has done, as recorded in its target, and whether that record can be trusted. */
@NullMarked
package dev.freshet.internal.progress;

import org.jspecify.annotations.NullMarked;
