/** Folders of tables, and the system's files about processes. */
@NullMarked
package dev.freshet.bench.files;

import org.jspecify.annotations.NullMarked;
