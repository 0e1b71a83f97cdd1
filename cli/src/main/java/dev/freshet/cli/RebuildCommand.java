package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.IntervalSelection;
import dev.freshet.RunOptions;
import java.util.Optional;
import java.util.function.Supplier;

final class RebuildCommand extends PipelineCommand {
  private final Supplier<Optional<String>> where =
      usage.option(
          "--where", "SQL", String.class, "Only the output rows that meet this condition.");

  private final RangeOptions range = new RangeOptions(usage);

  private final AsOfOption asOf = new AsOfOption(usage);

  private final Supplier<Boolean> acceptChange =
      usage.flag(
          "--accept-change",
          "Go on past SOURCE_SHRANK, and keep a history that a rebuild would erase.");

  private final Supplier<Boolean> repartition =
      usage.flag(
          "--repartition",
          "Write the table anew with the pipeline's partition_by, if it has another.");

  RebuildCommand(Root root) {
    super(root, "Recompute all or a part in place, writing only the differences.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    if (repartition.get() && (where.get().isPresent() || range.isGiven())) {
      throw Arguments.misuse(
          "--repartition writes the whole table, so it does not go with --where or a range.",
          "Leave one out.");
    }
    RunOptions accepting =
        acceptChange.get() ? RunOptions.defaults().acceptChange() : RunOptions.defaults();
    RunOptions options = repartition.get() ? accepting.repartition() : accepting;
    String condition = where.get().orElse(null);
    if (condition != null) {
      if (range.isGiven() || acceptChange.get() || asOf.isGiven()) {
        throw Arguments.misuse(
            "--where does not go with --from, --until, --scope, --as-of or --accept-change.",
            "Leave one out.");
      }
      return runEach(freshet, chain, pipeline -> freshet.rebuild(pipeline, condition));
    }
    if (range.isGiven()) {
      IntervalSelection part = range.of(only(chain, "a range"));
      return runEach(
          freshet,
          chain,
          pipeline -> freshet.rebuild(pipeline, part, asOf.addTo(options, chain, pipeline)));
    }
    return runEach(
        freshet,
        chain,
        pipeline -> freshet.rebuild(pipeline, asOf.addTo(options, chain, pipeline)));
  }
}
