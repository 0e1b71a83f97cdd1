package dev.freshet.bench.dbt;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.RunReport;
import dev.freshet.bench.files.Timings;
import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.Checkout;
import dev.freshet.bench.workload.JaffleShop;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Workload;
import dev.freshet.dbt.DbtProject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code bench/run dbt}. */
@Command(
    name = "bench/run dbt",
    description =
        "Runs jaffle-shop after 100 new orders with Freshet and with dbt, and checks that they agree.",
    showDefaultValues = true,
    sortOptions = false)
public final class BesideDbt implements Callable<Integer> {
  private static final int NEW_ORDERS = 100;

  @Option(
      names = "--project",
      required = true,
      paramLabel = "FOLDER",
      showDefaultValue = CommandLine.Help.Visibility.NEVER,
      description = "A checkout of dbt-labs/jaffle-shop, after 'dbt deps'.")
  private Path project = Path.of("");

  @Option(names = "--dbt", paramLabel = "COMMAND", description = "A dbt that has dbt-duckdb.")
  private String command = "dbt";

  @Option(names = "--scale", description = "1 is 2 million orders.")
  private double scale = 1;

  @Option(names = "--dir", description = "Where the raw tables are cached.")
  private Path dir = Workload.DEFAULT_FOLDER;

  @Option(names = "--warm-ups", description = "Untimed runs before the warm ones.")
  private int warmUps = 30;

  @Option(names = "--warm-runs", description = "Timed warm runs.")
  private int warmRuns = 20;

  @Option(names = "--cold-runs", description = "Timed runs of ./freshet. With 0 it is not built.")
  private int coldRuns = 3;

  @Option(names = "--dbt-runs", description = "Timed runs of dbt build.")
  private int dbtRuns = 3;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final Timings first = new Timings("Freshet, first load");
  private final Timings warm = new Timings("Freshet, warm");
  private final Timings cold = new Timings("Freshet, a new process");
  private final Timings builds = new Timings("dbt build");
  private final List<Double> dbtOwnMillis = new ArrayList<>();
  private long orders;

  public static void main(String[] args) {
    System.exit(new CommandLine(new BesideDbt()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (!(scale > 0) || warmRuns < 1 || dbtRuns < 1 || warmUps < 0 || coldRuns < 0) {
      System.err.println(
          "--scale, --warm-runs and --dbt-runs must be above 0, and no count below.");
      return CommandLine.ExitCode.USAGE;
    }
    if (!Files.exists(project.resolve("dbt_project.yml"))) {
      System.err.println(project + " has no dbt_project.yml. Give the folder of jaffle-shop.");
      return CommandLine.ExitCode.USAGE;
    }
    JaffleShop shop = new JaffleShop(dir, scale);
    orders = shop.orders();
    Path folder = shop.copy();
    try {
      String program =
          command.contains("/") ? Path.of(command).toAbsolutePath().toString() : command;
      compare(shop, new Dbt(program, project.toAbsolutePath(), folder), folder.resolve("lake"));
    } finally {
      Trees.delete(folder);
    }
    return CommandLine.ExitCode.OK;
  }

  private void compare(JaffleShop shop, Dbt dbt, Path lake) throws Exception {
    Path manifest = dbt.compile();
    Chain chain = chainOf(manifest, lake);
    runWarm(shop, chain, lake);
    runCold(shop, manifest, lake);

    System.err.println("dbt build");
    dbt.load(lake.resolve("raw"));
    for (int run = 0; run < dbtRuns; run++) {
      builds.time(dbt::build);
      dbtOwnMillis.add(dbt.ownMillis());
    }
    List<Path> models =
        chain.pipelines().stream().map(model -> Path.of(model.target().location())).toList();
    dbt.requireSame(models);
    print(shop, models.size());
  }

  private void runWarm(JaffleShop shop, Chain chain, Path lake) throws Exception {
    try (Freshet freshet = Freshet.builder().memory(Lake.MEMORY).open()) {
      System.err.println("first load");
      first.time(() -> succeed(freshet.run(chain)));
      System.err.println("warm runs");
      for (int run = 0; run < warmUps + warmRuns; run++) {
        addOrders(shop, lake);
        if (run < warmUps) {
          succeed(freshet.run(chain));
        } else {
          warm.time(() -> succeed(freshet.run(chain)));
        }
      }
    }
  }

  /** The first start builds the command if need be, and is not timed. */
  private void runCold(JaffleShop shop, Path manifest, Path lake) throws Exception {
    List<String> line =
        List.of(
            Checkout.root().resolve("freshet").toString(),
            "run",
            manifest.toString(),
            "--lake=" + lake,
            "--memory=" + Lake.MEMORY);
    for (int run = 0; run <= coldRuns && coldRuns > 0; run++) {
      System.err.println("a new process");
      addOrders(shop, lake);
      if (run == 0) {
        Commands.run(line, lake);
      } else {
        cold.time(() -> Commands.run(line, lake));
      }
    }
  }

  private void addOrders(JaffleShop shop, Path lake) {
    shop.addOrders(lake.resolve("raw"), orders, orders + NEW_ORDERS);
    orders += NEW_ORDERS;
  }

  private static Chain chainOf(Path manifest, Path lake) {
    return DbtProject.read(manifest, lake.toString()).chain();
  }

  private static void succeed(List<RunReport> reports) {
    for (RunReport report : reports) {
      if (report.error().isPresent()) {
        throw report.error().get();
      }
    }
  }

  private void print(JaffleShop shop, int models) {
    double own = Timings.median(dbtOwnMillis);
    System.out.printf(
        Locale.ROOT,
        "%,d orders and %d new ones for each run, on %d cores. All %d models equal dbt's.%n%n%s%n",
        shop.orders(),
        NEW_ORDERS,
        Runtime.getRuntime().availableProcessors(),
        models,
        Timings.HEAD);
    List<Timings> ours = coldRuns > 0 ? List.of(warm, cold) : List.of(warm);
    ours.forEach(timings -> System.out.println(timings.row()));
    System.out.println(first.row());
    System.out.println(builds.row());
    System.out.printf(
        Locale.ROOT,
        "%nWarm, times faster than dbt build: %.1f%n"
            + "Warm, times faster than the %,.0f ms that dbt reports after its start and parse: %.1f%n",
        builds.wall() / warm.wall(),
        own,
        own / warm.wall());
    if (coldRuns > 0) {
      System.out.printf(
          Locale.ROOT,
          "A new process, times faster than dbt build: %.1f%n",
          builds.wall() / cold.wall());
    }
  }
}
