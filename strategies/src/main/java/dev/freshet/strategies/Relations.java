package dev.freshet.strategies;

import static java.util.stream.Collectors.joining;

import dev.freshet.spi.Column;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Small operations on relations. A null equals a null in all of them. */
final class Relations {
  private Relations() {}

  static String where(String relation, String condition) {
    return "(select * from " + relation + " where " + condition + ")";
  }

  static String distinct(String relation, List<Column> columns) {
    return "(select distinct " + Sql.names(columns) + " from " + relation + ")";
  }

  /** The rows that agree on the columns with some row of the other relation. */
  static String matching(String relation, String other, List<Column> columns) {
    return filtered(relation, "semi", other, columns);
  }

  /** The rows that agree on the columns with no row of the other relation. */
  static String lacking(String relation, String other, List<Column> columns) {
    return filtered(relation, "anti", other, columns);
  }

  /** All rows of the relations. Columns match by name, and absent ones are null. */
  static String union(String... relations) {
    return Stream.of(relations)
        .map(Relations::query)
        .collect(joining(" union all by name ", "(", ")"));
  }

  static String query(String relation) {
    return "select * from " + relation;
  }

  /**
   * One row for each value of the columns: the first in the given order. DuckDB would turn {@code
   * row_number() = 1} into an aggregate that holds every row's strings in memory and cannot spill.
   */
  static String first(String relation, List<Column> columns, String order) {
    return Sql.of(
            "(select * from {rows} qualify lag(true) over (partition by {columns} order by {order}) is null)")
        .with("rows", relation)
        .with("columns", Sql.names(columns))
        .with("order", order)
        .build();
  }

  /** The values of the columns that occur more than once, materialized. Reads no other column. */
  static String repeated(Load load, String relation, List<Column> columns) {
    return load.materialize(
        Sql.of("select {columns} from {rows} group by all having count(*) > 1")
            .with("columns", Sql.names(columns))
            .with("rows", relation)
            .build());
  }

  /** The stored rows of some units, whole and materialized. */
  static String fetch(Stored stored, String units) {
    return stored.isEmpty() ? where(stored.all(), "false") : stored.read(stored.find(units));
  }

  /** The stored rows that an edit removes. */
  static String removedBy(Edit edit, String stored) {
    return where(
        stored,
        edit.removals()
            .map(rows -> Stored.ROW + " in (select " + Stored.ROW + " from (" + rows + "))")
            .orElse("false"));
  }

  static String literal(Instant time) {
    return "timestamptz " + Sql.text(time.toString());
  }

  static List<Column> concat(List<Column> first, List<Column> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }

  private static String filtered(String relation, String join, String other, List<Column> columns) {
    return "(select _fr_a.* from "
        + relation
        + " _fr_a "
        + join
        + " join "
        + other
        + " _fr_b on "
        + Sql.same("_fr_a", "_fr_b", columns)
        + ")";
  }
}
