package dev.freshet.cli;

import dev.freshet.Freshet;
import dev.freshet.Rows;
import java.util.Optional;
import java.util.function.Supplier;

final class ChangesCommand extends TableCommand {
  private final Supplier<Long> from =
      usage.required("--from", "V", Long.class, "The first commit.");

  private final Supplier<Optional<Long>> to =
      usage.option("--to", "W", Long.class, "The last commit. Default: the latest.");

  ChangesCommand(Root root) {
    super(root, "Print the row changes of a range of commits.");
  }

  @Override
  Rows rows(Freshet freshet, Printer printer) {
    return to.get()
        .map(last -> freshet.changes(table.get(), from.get(), last))
        .orElseGet(() -> freshet.changes(table.get(), from.get()));
  }
}
