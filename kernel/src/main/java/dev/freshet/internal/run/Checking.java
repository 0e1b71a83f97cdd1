package dev.freshet.internal.run;

import dev.freshet.Warning;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.input.changes.ChangeLog;
import dev.freshet.internal.input.changes.CommitChange;
import dev.freshet.internal.run.Stages.Bound;
import dev.freshet.internal.strategy.Planner;
import dev.freshet.internal.strategy.check.Evidence;
import dev.freshet.internal.strategy.check.Judge;
import dev.freshet.internal.strategy.check.PlannedEdit;
import dev.freshet.internal.strategy.check.Quarantine;
import dev.freshet.internal.strategy.check.TargetEdit;
import dev.freshet.internal.strategy.check.Verdict;
import dev.freshet.internal.strategy.check.WrittenEdit;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.Destination;
import dev.freshet.internal.target.Rewrite;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.progress.CheckMarks;
import dev.freshet.internal.target.progress.CheckMarks.Waiting;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.spi.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The part that a pipeline's checks have in one step: before the plan, and before the commit. */
record Checking(Run run, TargetState target, Bound bound, Step step) {
  /** The fingerprint of a quarantine that has sorted only a part of the target's rows. */
  private static final String PARTLY = "partly";

  /**
   * What the checks add to a commit that they allow.
   *
   * @param states writes their states, and gives all their files
   */
  record Judged(
      CheckMarks marks,
      Supplier<Map<String, List<DataFile>>> states,
      List<Warning> warnings,
      boolean isNews,
      boolean holdsBesideOthers) {
    static final Judged NOTHING = new Judged(CheckMarks.NONE, Map::of, List.of(), false, true);
  }

  /** Whether the output goes through a quarantine, if only to let waiting rows out. */
  static boolean sorts(Bound bound, TargetState target) {
    return !bound.sieve().conditions().isEmpty() || marks(target).waiting().isPresent();
  }

  /** Whether the stored rows were let in by other checks than the pipeline now has. */
  static boolean sortsAnew(Bound bound, TargetState target) {
    return target.progress().isPresent()
        && !marks(target)
            .waiting()
            .map(Waiting::fingerprint)
            .orElse("")
            .equals(bound.sieve().fingerprint());
  }

  static Quarantine quarantine(
      Scans scans, Engine engine, Bound bound, TargetState target, List<DataFile> files) {
    return new Quarantine(
        scans,
        bound.program(),
        bound.sieve(),
        new FileSet(
            target.location(), Quarantine.schemaFor(bound.program().request().output()), files),
        marks(target).waiting());
  }

  /** Takes the rows that must wait out of the output. Empty if the pipeline has no quarantine. */
  Optional<Quarantine.Sorted> sort(OutputChange output, Planner planner, Destination destination) {
    return sorts(bound, target)
        ? Optional.of(quarantine().sort(output, planner, destination.isRebuild()))
        : Optional.empty();
  }

  /** Judges a step that writes no row: a check may be new, or read an input that has moved. */
  Judged withoutRows() {
    if (step.isIdle() && target.progress().isEmpty()) {
      return Judged.NOTHING;
    }
    Supplier<Destination> destination = () -> run.stages().destination(bound, step, target);
    return judge(
        destination, new WrittenEdit(scans(), destination, FileActions.NONE), Optional.empty());
  }

  /** Judges the target as a step's rows would leave it. */
  Judged of(Loading.Staged computed, Destination destination) {
    TargetEdit edit =
        run.writes()
            ? new WrittenEdit(scans(), () -> destination, computed.files().target())
            : new PlannedEdit(
                scans(),
                destination,
                bound.program().contract().target(),
                computed.plan().orElseThrow());
    return judge(() -> destination, edit, computed.sorted());
  }

  private Judged judge(
      Supplier<Destination> destination, TargetEdit edit, Optional<Quarantine.Sorted> sorted) {
    if (run.pipeline().checks().isEmpty() && !sorts(bound, target)) {
      return Judged.NOTHING;
    }
    run.journal().begin("checks");
    Optional<List<CommitChange>> others = startsOver() ? Optional.empty() : othersChanges();
    Judge judge =
        new Judge(
            bound.program(),
            new Evidence(
                bound.inputs(), destination, edit, others.orElse(List.of()), run.stages().time()),
            new Judge.Earlier(
                target.location(),
                others.isPresent() ? marks(target).byQuery() : Map.of(),
                // A rebuild is the way out of a lost state, so it reads none.
                run.goal().purpose() == Goal.Purpose.REBUILD
                    ? Map.of()
                    : target.recorded().states()));
    Optional<Waiting> waiting = waiting(sorted);
    Verdict verdict = judge.judge(bound.docket(), waiting.map(Waiting::failures).orElse(Map.of()));
    run.report().judged(verdict.figures());
    if (verdict.failure().isPresent()) {
      throw verdict.failure().get();
    }
    List<Warning> warnings = new ArrayList<>(verdict.warnings());
    sorted.flatMap(Quarantine.Sorted::warning).ifPresent(warnings::add);
    return new Judged(
        new CheckMarks(verdict.marks(), waiting),
        () -> states(judge, sorted),
        warnings,
        verdict.isNews(),
        verdict.holdsBesideOthers() && waiting.isEmpty());
  }

  private Map<String, List<DataFile>> states(Judge judge, Optional<Quarantine.Sorted> sorted) {
    Map<String, List<DataFile>> states = new TreeMap<>(judge.stage(run.made()));
    states.put(
        CheckMarks.QUARANTINE,
        sorted
            .map(rows -> quarantine().stage(rows.edit(), run.made()))
            .orElseGet(() -> target.stateFiles(CheckMarks.QUARANTINE)));
    return states;
  }

  private Optional<Waiting> waiting(Optional<Quarantine.Sorted> sorted) {
    if (sorted.isEmpty() && target.progress().isPresent()) {
      return marks(target).waiting();
    }
    boolean isPartly = run.goal().where() != null && sortsAnew(bound, target);
    // Rows of other intervals wait until those are loaded again, even if no check is left.
    boolean keepsRows =
        sorted.flatMap(rows -> rows.edit().additions()).isPresent()
            || (!step.advance().scope().isAll()
                && !sortsAnew(bound, target)
                && !quarantine().files().files().isEmpty());
    if (bound.sieve().conditions().isEmpty() && !isPartly && !keepsRows) {
      return Optional.empty();
    }
    return Optional.of(
        new Waiting(
            isPartly ? PARTLY : bound.sieve().fingerprint(),
            bound.program().request().output().stream().map(Column::name).toList(),
            sorted.map(Quarantine.Sorted::failures).orElse(Map.of())));
  }

  /** What other writers have done to the owned rows since the record. Empty if that is unknown. */
  private Optional<List<CommitChange>> othersChanges() {
    if (target.progress().isEmpty() || target.shaped().isEmpty()) {
      return Optional.empty();
    }
    Snapshot table = target.shaped().get();
    long written = target.progress().get().written();
    boolean isKnownIntact =
        bound.ownership().claim().deletes()
            && !bound.mustRecord()
            && !run.goal().purpose().rebuilds();
    if (isKnownIntact || written >= table.version()) {
      return Optional.of(List.of());
    }
    return table
        .commitsSince(written)
        .ifKept()
        .filter(
            commits ->
                commits.stream()
                    .allMatch(commit -> commit.isByFreshet() || commit.metadata().isEmpty()))
        .flatMap(commits -> new ChangeLog(scans(), table).netOf(commits).ifKept())
        .map(changes -> changes.stream().filter(change -> !change.isEmpty()).toList());
  }

  private boolean startsOver() {
    return bound.shape().rewrite() != Rewrite.NOTHING
        || (run.goal().purpose() == Goal.Purpose.REBUILD && step.advance().scope().isAll());
  }

  private Quarantine quarantine() {
    return quarantine(
        scans(),
        run.engine(),
        bound,
        target,
        startsOver() ? List.of() : target.stateFiles(CheckMarks.QUARANTINE));
  }

  private Scans scans() {
    return run.stages().scans();
  }

  private static CheckMarks marks(TargetState target) {
    return target.progress().map(Progress::checks).orElse(CheckMarks.NONE);
  }
}
