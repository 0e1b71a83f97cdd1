/** The commands. Each is a thin call of the public API, and prints what it returns. */
@NullMarked
package dev.freshet.cli;

import org.jspecify.annotations.NullMarked;
