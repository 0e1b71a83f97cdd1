package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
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

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    return runEach(
        freshet,
        chain,
        pipeline -> where == null ? freshet.rebuild(pipeline) : freshet.rebuild(pipeline, where));
  }
}
