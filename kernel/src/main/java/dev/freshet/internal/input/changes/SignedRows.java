package dev.freshet.internal.input.changes;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.spi.Column;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.stream.Stream;

/** Arithmetic on rows that carry {@link Load#COUNT}. */
public final class SignedRows {
  private static final long MOST_GROUPED_OUTRIGHT = 50_000;

  private SignedRows() {}

  /**
   * A query that sums the counts of equal rows and drops those that cancel.
   *
   * @param equality what makes rows equal
   * @param carried quoted names whose values come from an added copy, if there is one
   */
  public static String sum(String rows, Equality equality, List<String> carried) {
    List<String> compared = equality.columns();
    Stream<String> kept =
        carried.stream().map(name -> "arg_max_null(" + name + ", _fr_count) as " + name);
    return "select %s, sum(_fr_count)::bigint as _fr_count from %s _fr_signed %s having sum(_fr_signed._fr_count) <> 0"
        .formatted(
            Stream.concat(compared.stream(), kept).collect(joining(", ")),
            rows,
            compared.isEmpty() ? "" : "group by " + String.join(", ", equality.terms()));
  }

  /**
   * Sums rows of any types by their bytes. The columns keep their types and collations.
   *
   * @param mayCollate whether any text may have a collation, which a type's name does not show
   */
  public static String sum(String rows, List<Field> fields, boolean mayCollate) {
    return sum(rows, Equality.ofBytes(fields, mayCollate), List.of());
  }

  /**
   * As {@link #sum}, into a table. Among many rows few are equal, and grouping wide rows is dear,
   * so only those that share a hash are grouped.
   */
  public static String materializeSum(
      Session session, String rows, long expected, Equality equality, List<String> carried) {
    List<String> compared = equality.columns();
    if (expected <= MOST_GROUPED_OUTRIGHT || compared.isEmpty()) {
      return session.materialize(sum(rows, equality, carried));
    }
    String columns =
        Stream.concat(compared.stream(), carried.stream()).collect(joining(", ")) + ", _fr_count";
    String all =
        session.isMaterialized(rows)
            ? rows
            : session.materialize("select " + columns + " from " + rows);
    String hash = "hash(" + String.join(", ", equality.hashed()) + ")";
    String shared =
        session.materialize(
            "select " + hash + " as _fr_hash from " + all + " group by 1 having count(*) > 1");
    if (session.count(shared) == 0) {
      return all;
    }
    String match = " join " + shared + " on _fr_hash = " + hash;
    String summed =
        session.materialize(
            "select "
                + columns
                + " from "
                + all
                + " anti"
                + match
                + " union all "
                + sum("(select * from " + all + " semi" + match + ")", equality, carried));
    session.drop(all);
    return summed;
  }

  /**
   * A relation of the added or the removed rows, with a row for each copy.
   *
   * @param single whether every count is known to be 1 or -1
   */
  public static String side(String rows, List<Column> columns, int sign, boolean single) {
    String side = rows + " where _fr_count " + (sign > 0 ? ">" : "<") + " 0";
    return "(select "
        + Sql.names(columns)
        + " from "
        + (single
            ? side
            : "(select *, unnest(range(abs(_fr_count))) as _fr_copy from " + side + ")")
        + ")";
  }

  public static List<String> quoted(List<Column> columns) {
    return columns.stream().map(Column::quoted).toList();
  }
}
