package dev.freshet.bench.compare;

import dev.freshet.bench.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bench/run compare}. */
@Command(
    name = "bench/run compare",
    description = "Runs Freshet and its peers on the same tables, and checks that they agree.",
    showDefaultValues = true,
    sortOptions = false)
public final class SideBySide implements Callable<Integer> {
  @Parameters(
      paramLabel = "CASE",
      description = "Any of ${COMPLETION-CANDIDATES}. None means all.",
      showDefaultValue = CommandLine.Help.Visibility.NEVER)
  private List<Case> chosen = new ArrayList<>();

  @Option(names = "--dir", description = "Where the tables are cached.")
  private Path dir = Workload.DEFAULT_FOLDER;

  @Option(names = "--scale", description = "1 is 8 million transfers.")
  private double scale = 1;

  @Option(names = "--seed", description = "Seeds all rows and changes.")
  private long seed = 1;

  @Option(names = "--python", description = "A Python that has deltalake and pyarrow.")
  private @Nullable Path python;

  @Option(names = "--runs", description = "Timed runs of whatever takes many seconds.")
  private int runs = 2;

  @Option(names = "--soak-runs", description = "The length of the soak.")
  private int soakRuns = 2000;

  @Option(names = "--out", description = "Where results go. Those of earlier cases are merged in.")
  private @Nullable Path out;

  @Option(names = "--prepare", description = "Only make the cases' tables.")
  private boolean prepare;

  @Option(names = "--report", description = "Only merge and print the results so far.")
  private boolean reportOnly;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new SideBySide()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    if (!(scale > 0) || runs < 1 || soakRuns < 2) {
      System.err.println("--scale must be above 0, --runs at least 1, and --soak-runs at least 2.");
      return CommandLine.ExitCode.USAGE;
    }
    Cases cases =
        new Cases(Workload.in(dir, scale, seed), Optional.ofNullable(python), runs, soakRuns);
    Report report = new Report(out != null ? out : dir.resolve("results"), setting());
    List<Case> all = chosen.isEmpty() ? List.of(Case.values()) : chosen;
    for (Case next : reportOnly ? List.<Case>of() : all) {
      System.err.println(next);
      cases.prepare(next);
      if (!prepare) {
        report.save(next, cases.run(next));
      }
    }
    if (!prepare) {
      System.out.print(report.merge());
    }
    return CommandLine.ExitCode.OK;
  }

  private String setting() throws IOException {
    return String.format(
        Locale.ROOT,
        "%,d rows, seed %d; %d cores of %s, %d GB; Java %d",
        Math.round(8_000_000 * scale),
        seed,
        Runtime.getRuntime().availableProcessors(),
        systemFact("cpuinfo", "model name").orElse(System.getProperty("os.arch")),
        Math.round(
            Long.parseLong(systemFact("meminfo", "MemTotal").orElseThrow().replace(" kB", ""))
                / 1024.0
                / 1024),
        Runtime.version().feature());
  }

  private static Optional<String> systemFact(String file, String label) throws IOException {
    return Files.readAllLines(Path.of("/proc", file)).stream()
        .filter(line -> line.startsWith(label))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst();
  }
}
