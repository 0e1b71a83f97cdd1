package dev.freshet.internal.duck;

import dev.freshet.spi.Sql;

/** A local path as SQL. DuckDB takes every path that it reads for a glob. */
public final class PathLiteral {
  private PathLiteral() {}

  public static String of(String path) {
    return Sql.text(path.replaceAll("[\\[*?]", "[$0]"));
  }
}
