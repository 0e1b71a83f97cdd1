package dev.freshet.cli;

import java.util.function.Supplier;

/** A command that prints rows of a table. */
abstract class TableCommand extends RowsCommand {
  final Supplier<String> table =
      usage.argument("TABLE", String.class, "A Delta table's path or URL.");

  TableCommand(Root root, String description) {
    super(root, description);
  }
}
