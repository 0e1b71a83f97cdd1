package dev.freshet.cli;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Rows;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

final class QuarantinedCommand extends RowsCommand {
  private final Supplier<Path> file =
      usage.argument(
          "FILE", Path.class, "A pipeline file, or with --select a folder or a manifest.");

  private final Supplier<Optional<String>> query =
      usage.optionalArgument(
          "SQL",
          String.class,
          "One SELECT over the rows, which are named t. Default: select * from t.");

  private final Project project = new Project(usage);

  private final Supplier<Optional<Long>> version =
      usage.option(
          "--version", "V", Long.class, "As of this version of the target. Default: the latest.");

  QuarantinedCommand(Root root) {
    super(root, "Print the rows that checks keep out of a target.");
  }

  @Override
  Rows rows(Freshet freshet, Printer printer) {
    Pipeline pipeline =
        PipelineCommand.only(project.read(List.of(file.get()), printer), "quarantined");
    String sql = query.get().orElse(ALL_ROWS);
    return version
        .get()
        .map(number -> freshet.quarantined(pipeline, sql, number))
        .orElseGet(() -> freshet.quarantined(pipeline, sql));
  }
}
