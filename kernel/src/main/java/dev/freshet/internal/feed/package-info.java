/** Runs a pipeline's SQL over a source or its changes, in the form that its strategy asked for. */
@NullMarked
package dev.freshet.internal.feed;

import org.jspecify.annotations.NullMarked;
