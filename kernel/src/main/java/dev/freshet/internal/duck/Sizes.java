package dev.freshet.internal.duck;

import dev.freshet.spi.Sql;
import java.util.Collections;
import java.util.List;

/**
 * Tells DuckDB how many rows a relation has. It takes a Parquet scan with a stated schema for one
 * row, and would plan joins the wrong way round. An empty branch that looks large corrects that.
 */
public final class Sizes {
  private Sizes() {}

  /**
   * The same rows, which DuckDB then takes for about so many.
   *
   * @param width the relation's number of columns
   */
  public static String sized(String relation, int width, long rows) {
    // The planner cannot see through the limit, which ends the branch at its first chunk.
    return "(from %s union all (select %s from range(%s) limit (select 0)))"
        .formatted(relation, String.join(", ", Collections.nCopies(width, "null")), rows);
  }

  /**
   * As {@link #sized}, for a table among several in a join. DuckDB takes the numbers of distinct
   * values from a union's first branch, and with one for a constant every join looks like a cross
   * product.
   */
  public static String sizedForJoins(String relation, List<Field> fields, long rows) {
    String unknown =
        Sql.each(
            fields,
            field -> "if(range < 0, null::%s, null) as %s".formatted(field.type(), field.quoted()));
    return "((select %s from range(%s) limit (select 0)) union all from %s)"
        .formatted(unknown, rows, relation);
  }
}
