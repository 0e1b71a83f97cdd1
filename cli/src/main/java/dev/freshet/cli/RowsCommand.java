package dev.freshet.cli;

import dev.freshet.Freshet;
import dev.freshet.Rows;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** A command that prints rows. */
abstract class RowsCommand extends FreshetCommand {
  static final String ALL_ROWS = "select * from t";

  private final Supplier<Optional<Rows.Format>> format =
      usage.option(
          "--format",
          "FORMAT",
          Rows.Format.class,
          "table, csv, jsonl or parquet. Default: by the output's name, else table.");

  private final Supplier<Optional<Path>> output =
      usage.option("--output", "FILE", Path.class, "Write to a file instead of standard output.");

  RowsCommand(Root root, String description) {
    super(root, description);
  }

  abstract Rows rows(Freshet freshet, Printer printer);

  @Override
  final ExitStatus execute(Printer printer) {
    Rows.Format chosen = format.get().orElseGet(this::impliedFormat);
    Optional<Path> file = output.get();
    if (chosen == Rows.Format.PARQUET
        && file.isEmpty()
        && Boolean.getBoolean("freshet.terminal.out")) {
      throw Arguments.misuse(
          "Parquet cannot be shown on a terminal.", "Add --output FILE, or redirect the output.");
    }
    try (Freshet freshet = root().open(printer)) {
      if (file.isEmpty()) {
        rows(freshet, printer).write(chosen, root().terminal().rows());
      } else {
        rows(freshet, printer).write(chosen, file.get());
      }
    } catch (FreshetException e) {
      // A reader such as 'head' has seen enough.
      if (!(e.getCause() instanceof IOException cause
          && "Broken pipe".equals(cause.getMessage()))) {
        throw e;
      }
    }
    return ExitStatus.DONE;
  }

  private Rows.Format impliedFormat() {
    String name = output.get().map(Path::toString).orElse("").toLowerCase(Locale.ROOT);
    return switch (name.substring(Math.max(0, name.lastIndexOf('.')))) {
      case ".csv" -> Rows.Format.CSV;
      case ".parquet" -> Rows.Format.PARQUET;
      case ".jsonl", ".ndjson", ".json" -> Rows.Format.JSONL;
      default -> root().json.get() ? Rows.Format.JSONL : Rows.Format.TABLE;
    };
  }
}
