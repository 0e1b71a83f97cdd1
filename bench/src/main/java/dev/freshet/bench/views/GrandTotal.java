package dev.freshet.bench.views;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Target;
import dev.freshet.bench.files.Trees;
import dev.freshet.bench.workload.Lake;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code bench/run total}. */
@Command(
    name = "bench/run total",
    description =
        "Changes 1,000 rows under a grand total, in a table and in one ten times as large.",
    showDefaultValues = true,
    mixinStandardHelpOptions = true)
public final class GrandTotal implements Callable<Integer> {
  private static final String SQL =
      "select count(*) as sales, sum(amount) as total, avg(quantity) as basket from sales";
  private static final String ROWS =
      """
      select range as id, (hash(range) %% 100000 / 100)::decimal(12,2) as amount,
        (hash(range) %% 9)::int as quantity
      from range(%d, %d)""";
  private static final int ROWS_IN_A_FILE = 250_000;
  private static final int CHANGED = 1000;
  private static final int RUNS = 60;
  private static final int TIMED = 30;

  @Option(names = "--rows", description = "The rows of the smaller table.")
  private long rows = 2_000_000;

  private record Total(TestTable sales, Pipeline view, TestTable target, List<Double> millis) {
    double median() {
      return millis.stream().skip(RUNS - TIMED).sorted().toList().get(TIMED / 2);
    }
  }

  public static void main(String[] args) {
    System.exit(new CommandLine(new GrandTotal()).execute(args));
  }

  @Override
  public Integer call() throws SQLException {
    Path folder = Trees.temporary("freshet-total-");
    try (Freshet freshet = Freshet.builder().memory(Lake.MEMORY).open();
        PlainDuckDb plain = new PlainDuckDb()) {
      Total small = define(folder.resolve("small"), rows);
      Total large = define(folder.resolve("large"), 10 * rows);
      List<Total> both = List.of(small, large);
      both.forEach(total -> freshet.run(total.view()));
      for (int run = 0; run < RUNS; run++) {
        for (Total total : both) {
          total
              .sales()
              .update(
                  "amount = amount + 1",
                  "id >= %d and id < %d".formatted(run * CHANGED, (run + 1) * CHANGED));
          total.millis().add(freshet.run(total.view()).elapsed().toNanos() / 1e6);
        }
      }
      for (Total total : both) {
        plain.answer("with sales as (from " + total.sales().relation() + ") " + SQL);
        plain.check(total.target());
      }
      System.out.printf(
          Locale.ROOT,
          "%,d rows: %.1f ms; ten times as many: %.1f ms; ratio %.2f%n",
          rows,
          small.median(),
          large.median(),
          large.median() / small.median());
    } finally {
      Trees.delete(folder);
    }
    return CommandLine.ExitCode.OK;
  }

  private static Total define(Path folder, long rows) {
    TestTable sales =
        TestTable.define(folder.resolve("sales"), "id bigint, amount decimal(12,2), quantity int")
            .changeFeed(true)
            .deletionVectors(true)
            .create(
                commit -> {
                  for (long first = 0; first < rows; first += ROWS_IN_A_FILE) {
                    commit.append(ROWS.formatted(first, Math.min(rows, first + ROWS_IN_A_FILE)));
                  }
                });
    TestTable target = TestTable.at(folder.resolve("total"));
    Pipeline view =
        Pipeline.builder("total")
            .input("sales", Lookup.delta(sales.location()))
            .sql(SQL)
            .target(Target.delta(target.location()))
            .build();
    return new Total(sales, view, target, new ArrayList<>());
  }
}
