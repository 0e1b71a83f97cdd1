/** Results as text for people and as JSON for programs. */
@NullMarked
package dev.freshet.cli.print;

import org.jspecify.annotations.NullMarked;
