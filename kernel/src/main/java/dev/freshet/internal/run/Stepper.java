package dev.freshet.internal.run;

import dev.freshet.Pipeline;
import dev.freshet.RunReport.Mode;
import dev.freshet.Warning;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.ClockMove;
import dev.freshet.internal.input.Following;
import dev.freshet.internal.input.Increment;
import dev.freshet.internal.input.InputChange;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Loads;
import dev.freshet.internal.input.Movement;
import dev.freshet.internal.input.Pin;
import dev.freshet.internal.input.PinnedInput;
import dev.freshet.internal.input.PinnedTable;
import dev.freshet.internal.input.Pinner;
import dev.freshet.internal.input.Stamp;
import dev.freshet.internal.input.changes.ChangeLog;
import dev.freshet.internal.input.intervals.Ledger;
import dev.freshet.internal.run.Stages.Bound;
import dev.freshet.internal.strategy.Evolution;
import dev.freshet.internal.strategy.RefreshChoice;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.progress.Position;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.FreshetException;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Works out a run's step: what has happened to the inputs since the target's record.
 *
 * @param time the run's, which is also that of an extract and of an interval's load
 */
record Stepper(
    Pipeline pipeline,
    Goal goal,
    TargetState target,
    Scans scans,
    Clock clock,
    Instant time,
    Journal journal) {
  /**
   * Whether the extract of this time is in the target already. Throws if it cannot be loaded. Asked
   * before it is fetched.
   */
  boolean hasThisExtract() {
    Position from = target.position();
    if (pipeline.source().extract().isPresent()
        && !pipeline.source().loadsOnlyNewFiles()
        && pipeline.intervals().isEmpty()
        && goal.purpose() != Goal.Purpose.VERIFY
        && from.loadId() > 0) {
      if (time.equals(from.time()) && goal.purpose() == Goal.Purpose.RUN) {
        return true;
      }
      if (time.isBefore(from.time())) {
        throw new FreshetException(
            ErrorCode.STALE_EXTRACT,
            "%s has an extract of %s, and one of %s is already loaded."
                .formatted(pipeline, time, from.time()),
            "Nothing was written. Skip this extract, or if it really is the newest, give its time with --as-of.");
      }
    }
    boolean readsAllFiles =
        pipeline.source().loadsOnlyNewFiles() && goal.purpose() == Goal.Purpose.REBUILD;
    if (pipeline.source().isPartial()
        && !readsAllFiles
        && goal.purpose().rebuilds()
        && target.shaped().isPresent()) {
      throw new FreshetException(
          ErrorCode.REBUILD_REFUSED,
          pipeline
              + " reads partial extracts, and one of them cannot give all of the target's rows.",
          pipeline.source().loadsOnlyNewFiles()
              ? "Rebuild without --where, which reads all files."
              : "To rebuild from a whole extract, take out 'partial' for that one call.");
    }
    return false;
  }

  /** The step of a pipeline that is bound. */
  Step next(Bound bound) {
    if (goal.part() instanceof Goal.NoRows noRows) {
      return intervals().ledgerOnly(noRows);
    }
    if (goal.part() instanceof Goal.Chunk chunk) {
      return intervals().load(bound, chunk.interval());
    }
    if (pipeline.source().extract().isPresent()) {
      return extract(bound.inputs());
    }
    if (goal.purpose() != Goal.Purpose.RUN) {
      return whole(bound, mode(), Advance.Resync.planned("it was asked for"));
    }
    return mode() == Mode.FIRST_LOAD
        ? whole(bound, mode(), Advance.Resync.planned("it is the first load"))
        : follow(bound);
  }

  /** The step of a run that could follow its changes, and chooses not to. */
  Step recomputing(Bound bound, String reason) {
    return whole(bound, Mode.CHANGES, Advance.Resync.planned(reason));
  }

  /** The step that leaves out the commits since the record, and takes the inputs as they are. */
  Step skipping(Bound bound) {
    return forced(
        bound,
        Advance.Resync.forced("the commits since the last run cannot all be loaded"),
        target.position());
  }

  /** The step of a pipeline whose source has no rows, and has never shown its columns. */
  Step withoutColumns(Inputs inputs) {
    if (goal.part() instanceof Goal.NoRows noRows) {
      return intervals().ledgerOnly(noRows);
    }
    if (!(goal.part() instanceof Goal.Chunk chunk)) {
      return Step.still(
          mode(),
          goal.where() == null && !pipeline.source().loadsOnlyNewFiles(),
          extract(inputs).position(),
          time);
    }
    return intervals().withoutColumns(inputs, chunk);
  }

  private Step follow(Bound bound) {
    journal.begin("changes");
    Optional<PinnedTable> source = bound.inputs().sourceTable();
    Position from =
        target.progress().isPresent() ? target.position() : assumed(source.orElseThrow());
    Following following = bound.program().following();
    RefreshChoice choice = bound.choice(target);
    ClockMove elapsed = new ClockMove(recordedTime(), time);
    ClockMove move =
        bound.program().view().clock().notices(scans.session(), elapsed)
            ? elapsed
            : ClockMove.none(time);
    // Large change files are not checked until it is clear that they will be read.
    Map<String, Movement> movements = movements(bound, from, choice.mayRecompute());
    Advance advance = decide(bound, movements, move);
    if (choice.mayRecompute()
        && advance.byInput().values().stream()
            .anyMatch(change -> ChangeLog.isLarge(change.commits()))
        && choice.whyRecompute(advance, move).isEmpty()) {
      movements = movements(bound, from, false);
      advance = decide(bound, movements, move);
    }

    if (advance instanceof Advance.Resync resync) {
      return resync.isForced() ? forced(bound, resync, from) : whole(bound, Mode.CHANGES, resync);
    }
    Following.drift(movements)
        .ifPresent(
            reason ->
                journal.warn(
                    new Warning(
                        "ROWS_NOT_RECOMPUTED",
                        "Rows that were loaded before keep their values, though " + reason + ".")));
    Pin pin = source.map(PinnedTable::pin).orElse(Pin.NONE);
    if (advance instanceof Advance.Unchanged unchanged) {
      return Step.still(
          Mode.CHANGES,
          unchanged.hasNewPins() || target.progress().isEmpty(),
          Position.of(pin, from.stamp(), from.rows()),
          time);
    }
    Optional<String> reason = choice.whyRecompute(advance, move);
    if (reason.isPresent()) {
      return recomputing(bound, reason.get());
    }
    Loads loads =
        following.keepsCommitsApart()
            ? Loads.eachCommit(
                bound.inputs(),
                advance,
                move.moves() ? Optional.of(time) : Optional.empty(),
                from.stamp())
            : oneLoad(bound, from);
    InputChange change = advance.byInput().get(Inputs.SOURCE);
    long rows = source.map(table -> table.rowsAfter(from.rows(), change)).orElse(0L);
    return new Step(
        Mode.CHANGES,
        advance,
        loads,
        0,
        Position.of(pin, loads.newest(), rows),
        Optional.empty(),
        move);
  }

  private Map<String, Movement> movements(Bound bound, Position from, boolean isRough) {
    Map<String, Pin> recorded = new HashMap<>(target.recorded().pins());
    recorded.put(Inputs.SOURCE, from.source());
    Function<String, Movement.Detail> detail =
        name -> {
          Movement.Detail needed =
              isOnlyChecked(bound, name)
                  ? Movement.Detail.NONE
                  : bound.program().following().detailOf(name);
          return isRough && needed == Movement.Detail.NET ? Movement.Detail.ROUGH : needed;
        };
    Map<String, Movement> movements =
        bound
            .inputs()
            .since(
                recorded,
                detail,
                bound.program().view()::onlyCopies,
                column ->
                    Evolution.keepsDroppedValues(bound.program()) && target.hasWritten(column));
    // An accepted edit applies to new changes only, whatever it does to the columns.
    if (isEdited(bound)) {
      movements.replaceAll((name, movement) -> movement.withoutDrift());
    }
    return movements;
  }

  private Advance decide(Bound bound, Map<String, Movement> movements, ClockMove move) {
    Set<String> stale = isEdited(bound) ? Set.of() : target.signature().unrestated();
    return sortingAnew(bound, bound.program().following().decide(movements, stale, move.moves()));
  }

  private boolean isEdited(Bound bound) {
    return target.signature().wasEditedInto(bound.signature());
  }

  /**
   * Other checks may stop other rows. Where none can be recomputed, waiting ones may still pass.
   */
  private Advance sortingAnew(Bound bound, Advance advance) {
    if (advance instanceof Advance.Resync || !Checking.sortsAnew(bound, target)) {
      return advance;
    }
    boolean isForced = !bound.choice(target).isFree();
    return bound.program().following().recomputes()
        ? new Advance.Resync("the checks that quarantine have changed", isForced, Scope.ALL)
        : new Advance.Changes(advance.byInput());
  }

  /** Checks follow the inputs that they read by themselves. */
  private boolean isOnlyChecked(Bound bound, String input) {
    return !pipeline.checks().isEmpty()
        && !input.equals(Inputs.SOURCE)
        && !bound.program().view().tree().root().inputs().contains(input);
  }

  private Step forced(Bound bound, Advance.Resync resync, Position from) {
    journal.warn(
        new Warning("RESYNC", "The whole source was compared, because " + resync.reason() + "."));
    Step step = whole(bound, Mode.RESYNC, resync);
    goal.shrinkGuard(pipeline).check("its source", from.rows(), step.position().rows());
    return step;
  }

  private Step whole(Bound bound, Mode mode, Advance.Resync resync) {
    journal.begin("snapshot");
    Optional<PinnedTable> source = bound.inputs().sourceTable();
    long rows = bound.inputs().leadingRows();
    Position from = target.position();
    Loads loads =
        source.isPresent() && bound.program().contract().feed() == Feed.COMMIT_ORDER
            ? Loads.replay(source.get(), from.stamp())
            : oneLoad(bound, from);
    Position reached =
        source
            .map(table -> Position.of(table.pin(), loads.newest(), rows))
            .orElse(Position.of(Pin.NONE, loads.newest(), 0));
    // A repair reads the inputs where they stood, so it is no new load.
    return new Step(
        mode,
        resync,
        loads,
        rows,
        goal.where() == null ? reached : from,
        Optional.empty(),
        stillClock());
  }

  /** A source gives a load its time and version. Without one, the run does. */
  private Loads oneLoad(Bound bound, Position from) {
    return bound
        .inputs()
        .sourceTable()
        .map(source -> Loads.upTo(source, from.stamp()))
        .orElseGet(() -> Loads.single(from.stamp().next(time, from.loadId() + 1)));
  }

  /** What reads the inputs at their recorded versions reads the clock at its recorded time. */
  private ClockMove stillClock() {
    return ClockMove.none(goal.purpose().versions() == Pinner.At.RECORDED ? recordedTime() : time);
  }

  private Instant recordedTime() {
    return target.progress().flatMap(Progress::clock).orElse(time);
  }

  private Step extract(Inputs inputs) {
    PinnedInput source = inputs.source();
    Increment increment = inputs.sourceIncrement();
    Position from = target.position();
    if (increment.isEmpty() && goal.purpose() == Goal.Purpose.RUN) {
      return Step.still(mode(), false, from, time);
    }
    long rows = source.rows().count(scans);
    if (!pipeline.source().isPartial() && !increment.isPart()) {
      goal.shrinkGuard(pipeline).check("its extract", from.rows(), rows);
    }
    Stamp stamp = from.stamp().next(source.time(), from.loadId() + 1);
    return new Step(
        mode(),
        Advance.Resync.planned("its source is an extract"),
        Loads.single(stamp),
        rows,
        Position.of(source.pin(), stamp, increment.isPart() ? from.rows() : rows),
        Optional.empty(),
        stillClock());
  }

  /** Where a target without a record stands, by the user's word. */
  private Position assumed(PinnedTable source) {
    long version = goal.options().assumedVersion().orElseThrow();
    Snapshot latest = source.snapshot();
    if (version < 0 || version > latest.version()) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          "%s has no version %s; its newest is %s."
              .formatted(latest.location(), version, latest.version()),
          "Give the source version that the target's rows reflect.");
    }
    Pin pin = new Pin(latest.id(), version, "", source.pin().layout(), List.of(), false, null);
    return new Position(pin, 0, Instant.EPOCH, source.rows().count(scans), Ledger.EMPTY);
  }

  private Mode mode() {
    return goal.mode(pipeline, target);
  }

  private IntervalSteps intervals() {
    return new IntervalSteps(pipeline, goal, target, scans, clock, time, journal);
  }
}
