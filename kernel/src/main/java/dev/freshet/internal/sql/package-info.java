/**
 * Checks a pipeline's SQL and proves facts about it.
 *
 * <p>DuckDB's parse tree is resolved into {@link dev.freshet.internal.sql.Node}s, whose values are
 * {@link dev.freshet.internal.sql.Term}s over the inputs' columns. Whatever the resolver does not
 * understand becomes an opaque term, about which nothing can be proven.
 */
@NullMarked
package dev.freshet.internal.sql;

import org.jspecify.annotations.NullMarked;
