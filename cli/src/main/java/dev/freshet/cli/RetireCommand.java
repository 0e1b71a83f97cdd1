package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.cli.print.JsonLine;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;

final class RetireCommand extends PipelineCommand {
  private final Supplier<Optional<String>> name =
      usage.option(
          "--name", "NAME", String.class, "Retire this other pipeline of the same target.");

  private final Supplier<Boolean> deleteRows =
      usage.flag("--delete-rows", "Delete the rows that it owns.");

  RetireCommand(Root root) {
    super(root, "Remove a pipeline's progress, and its claim on rows.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    Pipeline pipeline = only(chain, "retire");
    String retired = name.get().orElse(pipeline.name());
    boolean deletesRows = deleteRows.get();
    OptionalLong rows = freshet.retire(pipeline, retired, deletesRows);
    String count = rows.isPresent() ? " " + rows.getAsLong() : "";
    printer.result(
        () ->
            new JsonLine()
                .with("pipeline", retired)
                .with(deletesRows ? "rows_deleted" : "rows_left", rows),
        () ->
            "%s: retired; its%s rows %s"
                .formatted(retired, count, deletesRows ? "are deleted" : "stay in the target"));
    return ExitStatus.DONE;
  }
}
