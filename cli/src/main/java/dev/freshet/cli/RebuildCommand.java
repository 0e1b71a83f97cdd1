package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.IntervalSelection;
import dev.freshet.RunOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "rebuild",
    description = "Recompute all or a part in place, writing only the differences.")
final class RebuildCommand extends PipelineCommand {
  @Option(
      names = "--where",
      paramLabel = "SQL",
      description = "Only the output rows that meet this condition.")
  @Nullable String where;

  @Mixin RangeOptions range = new RangeOptions();

  @Mixin AsOfOption asOf = new AsOfOption();

  @Option(
      names = "--accept-change",
      description = "Go on past SOURCE_SHRANK, and keep a history that a rebuild would erase.")
  boolean acceptChange;

  @Option(
      names = "--repartition",
      description = "Write the table anew with the pipeline's partition_by, if it has another.")
  boolean repartition;

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    if (repartition && (where != null || range.isGiven())) {
      throw Arguments.misuse(
          "--repartition writes the whole table, so it does not go with --where or a range.",
          "Leave one out.");
    }
    RunOptions accepting =
        acceptChange ? RunOptions.defaults().acceptChange() : RunOptions.defaults();
    RunOptions options = repartition ? accepting.repartition() : accepting;
    String condition = where;
    if (condition != null) {
      if (range.isGiven() || acceptChange || asOf.isGiven()) {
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
