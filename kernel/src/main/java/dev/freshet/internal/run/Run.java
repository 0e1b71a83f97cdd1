package dev.freshet.internal.run;

import dev.freshet.Pipeline;
import dev.freshet.RunReport.Mode;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.Following;
import dev.freshet.internal.input.Inputs;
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
      return commitWithoutRows(target, bound, step);
    }
    Staged staged = stage(bound, step, target);
    Judged judged = judge(staged);
    return commit(target, bound, staged.loading().step(), staged.files(), judged);
  }

  private TargetState open() {
    TargetState target = stages.open();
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

  /** Stages the step's rows, or all rows where following the changes turns out to be no way. */
  private Staged stage(Bound bound, Step step, TargetState target) {
    Step whole;
    try {
      return load(bound, step, target);
    } catch (BetterRecomputed e) {
      whole = stages.stepper(target).recomputing(bound, e.reason());
    } catch (FreshetException e) {
      requireSkippable(e, bound.program(), step);
      whole = stages.stepper(target).skipping(bound);
    }
    made.discard();
    return load(bound, reported(bound, whole), target);
  }

  private Staged load(Bound bound, Step step, TargetState target) {
    Loading loading = Loading.of(stages, bound, step, target);
    Staged staged = loading.stage(new Checking(this, target, bound, step), made, writes);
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

  /** A history reads every commit, so a bad row would stop it even after the source has lost it. */
  private void requireSkippable(FreshetException failure, Program program, Step step) {
    Following following = program.following();
    if (!failure.code().equals(ErrorCode.SQL_FAILED)
        || !(step.advance() instanceof Advance.Changes)
        || !following.keepsCommitsApart()
        || !following.resyncs()) {
      throw failure;
    }
    if (!goal.options().acceptsChange()) {
      throw new FreshetException(
          ErrorCode.SQL_FAILED,
          "the SQL failed: " + Failures.reason(failure),
          "Nothing was committed. Fix the SQL or the rows that it fails on. Once the source is rid of them, 'run --accept-change' goes on from its present rows, without the versions in between.",
          failure.getCause());
    }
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
      engine.upkeep().follow(table, version);
    } catch (RuntimeException e) {
      journal.warn(
          new Warning(
              "UPKEEP_FAILED",
              "The run was committed, but tidying up after it failed: " + e.getMessage()));
    }
  }
}
