package dev.freshet.bench.ingest;

import dev.freshet.Freshet;
import dev.freshet.bench.files.Trees;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bench/run ingest}. */
@Command(
    name = "bench/run ingest",
    description = "Runs ingestion and its baselines by turns, and prints the ratios.",
    showDefaultValues = true,
    sortOptions = false)
public final class Ingestion implements Callable<Integer> {
  enum Case {
    FILES,
    CURSOR,
    JSONL,
    NESTED,
    CSV;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Parameters(
      paramLabel = "CASE",
      description = "Any of ${COMPLETION-CANDIDATES}. None means all.",
      showDefaultValue = CommandLine.Help.Visibility.NEVER)
  private List<Case> chosen = new ArrayList<>();

  @Option(
      names = "--scale",
      description = "1 is 100,000 files, 5 million rows in PostgreSQL, and 3 million of text.")
  private double scale = 1;

  @Option(names = "--runs", description = "Timed turns, after one that warms up.")
  private int runs = 3;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Ingestion()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    List<Case> cases = chosen.isEmpty() ? List.of(Case.values()) : chosen;
    if (!(scale > 0) || runs < 1) {
      System.err.println("--scale must be above 0, and --runs at least 1.");
      return CommandLine.ExitCode.USAGE;
    }
    if (cases.contains(Case.CURSOR) && System.getenv(CursorContest.SERVER) == null) {
      System.err.println("The case 'cursor' needs PostgreSQL: run .ci/databases bench/run ingest");
      return CommandLine.ExitCode.USAGE;
    }
    for (Case next : cases) {
      Path folder = Trees.temporary("freshet-ingest");
      try (Freshet freshet = Freshet.open();
          Contest contest = prepare(next, freshet, folder)) {
        hold(next, contest);
      } finally {
        Trees.delete(folder);
      }
    }
    return CommandLine.ExitCode.OK;
  }

  private Contest prepare(Case which, Freshet freshet, Path folder)
      throws IOException, SQLException {
    long lines = scaled(3_000_000);
    return switch (which) {
      case FILES -> new FilesContest(freshet, folder, scaled(100_000));
      case CURSOR -> new CursorContest(freshet, folder, scaled(5_000_000));
      case JSONL -> TextContest.of(freshet, folder, "json", TextContest.FLAT, lines);
      case NESTED -> TextContest.of(freshet, folder, "json", TextContest.NESTED, lines);
      case CSV -> TextContest.of(freshet, folder, "csv", TextContest.FLAT, lines);
    };
  }

  private void hold(Case which, Contest contest) throws Exception {
    List<Cost> theirs = new ArrayList<>();
    List<Cost> ours = new ArrayList<>();
    for (int turn = 0; turn < (1 + runs) * contest.turns(); turn++) {
      theirs.add(contest.baseline());
      ours.add(contest.freshet());
    }
    Cost baseline = Cost.median(theirs.subList(contest.turns(), theirs.size()));
    Cost freshet = Cost.median(ours.subList(contest.turns(), ours.size()));
    System.out.println(which + ": " + contest.title());
    print("wall", freshet.wall(), baseline.wall());
    print("CPU", freshet.cpu(), baseline.cpu());
  }

  private static void print(String time, double freshet, double baseline) {
    System.out.printf(
        Locale.ROOT,
        "  %-4s %7.3f s, baseline %7.3f s: %.2f times as %s%n",
        time,
        freshet,
        baseline,
        Math.max(freshet / baseline, baseline / freshet),
        freshet < baseline ? "fast" : "long");
  }

  private long scaled(long full) {
    return Math.max(1, Math.round(full * scale));
  }
}
