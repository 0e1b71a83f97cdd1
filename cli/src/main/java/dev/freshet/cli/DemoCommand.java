package dev.freshet.cli;

import dev.freshet.Freshet;
import dev.freshet.cli.demo.Samples;
import dev.freshet.cli.demo.Tour;
import dev.freshet.cli.print.Terminal;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;

final class DemoCommand extends FreshetCommand {
  private static final long LEAST_ROWS = 1000;

  private final Supplier<Optional<Path>> folder =
      usage.optionalArgument(
          "DIR",
          Path.class,
          "A new or empty folder. Default: freshet-demo, or the next free name.");

  private final Supplier<Optional<Long>> rowCount =
      usage.option(
          "--rows",
          "N",
          Long.class,
          "The number of sample transfers and order items. Default: 500000.");

  DemoCommand(Root root) {
    super(root, "Build sample tables and pipeline files, and run them.");
  }

  @Override
  ExitStatus execute(Printer printer) {
    long rows = rowCount.get().orElse(500_000L);
    if (rows < LEAST_ROWS) {
      throw Arguments.misuse("--rows is " + rows + ".", "Give " + LEAST_ROWS + " or more.");
    }
    // The tour prints the reports that it wants to show; --json gets all of them and no tour.
    Terminal stage =
        printer.isJson()
            ? new Terminal(
                OutputStream.nullOutputStream(),
                OutputStream.nullOutputStream(),
                false,
                System::nanoTime)
            : root().terminal();
    try (Freshet freshet = root().open(printer.isJson() ? printer : printer.progressOnly())) {
      boolean verified =
          new Tour(freshet, Samples.in(folder.get().orElseGet(DemoCommand::freeFolder)), stage)
              .show(rows);
      return verified ? ExitStatus.DONE : ExitStatus.DIFFERS;
    }
  }

  /** An earlier demo's files may have been edited, so they are never replaced. */
  private static Path freeFolder() {
    Path free = Path.of("freshet-demo");
    for (int number = 2; Files.exists(free); number++) {
      free = Path.of("freshet-demo-" + number);
    }
    return free;
  }
}
