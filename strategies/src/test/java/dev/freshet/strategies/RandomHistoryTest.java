package dev.freshet.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random histories of a Delta source, with runs at random points, against a full recompute. */
class RandomHistoryTest extends PipelineTestBase {
  private static final String SQL = "select id, upper(v) as v, p from source where amount < 80";

  static IntStream seeds() {
    return IntStream.range(0, LONG ? 160 : 4);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theTargetAndItsChangeFeedEqualTheRecompute(int seed) {
    Random random = new Random(seed * 7919L);
    boolean targetVectors = seed % 2 == 0;
    TestTable.Definition definition =
        TestTable.define(source.path(), "id int, v varchar, p varchar, amount int, copy int")
            .deletionVectors(seed / 2 % 2 == 0)
            .changeFeed(random.nextBoolean());
    (random.nextBoolean() ? definition.partitionBy("p") : definition).create();
    Target table = Target.delta(target.location()).deletionVectors(targetVectors).changeFeed(true);
    Pipeline pipeline =
        fromSource()
            .sql(SQL)
            .key("id")
            .target(random.nextInt(3) > 0 ? table.partitionBy("p") : table)
            .build();
    List<String> before = List.of();

    for (int step = 1; step <= (LONG ? 60 : 20); step++) {
      edit(random, step);
      if (random.nextInt(5) < 2) {
        RunReport report = freshet.run(pipeline);
        List<String> after =
            TestSql.rows(
                "with source as " + source.relation() + " select distinct * from (" + SQL + ")");
        assertThat(target.rows()).as("step %d", step).isEqualTo(after);
        assertThat(target.changes(report.targetVersion().orElseThrow()))
            .as("feed at step %d", step)
            .isEqualTo(feed(before, after));
        before = after;
        if (random.nextInt(6) == 0) {
          target.compact();
        }
      }
    }
    assertVerified(pipeline);
  }

  private void edit(Random random, int step) {
    String some = "id % 5 = " + random.nextInt(5);
    String fresh =
        "select "
            + step * 100
            + " + i, 'v' || i % 3, nullif('p' || i % 3, 'p0'), i * 11, 0 from range("
            + (1 + random.nextInt(9))
            + ") t(i)";
    switch (step == 1 ? 0 : random.nextInt(12)) {
      case 0, 1 -> source.append(fresh);
      case 2 -> source.update("v = " + List.of("'a'", "'A'", "null").get(random.nextInt(3)), some);
      case 3 -> source.update("p = 'p" + random.nextInt(3) + "'", some);
      case 4 -> source.update("amount = (amount + 37) % 100", some);
      case 5 -> source.update("id = -id", some);
      case 6 -> source.delete(some + " and copy % 2 = " + random.nextInt(2));
      case 7 ->
          source.append(
              "select * replace ("
                  + step
                  + " as copy) from "
                  + source.relation()
                  + " where "
                  + some);
      case 8 ->
          source.overwrite(
              "from " + source.relation() + " where not " + some + " union all " + fresh);
      case 9 ->
          source.commit(
              commit -> commit.append(fresh).update("v = 'b'", some).delete("id % 7 = 0"));
      case 10 -> source.restore(random.nextLong(source.version()));
      default -> source.compact();
    }
  }

  /** The change feed that turns one set of rows into the other. */
  private static List<String> feed(List<String> before, List<String> after) {
    List<String> feed = new ArrayList<>();
    before.stream()
        .filter(row -> !after.contains(row))
        .forEach(row -> feed.add((hasKeyOf(row, after) ? "update_preimage|" : "delete|") + row));
    after.stream()
        .filter(row -> !before.contains(row))
        .forEach(row -> feed.add((hasKeyOf(row, before) ? "update_postimage|" : "insert|") + row));
    return feed.stream().sorted().toList();
  }

  private static boolean hasKeyOf(String row, List<String> rows) {
    String key = row.substring(0, row.indexOf('|') + 1);
    return rows.stream().anyMatch(other -> other.startsWith(key));
  }
}
