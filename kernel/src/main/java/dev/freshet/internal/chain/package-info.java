/** Orders pipelines by their tables, and runs them once or continuously. */
@NullMarked
package dev.freshet.internal.chain;

import org.jspecify.annotations.NullMarked;
