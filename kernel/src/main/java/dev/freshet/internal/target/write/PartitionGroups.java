package dev.freshet.internal.target.write;

import dev.freshet.internal.duck.DistinctLimit;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.spi.FreshetException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The time of a COPY grows with the square of its small partitions. To count them first would cost
 * every write a pass, so a COPY that meets too many is stopped, and done again in groups.
 */
final class PartitionGroups {
  private static final int MOST_IN_ONE_COPY = 3000;

  /** To hold and split any number of rows costs more than that square does, up to here. */
  private static final int MOST_OF_UNBOUNDED_ROWS = 20_000;

  private static final int GROUPS_AT_THE_LIMIT = 6;

  private PartitionGroups() {}

  /**
   * Gives the results of all copies that finished.
   *
   * @param columns the query's partition columns
   * @param copy writes a query's rows
   */
  static List<Row> write(
      Session session,
      String query,
      String columns,
      Amount amount,
      Function<String, List<Row>> copy) {
    String hash = "hash(" + columns + ")";
    int most = amount == Amount.UNBOUNDED ? MOST_OF_UNBOUNDED_ROWS : MOST_IN_ONE_COPY;
    DistinctLimit limit = session.tapping().newLimit(most);
    try {
      return copy.apply("from (" + query + ") where " + limit.holds(hash));
    } catch (FreshetException e) {
      if (!limit.isPassed()) {
        throw e;
      }
    }
    String held = session.materialize(query);
    long partitions = session.number("select approx_count_distinct(" + hash + ") from " + held);
    long groups = 1 + GROUPS_AT_THE_LIMIT * partitions / most;
    List<Row> files = new ArrayList<>();
    for (long group = 0; group < groups; group++) {
      files.addAll(copy.apply("from %s where %s %% %s = %s".formatted(held, hash, groups, group)));
    }
    session.drop(held);
    return files;
  }
}
