package dev.freshet.internal.input.changes;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Repeats;
import dev.freshet.internal.duck.Session;
import dev.freshet.spi.Column;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Arithmetic on rows that carry {@link Load#COUNT}. */
public final class SignedRows {
  private static final long MOST_GROUPED_OUTRIGHT = 50_000;

  /**
   * A table of summed rows.
   *
   * @param hasCopies false if no rows were equal, so that each has the count that it came with
   */
  public record Sum(String table, boolean hasCopies) {}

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
   * As {@link #sum}, into a table. Mostly no rows are equal, and grouping is dear, so their hashes
   * are looked at first.
   *
   * @param rows if this is a table, it may be the result, or be dropped
   */
  public static Sum materializeSum(
      Session session, String rows, Equality equality, List<String> carried) {
    if (equality.columns().isEmpty()) {
      return new Sum(session.materialize(sum(rows, equality, carried)), true);
    }
    String columns =
        Stream.concat(equality.columns().stream(), carried.stream()).collect(joining(", "));
    String hash = "hash(" + String.join(", ", equality.hashed()) + ")";
    Repeats repeats = session.tapping().newRepeats();
    String all = rows;
    if (session.isMaterialized(rows)) {
      session.rows("select max(" + repeats.noting(hash, "0") + ") from " + rows);
    } else {
      all =
          session.materialize(
              "select %s, %s as _fr_count from %s"
                  .formatted(columns, repeats.noting(hash, Load.COUNT), rows));
    }
    long count = session.count(all);
    Optional<long[]> again = repeats.among(count);
    if (again.filter(hashes -> hashes.length == 0).isPresent()) {
      return new Sum(all, false);
    }
    if (count <= MOST_GROUPED_OUTRIGHT) {
      return new Sum(session.materialize(sum(all, equality, carried)), true);
    }
    String shared = sharedHashes(session, all, hash, again);
    if (session.count(shared) == 0) {
      return new Sum(all, false);
    }
    String match = " join " + shared + " on _fr_hash = " + Repeats.asFound(hash);
    String summed =
        session.materialize(
            Sql.of("select {columns}, _fr_count from {all} anti{match} union all {summed}")
                .with("columns", columns)
                .with("all", all)
                .with("match", match)
                .with("summed", sum("(from " + all + " semi" + match + ")", equality, carried))
                .build());
    session.drop(all);
    return new Sum(summed, true);
  }

  /** A table of the hashes that several rows have. */
  private static String sharedHashes(
      Session session, String rows, String hash, Optional<long[]> known) {
    return session.materialize(
        known
            .map(
                hashes ->
                    "from "
                        + session.relationOf(
                            List.of("_fr_hash"),
                            hashes.length,
                            () ->
                                LongStream.of(hashes).mapToObj(one -> new long[] {one}).iterator()))
            .orElseGet(
                () ->
                    "select %s as _fr_hash from %s group by 1 having count(*) > 1"
                        .formatted(Repeats.asFound(hash), rows)));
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
