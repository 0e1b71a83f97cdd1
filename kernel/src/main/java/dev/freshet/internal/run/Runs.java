package dev.freshet.internal.run;

import dev.freshet.Interval;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.internal.cluster.Cluster;
import dev.freshet.internal.cluster.TaskContext;
import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.engine.Faults;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.run.Stages.Bound;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.strategy.check.Quarantine;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.erase.Eraser;
import dev.freshet.internal.target.erase.RowCondition;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The ways to run a pipeline. Each returns its report, also when it failed; {@link #published}
 * tells listeners and throws.
 */
public final class Runs {
  private static final int MOST_ATTEMPTS = 12;
  private static final int MOST_CHUNKS_AT_ONCE = 8;
  private static final int LONGEST_PAUSE_MILLIS = 1000;
  private static final int MOST_DOUBLINGS = 8;

  private final Engine engine;
  private final Optional<Cluster> cluster;
  private final boolean writes;

  /** Runs that pin, check and commit here, and leave the rows to a cluster if there is one. */
  public Runs(Engine engine, Optional<Cluster> cluster) {
    this(engine, cluster, true);
  }

  private Runs(Engine engine, Optional<Cluster> cluster, boolean writes) {
    this.engine = engine;
    this.cluster = cluster;
    this.writes = writes;
  }

  /** The same runs, planned and counted but not written. */
  public Runs dry() {
    return new Runs(engine, cluster, false);
  }

  public Verifier verifier() {
    return new Verifier(engine, cluster);
  }

  /** How many chunks of a backfill to load side by side. */
  public int chunksAtOnce() {
    return cluster.map(some -> Math.min(MOST_CHUNKS_AT_ONCE, some.sizing().slots())).orElse(1);
  }

  public Report run(Pipeline pipeline, RunOptions options) {
    return execute(pipeline, Goal.Purpose.RUN, new Goal.Everything(), options);
  }

  public Report rebuild(Pipeline pipeline, RunOptions options) {
    return execute(pipeline, Goal.Purpose.REBUILD, new Goal.Everything(), options);
  }

  public Report rebuild(Pipeline pipeline, String where) {
    return execute(pipeline, Goal.Purpose.REPAIR, new Goal.Where(where), RunOptions.defaults());
  }

  /** Loads one interval, and records it as finished. */
  public Report loadChunk(Pipeline pipeline, Interval interval, RunOptions options) {
    return execute(pipeline, Goal.Purpose.RUN, new Goal.Chunk(interval, List.of()), options);
  }

  /**
   * As {@link #loadChunk}, trusting nothing that is stored. If the pipeline has changed, all other
   * intervals become missing.
   */
  public Report rebuildChunk(Pipeline pipeline, Interval interval, RunOptions options) {
    return execute(pipeline, Goal.Purpose.REBUILD, new Goal.Chunk(interval, List.of()), options);
  }

  /** Reloads one interval of a part that is being rebuilt, in which others may have edited rows. */
  public Report repairChunk(
      Pipeline pipeline, Interval interval, List<Interval> part, RunOptions options) {
    return execute(pipeline, Goal.Purpose.REPAIR, new Goal.Chunk(interval, part), options);
  }

  /** Makes the checks of a run, for a pipeline with intervals that has no chunk to load. */
  public Report checkChunks(Pipeline pipeline, RunOptions options) {
    return execute(pipeline, Goal.Purpose.RUN, new Goal.NoRows(Optional.empty()), options);
  }

  /** Records an interval as finished, and touches no row. */
  public Report assumeLoaded(Pipeline pipeline, Interval interval, RunOptions options) {
    return execute(pipeline, Goal.Purpose.RUN, new Goal.NoRows(Optional.of(interval)), options);
  }

  /** Runs as if no file of an input that loads only new ones had ever had these rows. */
  public Report runWithout(Pipeline pipeline, RowCondition condition) {
    return execute(
        pipeline, Goal.Purpose.RUN, new Goal.Forgetting(condition), RunOptions.defaults());
  }

  /** Makes the checks of a run, and lets work erase rows from the target as it then is. */
  public <T> T erasing(Pipeline pipeline, Function<Eraser, T> work) {
    Goal.Part part =
        pipeline.source().extract().isPresent()
            ? new Goal.NoRows(Optional.empty())
            : new Goal.Everything();
    Goal goal = new Goal(Goal.Purpose.RUN, part, RunOptions.defaults());
    try (Stages stages = Stages.start(engine, Optional.empty(), pipeline, goal, new Journal())) {
      TargetState target = stages.open();
      Inputs inputs = stages.pin(target);
      Bound bound = stages.admit(stages.bind(inputs, target), inputs, target);
      Program program = bound.program();
      return work.apply(
          new Eraser(
              pipeline,
              stages.scans(),
              target,
              bound.ownership().scope(),
              program.unit(),
              program.states(),
              Quarantine.schemaFor(program.request().output())));
    }
  }

  /** Runs work between the listeners' two events, and throws its error. */
  public RunReport published(Pipeline pipeline, Supplier<Report> work) {
    engine.tell(listener -> listener.started(pipeline));
    Report report = work.get();
    engine.tell(listener -> listener.finished(report));
    return report.orThrow();
  }

  /** The longest pause after so many lost races. It doubles with each, up to a second. */
  static int longestPauseMillis(int lost) {
    return Math.min(LONGEST_PAUSE_MILLIS, 5 << Math.min(lost, MOST_DOUBLINGS));
  }

  private Report execute(
      Pipeline pipeline, Goal.Purpose purpose, Goal.Part part, RunOptions options) {
    Report report = new Report(pipeline.name());
    Journal journal = new Journal();
    try {
      if (cluster.isPresent()) {
        TaskContext.requirePortable(pipeline, engine.plugins().strategyOf(pipeline));
      }
      attemptUntilFirst(pipeline, new Goal(purpose, part, options), journal, report);
    } catch (RuntimeException e) {
      report.fail(Faults.coded(pipeline, e));
    }
    report.finish(journal);
    return report;
  }

  private void attemptUntilFirst(Pipeline pipeline, Goal goal, Journal journal, Report report) {
    String target = pipeline.target().location();
    // A dry run stays here, since tasks share what they make through files.
    try (Stages stages =
        Stages.start(engine, cluster.filter(any -> writes), pipeline, goal, journal)) {
      for (int tries = 1; ; tries++) {
        NewFiles made = new NewFiles(engine.storage(), target);
        try {
          if (new Run(engine, pipeline, goal, writes, stages, made, journal, report).attempt()) {
            if (writes) {
              stages.notes().clear();
            }
            return;
          }
        } catch (FreshetException e) {
          if (writes
              && e.code().kind() != ErrorCode.Kind.RETRYABLE
              && !e.code().equals(ErrorCode.OUT_OF_MEMORY)) {
            stages.notes().unpin();
          }
          stages.blameExtracts(e);
          throw e;
        } finally {
          made.discard();
          made.removeEmptyFolders();
        }
        if (tries >= MOST_ATTEMPTS * chunksAtOnce()) {
          throw new FreshetException(
              ErrorCode.CONFLICT,
              "other writers committed to " + target + " first, " + tries + " times in a row.",
              "Nothing was written. Run again, or give the writers turns.");
        }
        pause(tries);
      }
    }
  }

  private static void pause(int lost) {
    try {
      Thread.sleep(ThreadLocalRandom.current().nextInt(longestPauseMillis(lost)));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failures.interrupted();
    }
  }
}
