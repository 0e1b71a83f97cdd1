/** The demo: sample data, and a tour of real runs over it. */
@NullMarked
package dev.freshet.cli.demo;

import org.jspecify.annotations.NullMarked;
