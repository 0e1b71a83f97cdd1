package dev.freshet.cli.start;

import dev.freshet.cli.Main;
import dev.freshet.cli.demo.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Runs the common commands on small tables, so that the JVM can list the classes that they load.
 */
final class Rehearsal {
  /** Enough for the files of four months to get a key index. */
  private static final int ROWS = 100_000;

  private Rehearsal() {}

  public static void main(String[] args) throws IOException {
    Preload.begin();
    Path folder = Files.createTempDirectory("freshet-rehearsal");
    try {
      rehearse(Samples.in(folder));
    } finally {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  private static void rehearse(Samples samples) {
    String transfers = samples.file("transfers").toString();
    samples.createTransfers(ROWS);

    command("run", transfers);
    samples.changeTransfers(ROWS);
    command("run", transfers, "--json");
    // The first run has built the index, and this one reads it.
    samples.changeTransfers(ROWS + 2);
    command("run", transfers);
    // This writes a checkpoint. Reading one takes many classes that a young table does not need.
    command("maintain", transfers);
    command("run", samples.file("daily_totals").toString());
    samples.writeCustomers("free");
    command("run", samples.file("customer_history").toString());

    command("status", samples.folder().toString());
    command("query", samples.table("transfers").toString(), "select count(*) from t");
    rehearseS3(samples);
  }

  /** The start-up files are worth having without it, so it may fail. */
  private static void rehearseS3(Samples samples) {
    try (StandInStore store = new StandInStore()) {
      Path pipeline =
          Files.writeString(
              samples.folder().resolve("remote.yaml"),
              """
              name: remote
              source: {delta: lake/prices}
              target: {delta: 's3://rehearsal/prices'}
              key: [token, hour]
              """);
      Main.run(new String[] {"run", pipeline.toString()}, store::pointTo);
    } catch (IOException | LinkageError e) {
      System.err.println("Could not rehearse S3: " + e);
    }
  }

  private static void command(String... args) {
    if (Main.run(args, builder -> {}) != 0) {
      throw new IllegalStateException(args[0] + " failed");
    }
  }
}
