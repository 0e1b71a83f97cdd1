package dev.freshet.internal.backfill;

import dev.freshet.BackfillOptions;
import dev.freshet.Interval;
import dev.freshet.IntervalSelection;
import dev.freshet.Pipeline;
import dev.freshet.Preview;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.engine.Faults;
import dev.freshet.internal.input.intervals.Ledger;
import dev.freshet.internal.input.intervals.Selections;
import dev.freshet.internal.input.intervals.Walk;
import dev.freshet.internal.run.Report;
import dev.freshet.internal.run.Runs;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** The calls for a pipeline with intervals. Each returns the sum of its chunks' reports. */
public final class Backfills {
  private final Engine engine;
  private final Runs runs;

  public Backfills(Engine engine, Runs runs) {
    this.engine = engine;
    this.runs = runs;
  }

  /** Loads missing chunks, newest first. */
  public Report backfill(Pipeline pipeline, BackfillOptions options) {
    RunOptions each =
        options.acceptsChange() ? RunOptions.defaults().acceptChange() : RunOptions.defaults();
    return series(
        pipeline,
        each,
        series -> {
          long goal = Math.min(options.maxChunks(), series.walk().chunksLeft());
          engine
              .parsedGlobs()
              .during(pipeline, goal, () -> walkBack(pipeline, series, goal, options, each));
        });
  }

  private void walkBack(
      Pipeline pipeline, Series series, long goal, BackfillOptions options, RunOptions each) {
    Ledger tried = Ledger.EMPTY;
    long finished = 0;
    while (finished < options.maxChunks() && series.goesOn()) {
      List<Interval> next =
          series
              .walk()
              .backward(tried, (int) Math.min(series.width(), options.maxChunks() - finished));
      if (next.isEmpty()) {
        return;
      }
      series.tellProgress("backfill", finished, goal);
      finished += series.load(next, chunk -> runs.loadChunk(pipeline, chunk, each));
      for (Interval chunk : next) {
        tried = tried.finish(chunk, Instant.EPOCH);
      }
    }
  }

  /** Loads the forward edge. */
  public Report run(Pipeline pipeline, RunOptions options) {
    return series(
        pipeline,
        options,
        series -> {
          if (options.assumedVersion().isPresent()) {
            throw new FreshetException(
                ErrorCode.INVALID_ARGUMENT,
                pipeline + " has intervals, so it follows no source version.",
                "Use 'backfill --assume-loaded'.");
          }
          series.loadAll(
              series.walk().forward().toList(), chunk -> runs.loadChunk(pipeline, chunk, options));
        });
  }

  /** What {@link #run} would do. Its chunks are fetched, and nothing is written. */
  public Preview plan(Pipeline pipeline, RunOptions options) {
    Walk walk = LedgerState.read(engine, pipeline, engine.clock().instant()).walk();
    Report sum = new Report(pipeline.name());
    List<Interval> chunks = walk.forward().toList();
    List<Report> planned = new ArrayList<>();
    engine
        .parsedGlobs()
        .during(
            pipeline,
            chunks.size(),
            () ->
                chunks.forEach(
                    chunk ->
                        planned.add(runs.dry().loadChunk(pipeline, chunk, options).orThrow())));
    planned.forEach(sum::addChunk);
    Report last = planned.isEmpty() ? null : planned.get(planned.size() - 1);
    Report expected = last == null ? runs.dry().checkChunks(pipeline, options).orThrow() : sum;
    expected.setChunksLeft(walk.chunksLeft());
    record Plan(RunReport expected, Map<String, String> lookups, List<String> tree)
        implements Preview {}
    Preview bound = Objects.requireNonNullElse(last, expected);
    return new Plan(expected, bound.lookups(), bound.tree());
  }

  /** Reloads all that is finished, or all there is if nothing is finished. */
  public Report rebuild(Pipeline pipeline, RunOptions options) {
    return series(
        pipeline,
        options,
        series -> {
          Walk walk = series.walk();
          List<Interval> part = walk.finished().isEmpty() ? walk.missing() : walk.finished();
          series.loadAll(walk.chunks(part), chunk -> runs.rebuildChunk(pipeline, chunk, options));
        });
  }

  /** Reloads a part, whether it is finished or not. */
  public Report rebuild(Pipeline pipeline, IntervalSelection selection, RunOptions options) {
    return series(
        pipeline,
        options,
        series -> {
          List<Interval> part = Selections.resolve(selection, series.settings(), series.walk());
          series.loadAll(
              series.walk().chunks(part),
              chunk ->
                  series.hasStarted()
                      ? runs.repairChunk(pipeline, chunk, part, options)
                      : runs.loadChunk(pipeline, chunk, options));
        });
  }

  /** Marks a part finished without reading it. */
  public Report assumeLoaded(Pipeline pipeline, IntervalSelection selection) {
    RunOptions options = RunOptions.defaults();
    return series(
        pipeline,
        options,
        series ->
            series.loadAll(
                Selections.resolve(selection, series.settings(), series.walk()),
                range -> runs.assumeLoaded(pipeline, range, options)));
  }

  private Report series(Pipeline pipeline, RunOptions options, Consumer<Series> work) {
    try {
      Series series = new Series(engine, runs, pipeline);
      work.accept(series);
      // With nothing to load, a changed pipeline or target must still be noticed.
      return series.finish(() -> runs.checkChunks(pipeline, options));
    } catch (RuntimeException e) {
      return Report.failed(pipeline.name(), Faults.coded(pipeline, e));
    }
  }
}
