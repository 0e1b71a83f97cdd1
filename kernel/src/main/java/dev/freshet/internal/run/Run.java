package dev.freshet.internal.run;

import dev.freshet.Pipeline;
import dev.freshet.RunReport.Mode;
import dev.freshet.Warning;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.PastCommits;
import dev.freshet.internal.run.Checking.Judged;
import dev.freshet.internal.run.Loading.Staged;
import dev.freshet.internal.run.Stages.Bound;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Table;
import dev.freshet.internal.target.Retyper;
import dev.freshet.internal.target.Rewrite;
import dev.freshet.internal.target.RunCommit;
import dev.freshet.internal.target.StagedFiles;
import dev.freshet.internal.target.TargetShape;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.target.progress.Signature;
import dev.freshet.internal.target.write.InputCopies;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.view.node.BetterRecomputed;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One try at a run, against one version of the target. {@link #attempt} is the whole of it.
 *
 * @param writes false to plan and count only
 * @param made the files that it has written
 */
record Run(
    Engine engine,
    Pipeline pipeline,
    Goal goal,
    boolean writes,
    Stages stages,
    NewFiles made,
    Journal journal,
    Report report) {
  /** False if another writer got in the way, so that the run has to start over. */
  boolean attempt() {
    TargetState target = open();
    if (stages.hasThisExtract(target)) {
      return true;
    }
    Inputs inputs = stages.pin(target);
    if (!inputs.haveColumns()) {
      return commitWithoutColumns(target, inputs);
    }
    Program program = stages.bind(inputs, target);
    Bound bound = stages.admit(program, inputs, target);
    Step step = advance(bound, target);
    if (!step.hasRows()) {
      return commitWithoutRows(target, bound.fittedTo(step, goal, target), step);
    }
    try {
      return write(bound, step, target);
    } catch (FreshetException e) {
      return write(bound, past(e, bound, step, target), target);
    }
  }

  private TargetState open() {
    TargetState target = stages.open();
    target.snapshot().ifPresent(table -> stages.scans().index().keepFor(table.location(), writes));
    report.opened(target, goal.mode(pipeline, target));
    return target;
  }

  private Step advance(Bound bound, TargetState target) {
    return reported(bound, stages.advance(bound, target));
  }

  private Step reported(Bound bound, Step step) {
    report.planned(bound, step, stages.scans().session().meter());
    if (!writes) {
      report.described(bound.program());
    }
    return step;
  }

  private boolean write(Bound bound, Step step, TargetState target) {
    Staged staged = stage(bound, step, target);
    Judged judged = judge(staged);
    Loading done = staged.loading();
    return commit(target, done.bound(), done.step(), staged.files(), judged);
  }

  /** The step that leaves out the commits which caused a failure, if the user has asked for it. */
  private Step past(FreshetException failure, Bound bound, Step step, TargetState target) {
    PastCommits.requireSkippable(
        failure, bound.program().following(), step.advance(), goal.options().acceptsChange());
    made.discard();
    return reported(bound, stages.stepper(target).skipping(bound));
  }

  /**
   * Stages the step's rows, or all rows where following the changes turns out to be no way. A
   * rebuild that would erase history adds to it instead, if the user accepts that.
   */
  private Staged stage(Bound bound, Step step, TargetState target) {
    Loading loading = Loading.of(stages, bound, step, target);
    try {
      return load(loading);
    } catch (BetterRecomputed e) {
      made.discard();
      Step whole = reported(bound, stages.stepper(target).recomputing(bound, e.reason()));
      return load(Loading.of(stages, bound, whole, target));
    } catch (FreshetException e) {
      if (!e.code().equals(ErrorCode.REBUILD_REFUSED)
          || !goal.options().acceptsChange()
          || !bound.program().following().recomputes()) {
        throw e;
      }
      made.discard();
      return load(Loading.of(stages, bound, step, target).keepingHistory());
    }
  }

  private Staged load(Loading loading) {
    if (writes && stages.cluster().isEmpty()) {
      made.overlapUploads();
    }
    TargetState target = loading.target();
    Step step = loading.step();
    Staged staged = loading.stage(new Checking(this, target, loading.bound(), step), made, writes);
    report.changed(loading.refresher().changedRows(), step, staged.files());
    report.staged(staged.files(), target.files().size());
    return staged;
  }

  private Judged judge(Staged staged) {
    Loading loading = staged.loading();
    return new Checking(this, loading.target(), loading.bound(), loading.step())
        .of(staged, loading.destination());
  }

  private boolean commitWithoutRows(TargetState target, Bound bound, Step step) {
    Judged judged = new Checking(this, target, bound, step).withoutRows();
    return (step.isIdle() && !bound.mustRecord() && !judged.isNews())
        || commit(target, bound, step, StagedFiles.NOTHING, judged);
  }

  private boolean commit(
      TargetState target, Bound bound, Step step, StagedFiles staged, Judged judged) {
    judged.warnings().forEach(journal::warn);
    Program program = bound.program();
    Map<String, List<DataFile>> states =
        new TreeMap<>(stages.viewStates(step, target).kept(program.view().tree()));
    states.putAll(staged.states());
    if (writes) {
      journal.begin("commit");
      states.putAll(judged.states().get());
      states.putAll(bound.inputs().keepCopies(new InputCopies(stages.scans(), made)));
    }
    for (String name : program.states().keySet()) {
      states.put(name, staged.states().getOrDefault(name, target.stateFiles(name)));
    }
    Definition definition = bound.shape().definition();
    StagedFiles files =
        writes && bound.shape().retypesFiles()
            ? new Retyper(stages.scans(), made, definition).rewrite(target.files(), staged)
            : staged;
    Progress progress =
        new Progress(
            definition.metadata().id(),
            -1,
            signature(target, bound, step),
            program.contract().target().stream().map(Column::name).toList(),
            bound.ownership().claim(),
            step.position(),
            bound.inputs().lookups().pins(),
            states,
            Optional.of(step.clock().now()).filter(any -> program.view().clock().isInput()),
            judged.marks());
    return commit(
        target,
        new RunCommit(
            pipeline,
            step.mode(),
            definition,
            progress,
            files,
            Optional.of(bound.ownership())
                .filter(
                    any ->
                        bound.shape().rewrite() == Rewrite.NOTHING && !bound.shape().retypesFiles())
                // Only a pipeline that can delete has its rows to itself, and checks must see all
                // of them.
                .filter(owned -> owned.claim().deletes() || pipeline.checks().isEmpty()),
            step.chunk(),
            program.keepsIntervalsApart() && judged.holdsBesideOthers()));
  }

  private Signature signature(TargetState target, Bound bound, Step step) {
    if (goal.where() != null) {
      return bound.signature().over(target.signature());
    }
    return bound
        .signature()
        .departing(
            step.mode() == Mode.CHANGES
                && !step.startsOver(goal)
                && bound.choice(target).departs());
  }

  private boolean commitWithoutColumns(TargetState target, Inputs inputs) {
    Step step = stages.stepper(target).withoutColumns(inputs);
    if (step.isIdle()) {
      return true;
    }
    journal.begin("commit");
    Definition definition =
        target
            .snapshot()
            .map(Snapshot::definition)
            .orElseGet(() -> TargetShape.placeholder(target.location(), engine.clock().millis()));
    Progress progress =
        target.progress().orElseGet(() -> Progress.blank(definition.metadata().id()));
    return commit(
        target,
        new RunCommit(
            pipeline,
            step.mode(),
            definition,
            progress.at(step.position()),
            StagedFiles.NOTHING,
            Optional.empty(),
            Optional.empty(),
            false));
  }

  private boolean commit(TargetState target, RunCommit commit) {
    stages.requireExtractsUnchanged();
    if (!writes) {
      report.reached(commit.progress());
      return true;
    }
    Optional<RunCommit.Done> done =
        commit.to(target, stages.scans(), made, engine.clock(), journal);
    if (done.isEmpty()) {
      return false;
    }
    report.reached(commit.progress());
    report.committed(done.get().version(), made.bytes() + done.get().bytes());
    keepUp(target.table(), done.get().version());
    return true;
  }

  /** Keeps the target fast. The run has succeeded by now, so a failure is only a warning. */
  private void keepUp(Table table, long version) {
    journal.begin("upkeep");
    try {
      stages.scans().index().compacted(engine.upkeep().follow(table, version));
    } catch (RuntimeException e) {
      journal.warn(
          new Warning(
              "UPKEEP_FAILED",
              "The run was committed, but tidying up after it failed: " + e.getMessage()));
    }
  }
}
