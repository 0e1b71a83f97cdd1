package dev.freshet.internal.backfill;

import dev.freshet.Interval;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.input.intervals.Ledger;
import dev.freshet.internal.input.intervals.Times;
import dev.freshet.internal.input.intervals.Walk;
import dev.freshet.internal.run.Report;
import dev.freshet.internal.run.Runs;
import dev.freshet.internal.storage.SideBySide;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The chunks of one call: retries them, tells listeners, and sums their reports. */
final class Series {
  private static final Logger LOG = LoggerFactory.getLogger(Series.class);

  /** So many failures in a row mean that the source is down, or that the pipeline is wrong. */
  private static final int STREAK = 3;

  private static final int MOST_NAMED = 10;

  private final Engine engine;
  private final Runs runs;
  private final Pipeline pipeline;
  private final Instant startedAt;
  private final Report sum;
  private final List<RunReport> failed = new ArrayList<>();
  private LedgerState state;
  private int failuresInARow;
  private @Nullable FreshetException fatal;

  Series(Engine engine, Runs runs, Pipeline pipeline) {
    this.runs = runs;
    this.engine = engine;
    this.pipeline = pipeline;
    this.sum = new Report(pipeline.name());
    // An open end is pinned, or the call would chase the clock.
    this.startedAt = engine.clock().instant();
    this.state = LedgerState.read(engine, pipeline, startedAt);
  }

  Intervals settings() {
    return state.settings();
  }

  /** As of the last chunk, so it includes what others have finished meanwhile. */
  Walk walk() {
    return state.walk();
  }

  boolean hasStarted() {
    return !state.ledger().equals(Ledger.EMPTY);
  }

  boolean goesOn() {
    return fatal == null;
  }

  void tellProgress(String stage, long done, long all) {
    engine.tell(
        listener ->
            listener.progressed(pipeline, stage, Math.min(1, (double) done / (double) all)));
  }

  /**
   * How many chunks may be under way together. The first goes alone, since it may create or reshape
   * the target, and so does any while there is no column to agree on.
   */
  int width() {
    boolean shaped =
        state
            .target()
            .filter(target -> target.schema().find(settings().column()).isPresent())
            .isPresent();
    return shaped && !sum.chunks().isEmpty() ? runs.chunksAtOnce() : 1;
  }

  void loadAll(List<Interval> chunks, Function<Interval, Report> loader) {
    engine.parsedGlobs().during(pipeline, chunks.size(), () -> loadInTurns(chunks, loader));
  }

  private void loadInTurns(List<Interval> chunks, Function<Interval, Report> loader) {
    int done = 0;
    while (done < chunks.size() && goesOn()) {
      if (chunks.size() > 1) {
        tellProgress("backfill", done, chunks.size());
      }
      int end = Math.min(chunks.size(), done + width());
      load(chunks.subList(done, end), loader);
      done = end;
    }
  }

  /** Loads chunks side by side, and returns how many of them are now finished. */
  long load(List<Interval> chunks, Function<Interval, Report> loader) {
    List<Report> reports = SideBySide.map(chunks, chunk -> withRetries(chunk, loader));
    for (Report report : reports) {
      report
          .error()
          .ifPresentOrElse(failure -> noteFailure(report, failure), () -> failuresInARow = 0);
    }
    try {
      state = goesOn() ? LedgerState.read(engine, pipeline, startedAt) : state;
    } catch (FreshetException e) {
      fatal = e;
    }
    for (Report report : reports) {
      report.setChunksLeft(walk().chunksLeft());
      sum.addChunk(report);
      engine.tell(listener -> listener.finished(report));
    }
    return reports.stream().filter(report -> report.error().isEmpty()).count();
  }

  /** The sum of the chunks, or if there were none, the given report. */
  Report finish(Supplier<Report> idle) {
    Report report = sum.chunks().isEmpty() ? idle.get() : sum;
    report.setChunksLeft(walk().chunksLeft());
    if (fatal != null) {
      report.fail(fatal);
    } else if (!failed.isEmpty()) {
      report.fail(summary());
    }
    report.finish();
    return report;
  }

  private Report withRetries(Interval chunk, Function<Interval, Report> loader) {
    int retries = failuresInARow < STREAK ? settings().retries() : 0;
    Report report = loader.apply(chunk);
    for (int retry = 0;
        retry < retries && report.error().filter(Retries::mayPass).isPresent();
        retry++) {
      LOG.warn(
          "{} tries {} again after {}",
          pipeline,
          Times.describe(chunk, settings().zone()),
          firstLine(report.error().orElseThrow().getMessage()));
      Retries.pause(settings(), retry);
      report = loader.apply(chunk);
    }
    report.setInterval(chunk);
    return report;
  }

  private void noteFailure(Report report, FreshetException failure) {
    failed.add(report);
    failuresInARow++;
    if (Retries.endsTheWalk(failure)
        || (Retries.blamesThePipeline(failure) && (!hasStarted() || failuresInARow >= STREAK))) {
      fatal = failure;
    }
  }

  /** Takes the code of a failure that no retry will cure, if there is one. */
  private FreshetException summary() {
    FreshetException cause =
        failed.stream()
            .map(report -> report.error().orElseThrow())
            .min(Comparator.comparing(failure -> failure.code().kind() == ErrorCode.Kind.RETRYABLE))
            .orElseThrow();
    String named =
        failed.stream()
            .limit(MOST_NAMED)
            .map(
                report ->
                    "\n  "
                        + Times.describe(report.interval().orElseThrow(), settings().zone())
                        + ": "
                        + firstLine(report.error().orElseThrow().detail()))
            .collect(Collectors.joining());
    return new FreshetException(
        cause.code(),
        "%s could not load %s of %s chunks:%s%s"
            .formatted(
                pipeline,
                failed.size(),
                sum.chunks().size(),
                named,
                failed.size() > MOST_NAMED ? "\n  ..." : ""),
        "These are as they were, and any others are committed. 'backfill' loads those that are missing.",
        cause);
  }

  private static String firstLine(@Nullable String text) {
    return String.valueOf(text).lines().findFirst().orElse("");
  }
}
