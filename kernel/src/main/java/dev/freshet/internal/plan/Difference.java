package dev.freshet.internal.plan;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Session;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.List;
import java.util.Set;

/**
 * What two multisets of rows lack of each other.
 *
 * @param surplus a query of the {@link Stored#ROW} of each stored row that is not wanted
 * @param lacking a query of the wanted rows that are not stored
 */
public record Difference(String surplus, String lacking) {
  private static final String TOLERANCE = "1e-9";

  /**
   * Rows meet by a 128-bit digest, so that wide rows stay out of joins. Approximate columns need
   * only be close.
   */
  static Difference of(
      Session session,
      String stored,
      String wanted,
      List<Column> compared,
      Set<String> approximate) {
    List<Column> loose = loose(compared, approximate);
    String digest = digest(compared.stream().filter(column -> !loose.contains(column)).toList());
    String kept = loose.stream().map(column -> ", " + column.quoted()).collect(joining());
    String have =
        session.materialize(
            "select _fr_row, " + digest + " as _fr_digest" + kept + " from " + stored);
    if (session.count(have) == 0) {
      return new Difference("select _fr_row from " + have, "select * from " + wanted);
    }
    // Computed once: SQL with float sums or ties may not give the very same rows again.
    String want = session.materialize("select *, " + digest + " as _fr_digest from " + wanted);
    return loose.isEmpty() ? byCounts(session, have, want) : byPairs(session, have, want, loose);
  }

  /** The compared columns that hold aggregated floats. */
  public static List<Column> loose(List<Column> compared, Set<String> approximate) {
    return compared.stream()
        .filter(
            column ->
                column.type() == ColumnType.Primitive.DOUBLE
                    || column.type() == ColumnType.Primitive.FLOAT)
        .filter(column -> approximate.stream().anyMatch(column.name()::equalsIgnoreCase))
        .toList();
  }

  /** A condition: the two aliases' floats are equal, or nearly so. */
  public static String close(String left, String right, List<Column> floats) {
    return floats.stream()
        .map(
            column ->
                " and ({a} is not distinct from {b} or (isfinite({a}) and isfinite({b}) and abs({a} - {b}) <= %s * greatest(abs({a}), abs({b}))))"
                    .formatted(TOLERANCE)
                    .transform(Sql::of)
                    .with("a", left + "." + column.quoted())
                    .with("b", right + "." + column.quoted())
                    .build())
        .collect(joining("", "true", ""));
  }

  private static String digest(List<Column> columns) {
    return columns.isEmpty()
        ? "0"
        : Digests.of(
            "",
            columns.stream().map(column -> column.quoted() + "::" + column.type().sql()).toList());
  }

  private static Difference byCounts(Session session, String have, String want) {
    String net =
        session.materialize(
            """
        select _fr_digest, sum(n)::bigint as _fr_net, count(*) as _fr_all
        from (select _fr_digest, -1 as n from %s union all select _fr_digest, 1 from %s)
        group by 1 having sum(n) <> 0"""
                .formatted(have, want));
    String excess =
        """
        select r.* exclude (_fr_digest) from %1$s r join %2$s n using (_fr_digest) where %3$s_fr_net = _fr_all
        union all
        select r.* exclude (_fr_digest) from %1$s r join %2$s n using (_fr_digest) where %3$s_fr_net between 1 and _fr_all - 1
        qualify row_number() over (partition by _fr_digest) <= %3$s_fr_net""";
    return new Difference(excess.formatted(have, net, "-"), excess.formatted(want, net, ""));
  }

  private static Difference byPairs(Session session, String have, String want, List<Column> loose) {
    String numbered =
        "select *, row_number() over (partition by _fr_digest order by "
            + Sql.names(loose)
            + ") as _fr_copy from ";
    String stored = session.materialize(numbered + have);
    String wanted = session.materialize(numbered + want);
    String unpaired =
        " a anti join %s b on a._fr_digest = b._fr_digest and a._fr_copy = b._fr_copy and ";
    String close = close("a", "b", loose);
    return new Difference(
        "select _fr_row from " + stored + unpaired.formatted(wanted) + close,
        "select * exclude (_fr_digest, _fr_copy) from "
            + wanted
            + unpaired.formatted(stored)
            + close);
  }
}
