/** Folders of tables. */
@NullMarked
package dev.freshet.bench.files;

import org.jspecify.annotations.NullMarked;
