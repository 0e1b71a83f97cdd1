package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Status;
import dev.freshet.cli.print.Standings;
import dev.freshet.cli.print.Words;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

final class StatusCommand extends PipelineCommand {
  private final Supplier<Optional<Duration>> maxLag =
      usage.option(
          "--max-lag",
          "TIME",
          Duration.class,
          "End with status 3 if a pipeline lags by more, such as 2h, or has never run.");

  StatusCommand(Root root) {
    super(root, "Show recorded versions, lag, the last runs and intervals.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    Map<Pipeline, Status> statuses = new LinkedHashMap<>();
    boolean hasGraph = !printer.isJson() && chain.pipelines().size() > 1;
    ExitStatus outcome =
        forEach(
            chain,
            printer,
            pipeline -> {
              Status status = freshet.status(pipeline);
              statuses.put(pipeline, status);
              printer.result(
                  () -> Standings.json(status, chain.upstreamOf(pipeline)),
                  () -> Standings.text(pipeline, status) + (hasGraph ? "\n" : ""));
              return check(status);
            });
    if (hasGraph) {
      root().terminal().print(Standings.graph(chain, statuses));
    }
    return outcome;
  }

  private ExitStatus check(Status status) {
    Optional<Duration> most = maxLag.get();
    if (most.isEmpty() || (status.isLoaded() && status.lag().compareTo(most.get()) <= 0)) {
      return ExitStatus.DONE;
    }
    root()
        .terminal()
        .tell(
            status.pipeline()
                + ": "
                + (status.isLoaded()
                    ? "the lag of " + Words.duration(status.lag()) + " is over --max-lag."
                    : "it has never run."));
    return ExitStatus.DIFFERS;
  }
}
