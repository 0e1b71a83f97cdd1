package dev.freshet.cli;

import dev.freshet.BackfillOptions;
import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.IntervalSelection;
import dev.freshet.Pipeline;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "backfill", description = "Load missing intervals, newest first.")
final class BackfillCommand extends PipelineCommand {
  @Option(names = "--max-chunks", paramLabel = "N", description = "Stop after this many chunks.")
  @Nullable Long maxChunks;

  @Option(
      names = "--accept-change",
      description = "Go on past PIPELINE_CHANGED, TARGET_CHANGED or SOURCE_SHRANK.")
  boolean acceptChange;

  @Option(
      names = "--assume-loaded",
      description = "Mark the range from --from to --until finished, without loading it.")
  boolean assumeLoaded;

  @Mixin RangeOptions range = new RangeOptions();

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    if (assumeLoaded != range.isGiven()) {
      throw Arguments.misuse(
          "--assume-loaded and a range (--from, --until, --scope) go together.",
          "To load a range now, use 'rebuild' with it.");
    }
    if (assumeLoaded) {
      IntervalSelection part = range.of(only(chain, "--assume-loaded"));
      return runEach(freshet, chain, pipeline -> freshet.assumeLoaded(pipeline, part));
    }
    BackfillOptions limited =
        maxChunks == null
            ? BackfillOptions.defaults()
            : BackfillOptions.defaults().maxChunks(maxChunks);
    BackfillOptions options = acceptChange ? limited.acceptChange() : limited;
    List<Pipeline> chunked =
        chain.pipelines().stream().filter(pipeline -> pipeline.intervals().isPresent()).toList();
    return runEach(
        freshet,
        chunked.isEmpty() ? chain : Chain.of(chunked),
        pipeline -> freshet.backfill(pipeline, options));
  }
}
