package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Preview;
import dev.freshet.RunOptions;
import dev.freshet.Timeline;
import dev.freshet.cli.print.JsonLine;
import dev.freshet.cli.print.Plans;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

final class PlanCommand extends PipelineCommand {
  private final Supplier<Boolean> acceptChange =
      usage.flag("--accept-change", "Plan as run --accept-change.");

  private final AsOfOption asOf = new AsOfOption(usage);

  PlanCommand(Root root) {
    super(root, "Show what run would read and write. Writes nothing.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    return forEach(
        chain,
        printer,
        pipeline -> {
          List<String> awaited =
              chain.upstreamOf(pipeline).stream()
                  .filter(earlier -> freshet.status(earlier).targetVersion().isEmpty())
                  .map(Pipeline::name)
                  .toList();
          if (awaited.isEmpty()) {
            show(freshet, chain, pipeline, printer);
          } else {
            printer.result(
                () ->
                    new JsonLine()
                        .with("pipeline", pipeline.name())
                        .with("outcome", "waiting")
                        .with("upstream", awaited),
                () ->
                    pipeline.name()
                        + ": cannot be planned until "
                        + String.join(" and ", awaited)
                        + " has run");
          }
          return ExitStatus.DONE;
        });
  }

  private void show(Freshet freshet, Chain chain, Pipeline pipeline, Printer printer) {
    RunOptions options =
        acceptChange.get() ? RunOptions.defaults().acceptChange() : RunOptions.defaults();
    Preview preview = freshet.plan(pipeline, asOf.addTo(options, chain, pipeline));
    Optional<Timeline> timeline = pipeline.intervals().map(intervals -> freshet.timeline(pipeline));
    printer.result(
        () -> Plans.json(preview, timeline), () -> Plans.text(pipeline, preview, timeline));
    preview.expected().warnings().forEach(warning -> printer.warn(pipeline.name(), warning));
  }
}
