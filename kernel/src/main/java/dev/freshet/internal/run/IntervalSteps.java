package dev.freshet.internal.run;

import dev.freshet.Interval;
import dev.freshet.Pipeline;
import dev.freshet.RunReport.Mode;
import dev.freshet.Warning;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.ClockMove;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Loads;
import dev.freshet.internal.input.Movement;
import dev.freshet.internal.input.Pin;
import dev.freshet.internal.input.PinnedInput;
import dev.freshet.internal.input.PinnedTable;
import dev.freshet.internal.input.Stamp;
import dev.freshet.internal.input.extract.Window;
import dev.freshet.internal.input.intervals.Ledger;
import dev.freshet.internal.input.intervals.Range;
import dev.freshet.internal.input.intervals.Times;
import dev.freshet.internal.run.Stages.Bound;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.Rewrite;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.progress.Position;
import dev.freshet.internal.view.Refresher;
import dev.freshet.internal.view.node.States;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The steps of a pipeline with intervals: one chunk, or an entry in its ledger. */
record IntervalSteps(
    Pipeline pipeline,
    Goal goal,
    TargetState target,
    Scans scans,
    Clock clock,
    Instant time,
    Journal journal) {
  /** So few rows in an interval that was never loaded are strays, and no sign of a failure. */
  private static final long MOST_STRAY_ROWS = 10;

  /** For a source that has no rows, and has never shown its columns. */
  Step withoutColumns(Inputs inputs, Goal.Chunk chunk) {
    if (target.shaped().isPresent()) {
      long stored = target.count(scans, within(target.shaped().get().schema().columns()));
      if (stored > 0) {
        throw new FreshetException(
            ErrorCode.SOURCE_SHRANK,
            "%s has no rows in %s, where the target has %s, and its source has not shown any columns yet."
                .formatted(pipeline, describe(chunk.interval()), stored),
            "Nothing was written. Load an interval that has rows first, or state the source's 'columns'.");
      }
    }
    Position from = target.position();
    Position position =
        Position.of(inputs.source().pin(), from.stamp().next(time, from.loadId() + 1), 0);
    return Step.still(
        Mode.INTERVAL,
        true,
        position.with(from.ledger().finish(chunk.interval(), clock.instant())),
        time);
  }

  Step load(Bound bound, Interval interval) {
    PinnedInput source = bound.inputs().source();
    Window window = goal.window(pipeline).orElseThrow();
    long timeless = source instanceof PinnedTable table ? table.countNulls(window.column()) : 0;
    if (timeless > 0) {
      journal.warn(window.timelessRows(timeless));
    }
    warnOfRevisions(bound);
    long rows = source.rows().count(scans);
    Scope scope =
        scans.trusted(
            within(bound.program().request().output()), bound.shape().definition().schema());
    Advance advance = new Advance.Resync("it loads an interval", false, scope);
    if (goal.purpose() != Goal.Purpose.VERIFY && !pipeline.source().isPartial()) {
      guardInterval(bound, advance, interval, rows);
    }

    Position from = target.position();
    Pin pin = source.pin();
    Stamp stamp = from.stamp().next(time, pin.isTable() ? pin.version() : from.loadId() + 1);
    // If a rebuild that changes the rows' meaning is cut short, the intervals that it has not
    // reached must show as missing.
    boolean outdatesOthers =
        goal.purpose() == Goal.Purpose.REBUILD
            && (bound.shape().rewrite() != Rewrite.NOTHING
                || target.signature().wasEditedInto(bound.signature()));
    Ledger ledger = outdatesOthers ? Ledger.EMPTY : from.ledger();
    return new Step(
        Mode.INTERVAL,
        advance,
        Loads.single(stamp),
        rows,
        Position.of(pin, stamp, 0).with(ledger.finish(interval, clock.instant())),
        ledger.equals(from.ledger()) ? Optional.of(interval) : Optional.empty(),
        ClockMove.none(time));
  }

  Step ledgerOnly(Goal.NoRows part) {
    Position from = target.position();
    Ledger ledger =
        part.assumed()
            .map(interval -> from.ledger().finish(interval, clock.instant()))
            .orElse(from.ledger());
    return Step.still(Mode.INTERVAL, !ledger.equals(from.ledger()), from.with(ledger), time);
  }

  private void guardInterval(Bound bound, Advance advance, Interval interval, long sourceRows) {
    long stored = target.count(scans, bound.ownership().scope().and(advance.scope()));
    boolean isNew =
        target.position().ledger().finished(interval.scope()).within(Range.of(interval)).isEmpty();
    if (stored == 0 || (isNew && stored <= MOST_STRAY_ROWS)) {
      return;
    }
    long now = sourceRows == 0 ? 0 : stored;
    if (sourceRows > 0
        && bound.program().keeping().mirrors()
        && goal.shrinkGuard(pipeline).judgesByShare(stored)) {
      Refresher refresher =
          new Refresher(
              bound.program().view(),
              scans,
              bound.inputs()::open,
              ClockMove.none(time),
              States.Store.EMPTY);
      now =
          scans
              .session()
              .count(refresher.over(Inputs.SOURCE, bound.inputs().open(Inputs.SOURCE).all()));
    }
    goal.shrinkGuard(pipeline).check(describe(interval), stored, now);
  }

  private void warnOfRevisions(Bound bound) {
    if (goal.purpose() != Goal.Purpose.RUN
        || target.progress().filter(record -> !record.lookups().isEmpty()).isEmpty()) {
      return;
    }
    Map<String, Movement> movements =
        bound
            .inputs()
            .lookups()
            .since(
                target.recorded().pins(),
                name -> Movement.Detail.NONE,
                (name, column) -> false,
                column -> false);
    movements.keySet().removeAll(bound.signature().unrestated());
    for (Map.Entry<String, Movement> lookup : movements.entrySet()) {
      if (!(lookup.getValue() instanceof Movement.Still)) {
        journal.warn(
            new Warning(
                "LOOKUP_NOT_RESTATED",
                "The lookup '%s' has changed, and finished intervals keep the values that they were loaded with. 'verify' names those that differ."
                    .formatted(lookup.getKey())));
      }
    }
  }

  private Scope within(List<Column> columns) {
    return goal.window(pipeline).orElseThrow().scope(scans.session(), columns);
  }

  private String describe(Interval interval) {
    return Times.describe(interval, pipeline.intervals().orElseThrow().zone());
  }
}
