package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Status;
import dev.freshet.cli.print.Lineage;
import dev.freshet.cli.print.Terminal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

final class GraphCommand extends PipelineCommand {
  enum Format {
    TEXT,
    MERMAID,
    JSON
  }

  private final Supplier<Optional<Format>> format =
      usage.option("--format", "FORMAT", Format.class, "text, mermaid or json. Default: text.");

  GraphCommand(Root root) {
    super(root, "Show what each table is made from, and its lag.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    Map<Pipeline, Status> statuses = new HashMap<>();
    ExitStatus outcome =
        forEach(
            chain,
            printer,
            pipeline -> {
              statuses.put(pipeline, freshet.status(pipeline));
              return ExitStatus.DONE;
            });
    Lineage lineage = new Lineage(chain, statuses);
    Terminal terminal = root().terminal();
    Format implied = printer.isJson() ? Format.JSON : Format.TEXT;
    switch (format.get().orElse(implied)) {
      case TEXT -> terminal.print(lineage.text());
      case MERMAID -> terminal.print(lineage.mermaid());
      case JSON -> chain.pipelines().forEach(pipeline -> terminal.print(lineage.json(pipeline)));
    }
    return outcome;
  }
}
