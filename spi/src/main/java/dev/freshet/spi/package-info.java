/**
 * What a strategy plugin sees. Start at {@link dev.freshet.spi.Strategy}.
 *
 * <p>Plugins and the engine exchange DuckDB SQL. A <em>query</em> is a whole {@code SELECT}. A
 * <em>relation</em> is text that can follow {@code FROM} and take an alias.
 */
@NullMarked
package dev.freshet.spi;

import org.jspecify.annotations.NullMarked;
