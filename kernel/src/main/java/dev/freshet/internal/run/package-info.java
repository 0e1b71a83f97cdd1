/** The flow of a run, from pinning versions to the commit. */
@NullMarked
package dev.freshet.internal.run;

import org.jspecify.annotations.NullMarked;
