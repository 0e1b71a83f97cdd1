package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.cli.print.JsonLine;
import java.util.function.Supplier;

final class RenameCommand extends PipelineCommand {
  private final Supplier<String> from =
      usage.required("--from", "NAME", String.class, "The earlier name.");

  RenameCommand(Root root) {
    super(root, "Hand a pipeline the progress of its earlier name.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    Pipeline pipeline = only(chain, "rename");
    freshet.rename(pipeline, from.get());
    printer.result(
        () -> new JsonLine().with("pipeline", pipeline.name()).with("renamed_from", from.get()),
        () -> pipeline.name() + ": renamed from " + from.get());
    return ExitStatus.DONE;
  }
}
