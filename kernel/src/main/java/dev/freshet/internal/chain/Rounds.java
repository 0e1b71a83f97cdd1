package dev.freshet.internal.chain;

import dev.freshet.Chain;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.engine.Faults;
import dev.freshet.internal.run.Report;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Passes over a chain. A failure skips what depends on it, and nothing else. Listeners hear of
 * every pipeline, also of one that was skipped or failed before its run began.
 *
 * @param jobs how many pipelines may run at once
 */
public record Rounds(
    Engine engine, Failed failures, Chain chain, Function<Pipeline, RunReport> work, int jobs) {
  /** A report for each pipeline, in order. */
  public List<RunReport> once() {
    return List.copyOf(once(pipeline -> true).values());
  }

  /** A pipeline that is not due is left out without a report, and so is what depends on it. */
  Map<Pipeline, RunReport> once(Predicate<Pipeline> isDue) {
    try (Crew crew = new Crew(jobs)) {
      return new Round(this, crew, isDue).play();
    }
  }

  RunReport attempt(Pipeline pipeline) {
    try {
      return work.apply(pipeline);
    } catch (RuntimeException e) {
      return failures.reportOf(e).orElseGet(() -> failed(pipeline, Faults.coded(pipeline, e)));
    }
  }

  RunReport skip(Pipeline pipeline, Pipeline cause) {
    return failed(pipeline, upstreamFailed(pipeline, cause));
  }

  private RunReport failed(Pipeline pipeline, FreshetException error) {
    RunReport report = Report.failed(pipeline.name(), error);
    engine.tell(listener -> listener.finished(report));
    return report;
  }

  private static FreshetException upstreamFailed(Pipeline skipped, Pipeline cause) {
    return new FreshetException(
        ErrorCode.UPSTREAM_FAILED,
        skipped + " was skipped because it depends on " + cause + ", which failed.",
        "Fix that one and run again.");
  }
}
