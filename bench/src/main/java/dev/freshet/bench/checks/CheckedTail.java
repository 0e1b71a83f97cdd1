package dev.freshet.bench.checks;

import dev.freshet.Check;
import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.bench.files.Timings;
import dev.freshet.bench.workload.Change;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import dev.freshet.bench.workload.Workload;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code bench/run checks}. */
@Command(
    name = "bench/run checks",
    description = "Runs tail with and without a unique and a relationship check, in turns.",
    showDefaultValues = true,
    sortOptions = false)
public final class CheckedTail implements Callable<Integer> {
  private static final int TAILS = 120;
  private static final int TIMED = 40;
  private static final Check KNOWN_TOKEN =
      Check.offenders("known_token", "select token from target anti join tokens using (token)");

  @Option(names = "--scale", description = "1 is 8 million transfers.")
  private double scale = 1;

  @Option(names = "--dir", description = "Where the tables are cached.")
  private Path dir = Workload.DEFAULT_FOLDER;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  /** One copy of the tables. Each has an instance of its own, and so shares no index. */
  private record Variant(Lake lake, Pipeline pipeline, Freshet freshet, Timings timings) {
    void run() {
      RunReport report = freshet.run(pipeline);
      if (report.checks().size() != pipeline.checks().size()) {
        throw new IllegalStateException("A run passed over its checks: " + report);
      }
    }
  }

  public static void main(String[] args) {
    System.exit(new CommandLine(new CheckedTail()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (!(scale > 0)) {
      System.err.println("--scale must be above 0.");
      return CommandLine.ExitCode.USAGE;
    }
    Workload workload = Workload.in(dir, scale, 1);
    List<Variant> variants = new ArrayList<>();
    try {
      variants.add(variant(workload, "no checks"));
      variants.add(variant(workload, "unique on the key", "block_month", "unique_key"));
      variants.add(variant(workload, "unique on unique_key alone", "unique_key"));
      takeTurns(variants);
      print(workload, variants);
    } finally {
      for (Variant variant : variants) {
        variant.freshet().close();
        variant.lake().close();
      }
    }
    return CommandLine.ExitCode.OK;
  }

  private static Variant variant(Workload workload, String name, String... unique) {
    Lake lake = workload.loaded(Layout.PLAIN, Change.TAIL, TAILS, 0);
    Pipeline plain = lake.pipeline();
    Pipeline.Builder builder =
        Pipeline.builder(plain.name())
            .source(Source.delta(lake.source().toString()))
            .lookup("prices", Lookup.delta(lake.prices().toString()))
            .sql(plain.sql())
            .target(plain.target())
            .key(plain.key().toArray(String[]::new));
    if (unique.length > 0) {
      TestTable tokens =
          TestTable.create(lake.folder().resolve("tokens"), "token varchar")
              .append("select distinct token from " + TestTable.at(lake.prices()).relation());
      builder
          .lookup("tokens", Lookup.delta(tokens.location()))
          .check(Check.unique("one_each", unique))
          .check(KNOWN_TOKEN);
    }
    return new Variant(
        lake, builder.build(), Freshet.builder().memory(Lake.MEMORY).open(), new Timings(name));
  }

  /** The order rotates, so that none always follows the same other. */
  private static void takeTurns(List<Variant> variants) throws Exception {
    List<Variant> order = new ArrayList<>(variants);
    for (int left = TAILS; left > 0; left--) {
      for (Variant variant : order) {
        variant.lake().advance();
        if (left > TIMED) {
          variant.run();
        } else {
          variant.timings().time(variant::run);
        }
      }
      Collections.rotate(order, 1);
    }
  }

  private static void print(Workload workload, List<Variant> variants) {
    Timings plain = variants.get(0).timings();
    System.out.printf(
        Locale.ROOT,
        "tail on %,d rows, on %d cores. Each unique check has a relationship check beside it.%n%n",
        workload.rows(),
        Runtime.getRuntime().availableProcessors());
    System.out.println(Timings.HEAD.replace("|\n", "| More wall | More CPU |\n") + "--:|--:|");
    for (Variant variant : variants) {
      Timings timings = variant.timings();
      System.out.printf(
          Locale.ROOT,
          "%s %.0f%% | %.0f%% |%n",
          timings.row(),
          100 * (timings.wall() / plain.wall() - 1),
          100 * (timings.cpu() / plain.cpu() - 1));
    }
  }
}
