package dev.freshet.bench.ids;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.Checkout;
import dev.freshet.bench.workload.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Loads a join and aggregate, and then follows a few new orders at a time, each in a new process.
 */
@Command(name = "bench/run random-ids")
public final class RandomIds implements Callable<Integer> {
  private static final int NEW_ORDERS = 20;

  /** The system adds an ended process's counters to its parent's. */
  private static final String METERED = "\"$@\" </dev/null >&2 && cat /proc/$$/io";

  private static final Pattern READ = Pattern.compile("rchar: (\\d+)");

  private enum Group {
    REGION,
    CUSTOMER_ID
  }

  private record Cost(long bytes, double seconds) {}

  @Option(names = "--scale", description = "1 is 20 million rows in each table.")
  private double scale = 1;

  @Option(names = "--group", description = "What revenue is summed by: region or customer_id.")
  private Group group = Group.REGION;

  @Option(names = "--runs", description = "Runs after the one that builds the index.")
  private int runs = 3;

  @Option(names = "--freshet", description = "The command to measure, if not this checkout's.")
  private @Nullable Path freshet;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new RandomIds()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    long rows = Math.round(20_000_000 * scale);
    if (rows < 1000 || runs < 1) {
      System.err.println("--scale must be at least 0.00005, and --runs at least 1.");
      return CommandLine.ExitCode.USAGE;
    }
    Path folder = Trees.temporary("freshet-ids-");
    try {
      Shop shop = new Shop(folder, rows);
      Path view = shop.view(group.name().toLowerCase(Locale.ROOT));
      // The first start builds the command, if need be.
      measure("status", view);
      System.out.printf(Locale.ROOT, "%,d orders and as many customers%n%n", rows);
      System.out.println(
          "| Run | Seconds | Read MB | Share of the first load |\n|---|--:|--:|--:|");
      Cost first = measure("run", view);
      print("First load", first, first);
      for (int run = 0; run <= runs; run++) {
        shop.order(NEW_ORDERS);
        print(
            NEW_ORDERS + " new orders" + (run == 0 ? ", building the index" : ""),
            measure("run", view),
            first);
      }
      long index = 0;
      for (Path file : Trees.files(folder.resolve("revenue/_freshet"))) {
        index += file.toString().contains("/_freshet/index/") ? Files.size(file) : 0;
      }
      measure("verify", view);
      System.out.printf(
          Locale.ROOT, "%nThe index has %.0f MB. The target verifies.%n", index / 1e6);
      return CommandLine.ExitCode.OK;
    } finally {
      Trees.delete(folder);
    }
  }

  private Cost measure(String command, Path view) throws IOException, InterruptedException {
    Path program = freshet != null ? freshet : Checkout.root().resolve("freshet");
    Path log = view.resolveSibling("freshet.log");
    long start = System.nanoTime();
    Process shell =
        new ProcessBuilder(
                "sh",
                "-c",
                METERED,
                "sh",
                program.toString(),
                command,
                view.toString(),
                "--memory",
                Lake.MEMORY)
            .redirectError(log.toFile())
            .start();
    Matcher read = READ.matcher(new String(shell.getInputStream().readAllBytes(), UTF_8));
    if (shell.waitFor() != 0 || !read.find()) {
      throw new IOException("'" + command + "' failed: " + Files.readString(log));
    }
    return new Cost(Long.parseLong(read.group(1)), (System.nanoTime() - start) / 1e9);
  }

  private static void print(String name, Cost cost, Cost first) {
    System.out.printf(
        Locale.ROOT,
        "| %s | %.1f | %.1f | %.2f%% |%n",
        name,
        cost.seconds(),
        cost.bytes() / 1e6,
        100.0 * cost.bytes() / first.bytes());
  }
}
