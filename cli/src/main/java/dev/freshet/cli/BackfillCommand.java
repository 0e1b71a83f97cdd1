package dev.freshet.cli;

import dev.freshet.BackfillOptions;
import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.IntervalSelection;
import dev.freshet.Pipeline;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

final class BackfillCommand extends PipelineCommand {
  private final Supplier<Optional<Long>> maxChunks =
      usage.option("--max-chunks", "N", Long.class, "Stop after this many chunks.");

  private final Supplier<Boolean> acceptChange =
      usage.flag(
          "--accept-change", "Go on past PIPELINE_CHANGED, TARGET_CHANGED or SOURCE_SHRANK.");

  private final Supplier<Boolean> assumeLoaded =
      usage.flag(
          "--assume-loaded", "Mark the range from --from to --until finished, without loading it.");

  private final RangeOptions range = new RangeOptions(usage);

  BackfillCommand(Root root) {
    super(root, "Load missing intervals, newest first.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    if (range.isGiven() != assumeLoaded.get()) {
      throw Arguments.misuse(
          "--assume-loaded and a range (--from, --until, --scope) go together.",
          "To load a range now, use 'rebuild' with it.");
    }
    if (assumeLoaded.get()) {
      IntervalSelection part = range.of(only(chain, "--assume-loaded"));
      return runEach(freshet, chain, pipeline -> freshet.assumeLoaded(pipeline, part));
    }
    BackfillOptions limited =
        maxChunks
            .get()
            .map(BackfillOptions.defaults()::maxChunks)
            .orElseGet(BackfillOptions::defaults);
    BackfillOptions options = acceptChange.get() ? limited.acceptChange() : limited;
    List<Pipeline> chunked =
        chain.pipelines().stream().filter(pipeline -> pipeline.intervals().isPresent()).toList();
    return runEach(
        freshet,
        chunked.isEmpty() ? chain : Chain.of(chunked),
        pipeline -> freshet.backfill(pipeline, options));
  }
}
