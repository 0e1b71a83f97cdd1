/** Makes the command line start fast. */
@NullMarked
package dev.freshet.cli.start;

import org.jspecify.annotations.NullMarked;
