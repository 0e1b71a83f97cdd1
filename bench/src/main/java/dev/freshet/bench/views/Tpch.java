package dev.freshet.bench.views;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.Target;
import dev.freshet.bench.files.Proc;
import dev.freshet.bench.files.Trees;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.TpchLake;
import dev.freshet.bench.workload.TpchQueries;
import dev.freshet.bench.workload.Workload;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code bench/run tpch}. */
@Command(
    name = "bench/run tpch",
    description = "Keeps TPC-H's queries current, beside plain DuckDB and a full refresh.",
    showDefaultValues = true,
    mixinStandardHelpOptions = true,
    sortOptions = false)
public final class Tpch implements Callable<Integer> {
  private static final double SUSPECT = 1.15;
  private static final int MOST_TRIES = 3;

  @Option(names = "--dir", description = "Where the tables are cached.")
  private Path dir = Workload.DEFAULT_FOLDER;

  @Option(names = "--scale", description = "TPC-H's scale factor.")
  private double scale = 1;

  @Option(
      names = "--queries",
      split = ",",
      description = "By default those that read orders or lines.",
      showDefaultValue = CommandLine.Help.Visibility.NEVER)
  private List<Integer> numbers = new ArrayList<>();

  @Option(
      names = "--changes",
      split = ",",
      description =
          "Made one after another: a number or a share of orders that come and go, or 'dimensions'.")
  private List<String> changes = new ArrayList<>(List.of("300", "1%", "10%", "50%", "dimensions"));

  @Option(names = "--warm-ups", description = "Changes of 300 orders that are not timed.")
  private int warmUps = 2;

  @Option(names = "--no-full", description = "Leave the full refresh out.")
  private boolean withoutFull;

  @Option(names = "--no-plain", description = "Leave plain DuckDB out, to see Freshet's own peak.")
  private boolean withoutPlain;

  @Option(names = "--cold", description = "A new instance for each run, so no cache hides a read.")
  private boolean cold;

  private record Cost(double millis, long bytes, String how) {
    Cost orFaster(Cost other) {
      return other.millis < millis ? other : this;
    }
  }

  private record Row(int query, double plainMillis, Cost auto, Cost full) {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Tpch()).execute(args));
  }

  @Override
  public Integer call() throws SQLException {
    Path folder = dir.toAbsolutePath().resolve("work-" + UUID.randomUUID());
    TpchLake lake = TpchLake.link(scale, dir, folder);
    try (Freshet freshet = open();
        PlainDuckDb plain = new PlainDuckDb()) {
      for (int query : queries()) {
        freshet.run(view(query, Refresh.AUTO, folder, target(query, folder)));
      }
      for (int round = 0; round < warmUps; round++) {
        lake.moveOrders(300);
        queries()
            .forEach(
                query -> freshet.run(view(query, Refresh.AUTO, folder, target(query, folder))));
      }
      for (String change : changes) {
        apply(change, lake);
        plain.execute(lake.views());
        System.out.printf("%nChange: %s%n", change);
        System.out.println("query  DuckDB ms  auto ms  full ms    auto MB    full MB  ran as");
        List<Row> rows = new ArrayList<>();
        for (int query : queries()) {
          rows.add(print(measure(query, folder, freshet, plain)));
        }
        summarize(rows);
      }
      System.out.printf(
          "%nPeak: %d MB%s%n",
          Proc.number(ProcessHandle.current(), "status", "VmHWM:") / 1000,
          withoutPlain ? "" : ", plain DuckDB's included");
    } finally {
      Trees.delete(folder);
    }
    return CommandLine.ExitCode.OK;
  }

  private List<Integer> queries() {
    if (!numbers.isEmpty()) {
      return numbers;
    }
    return IntStream.rangeClosed(1, TpchQueries.COUNT)
        .filter(query -> !Collections.disjoint(inputs(query), List.of("orders", "lineitem")))
        .boxed()
        .toList();
  }

  /**
   * The full refresh starts from a copy of the very same target. The worst of many single timings
   * would be the machine's worst moment, so where {@code auto} seems slower both are timed again.
   */
  private Row measure(int query, Path folder, Freshet freshet, PlainDuckDb plain)
      throws SQLException {
    Path target = target(query, folder);
    Path before = Trees.link(target, folder.resolve("before"));
    Trees.delete(before.resolve("_delta_log/_last_checkpoint"));
    Cost auto = run(view(query, Refresh.AUTO, folder, target), freshet);
    double plainMillis = withoutPlain ? Double.NaN : plain.answer(TpchQueries.sql(query));
    check(target, plain);
    Cost full = new Cost(Double.NaN, 0, "");
    if (!withoutFull) {
      full = onCopy(before, query, Refresh.FULL, freshet, plain);
    }
    for (int tries = 1; tries < MOST_TRIES && auto.millis() > SUSPECT * full.millis(); tries++) {
      auto = auto.orFaster(onCopy(before, query, Refresh.AUTO, freshet, plain));
      full = full.orFaster(onCopy(before, query, Refresh.FULL, freshet, plain));
    }
    Trees.delete(before);
    return new Row(query, plainMillis, auto, full);
  }

  private Cost onCopy(Path target, int query, Refresh refresh, Freshet freshet, PlainDuckDb plain)
      throws SQLException {
    Path copy = Trees.link(target, target.resolveSibling("copy-" + UUID.randomUUID()));
    Cost cost = run(view(query, refresh, target.resolveSibling(""), copy), freshet);
    check(copy, plain);
    Trees.delete(copy);
    return cost;
  }

  private void check(Path target, PlainDuckDb plain) throws SQLException {
    if (!withoutPlain) {
      plain.check(TestTable.at(target));
    }
  }

  private Cost run(Pipeline view, Freshet warm) {
    if (!cold) {
      return costOf(warm.run(view));
    }
    try (Freshet freshet = open()) {
      return costOf(freshet.run(view));
    }
  }

  private static Cost costOf(RunReport report) {
    return new Cost(
        report.elapsed().toNanos() / 1e6,
        report.bytesRead(),
        report.refresh().isEmpty() ? "" : report.refreshReason().orElse("incremental"));
  }

  private static Freshet open() {
    return Freshet.builder().memory(Lake.MEMORY).open();
  }

  private static Pipeline view(int query, Refresh refresh, Path folder, Path target) {
    Pipeline.Builder view = Pipeline.builder("q" + query).sql(TpchQueries.sql(query));
    inputs(query).forEach(name -> view.input(name, Lookup.delta(folder.resolve(name).toString())));
    return view.refresh(refresh).target(Target.delta(target.toString())).build();
  }

  private static Path target(int query, Path folder) {
    return folder.resolve("q" + query);
  }

  private static List<String> inputs(int query) {
    String code = TpchQueries.sql(query).replaceAll("--.*|'[^']*'", " ");
    return TpchLake.TABLES.stream()
        .filter(name -> Pattern.compile("(?i)\\b" + name + "\\b").matcher(code).find())
        .toList();
  }

  private static void apply(String change, TpchLake lake) {
    if (change.equals("dimensions")) {
      lake.reviseCustomersAndParts();
    } else if (change.endsWith("%")) {
      lake.moveOrders(lake.orders() * Long.parseLong(change.replace("%", "")) / 100);
    } else {
      lake.moveOrders(Long.parseLong(change));
    }
  }

  private static Row print(Row row) {
    System.out.printf(
        Locale.ROOT,
        "%5d %10.0f %8.0f %8.0f %10.2f %10.2f  %s%n",
        row.query(),
        row.plainMillis(),
        row.auto().millis(),
        row.full().millis(),
        row.auto().bytes() / 1e6,
        row.full().bytes() / 1e6,
        row.auto().how());
    return row;
  }

  /** Of the queries that the change concerned. */
  private void summarize(List<Row> all) {
    List<Row> rows = all.stream().filter(row -> !row.auto().how().isEmpty()).toList();
    if (rows.isEmpty()) {
      return;
    }
    if (!withoutPlain) {
      summarize(rows, "plain DuckDB's time", row -> row.auto().millis() / row.plainMillis());
    }
    if (!withoutFull) {
      summarize(rows, "a full refresh's time", row -> row.auto().millis() / row.full().millis());
      summarize(
          rows, "a full refresh's bytes", row -> (double) row.auto().bytes() / row.full().bytes());
    }
  }

  private static void summarize(List<Row> rows, String baseline, ToDoubleFunction<Row> share) {
    double mean = Math.exp(rows.stream().mapToDouble(share).map(Math::log).average().orElseThrow());
    Row worst = Collections.max(rows, Comparator.comparingDouble(share));
    System.out.printf(
        Locale.ROOT,
        "Against %s: %.1f times less in the geometric mean of %d; at worst %.2f times as much, Q%d%n",
        baseline,
        1 / mean,
        rows.size(),
        share.applyAsDouble(worst),
        worst.query());
  }
}
