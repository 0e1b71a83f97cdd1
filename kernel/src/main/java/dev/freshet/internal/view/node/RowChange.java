package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.changes.SignedRows;
import dev.freshet.internal.view.prune.Restriction;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Rows that were added and removed. Until it is summed, a row may be both.
 *
 * @param rows a relation of the columns and {@code _fr_count}
 * @param isSummed whether each row is there once
 * @param hasCopies whether a count may be other than 1 or -1, which takes a sum
 */
public record RowChange(String rows, List<Field> fields, boolean isSummed, boolean hasCopies) {
  public RowChange(String rows, List<Field> fields, boolean isSummed) {
    this(rows, fields, isSummed, isSummed);
  }

  /** Rows that have been summed by all the fields. */
  public static RowChange of(SignedRows.Sum sum, List<Field> fields) {
    return new RowChange(sum.table(), fields, true, sum.hasCopies());
  }

  /** The change from the second relation to the first. */
  public static RowChange between(String now, String before, List<Field> fields) {
    return new RowChange(
        Sql.of("(select *, 1::bigint as _fr_count from {now} union all select *, -1 from {before})")
            .with("now", now)
            .with("before", before)
            .build(),
        fields,
        false);
  }

  public static RowChange none(List<Field> fields) {
    return between(Field.noRows(fields), Field.noRows(fields), fields);
  }

  /** Changes that do not overlap, as one. */
  public static RowChange together(List<RowChange> changes) {
    if (changes.size() == 1) {
      return changes.get(0);
    }
    List<String> parts = changes.stream().map(change -> "from " + change.oneByOne()).toList();
    return new RowChange(
        "(" + String.join(" union all ", parts) + ")", changes.get(0).fields(), false);
  }

  static String project(String rows, List<Field> fields) {
    return "(select " + Sql.each(fields, Field::quoted) + " from " + rows + ")";
  }

  /** A relation of the columns and {@code _fr_count}, with a count of 1 or -1 for each copy. */
  String oneByOne() {
    return Sql.of("(select {columns}, {count} as _fr_count from {rows})")
        .with("columns", Sql.each(fields, Field::quoted))
        .with(
            "count",
            hasCopies ? "unnest(repeat([sign(_fr_count)::bigint], abs(_fr_count)))" : "_fr_count")
        .with("rows", rows)
        .build();
  }

  /** A relation of the added rows, with a row for each copy. */
  public String added() {
    return side(">");
  }

  public String removed() {
    return side("<");
  }

  /** The change in what a linear function gives, whose columns are these. */
  public RowChange through(UnaryOperator<String> linear, List<Field> result) {
    return between(linear.apply(added()), linear.apply(removed()), result);
  }

  /** A relation of some or all of its rows, as a change. */
  public RowChange in(String some) {
    return new RowChange(some, fields, isSummed, hasCopies);
  }

  /** The same change, in a table. */
  public RowChange held(Session session) {
    return in(session.materialize("from " + rows));
  }

  /** The part of it that a restriction asks for, in a table. */
  RowChange within(Session session, Restriction wanted) {
    String signed = "(select " + Sql.each(fields, Field::quoted) + ", _fr_count from " + rows + ")";
    return in(wanted.filter(session, signed, fields.size() + 1, session.count(rows))).held(session);
  }

  /** The change that takes this one back. */
  public RowChange reversed() {
    return in("(select * replace (-_fr_count as _fr_count) from " + rows + ")");
  }

  /** The rows as they are now, less those that this change added. For a summed change. */
  String keptOf(String now, boolean mayCollate) {
    return Equality.ofBytes(fields, mayCollate).minus(now, added());
  }

  /** The rows from before this change, given them as they are now. */
  public String undoneIn(String now, boolean mayCollate) {
    return Equality.ofBytes(fields, mayCollate)
        .minus("(from " + project(now, fields) + " union all from " + removed() + ")", added());
  }

  /** The same change in a table, without the rows that cancel. */
  public RowChange summed(Session session, boolean mayCollate) {
    if (isSummed) {
      return this;
    }
    Equality equality = Equality.ofBytes(fields, mayCollate);
    return of(SignedRows.materializeSum(session, oneByOne(), equality, List.of()), fields);
  }

  private String side(String comparison) {
    String side = rows + " where _fr_count " + comparison + " 0";
    return project(
        hasCopies
            ? "(select *, unnest(range(abs(_fr_count))) as _fr_copy from " + side + ")"
            : side,
        fields);
  }
}
