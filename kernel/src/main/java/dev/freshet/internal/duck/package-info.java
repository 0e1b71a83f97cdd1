/** DuckDB: the one package that sees its driver. */
@NullMarked
package dev.freshet.internal.duck;

import org.jspecify.annotations.NullMarked;
