package dev.freshet.internal.run;

import dev.freshet.Warning;
import dev.freshet.internal.cluster.Driver;
import dev.freshet.internal.cluster.TaskContext;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.Increment;
import dev.freshet.internal.run.Stages.Bound;
import dev.freshet.internal.strategy.PartedLoad;
import dev.freshet.internal.strategy.Planner;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.strategy.RefreshChoice;
import dev.freshet.internal.strategy.RepeatedKeys;
import dev.freshet.internal.strategy.Stager;
import dev.freshet.internal.strategy.StateFiles;
import dev.freshet.internal.strategy.check.Quarantine;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.Destination;
import dev.freshet.internal.target.Rewrite;
import dev.freshet.internal.target.StagedFiles;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.write.InputCopies;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.internal.view.Reading;
import dev.freshet.internal.view.Refresher;
import dev.freshet.internal.view.node.BetterRecomputed;
import dev.freshet.internal.view.node.ReadBudget;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Load;
import java.util.Optional;

/**
 * Takes one step's rows from the inputs to files that no commit names yet.
 *
 * @param destination the stored files that the step meets
 */
record Loading(
    Stages stages,
    Bound bound,
    Step step,
    TargetState target,
    Destination destination,
    Refresher refresher) {
  /**
   * What a step's rows have come to.
   *
   * @param plan empty if the rows were copied, or planned in parts or in tasks
   * @param sorted empty if the pipeline has no quarantine
   */
  record Staged(
      Loading loading,
      StagedFiles files,
      Optional<Planner.Planned> plan,
      Optional<Quarantine.Sorted> sorted) {}

  static Loading of(Stages stages, Bound admitted, Step step, TargetState target) {
    Bound bound = admitted.fittedTo(step, stages.goal(), target);
    return new Loading(
        stages,
        bound,
        step,
        target,
        stages.destination(bound, step, target),
        new Refresher(
            bound.program().view(),
            stages.scans(),
            bound.inputs()::open,
            step.clock(),
            stages.viewStates(step, target)));
  }

  /** The same step of a rebuild, with the stored rows taken for a history to go on from. */
  Loading keepingHistory() {
    return new Loading(
        stages, bound, step, target, stages.destination(bound, step, target, true), refresher);
  }

  /**
   * Computes, plans and writes the rows, here or on the cluster.
   *
   * @param writes false to count only
   * @throws BetterRecomputed if following the changes turns out to be the wrong way
   */
  Staged stage(Checking checking, NewFiles made, boolean writes) {
    try (StateFiles states =
        new StateFiles(
            stages.viewStates(step, target), refresher.states(), made, stages.engine()::scans)) {
      return stage(checking, made, states, writes);
    }
  }

  private Staged stage(Checking checking, NewFiles made, StateFiles states, boolean writes) {
    Optional<StagedFiles> delegated = writes ? delegate(made) : Optional.empty();
    if (delegated.isPresent()) {
      return new Staged(
          this, complete(delegated.get(), states, writes), Optional.empty(), Optional.empty());
    }
    RefreshChoice choice = bound.choice(target);
    Planner planner = planner();
    journal().begin("sql");
    OutputChange output = compute(choice.budget(step.advance()));
    // An output that is counted has been computed, and so have the states.
    if (writes && output.count().orElse(0) > 0) {
      states.begin();
    }
    Optional<Quarantine.Sorted> sorted = checking.sort(output, planner, destination);
    OutputChange change = sorted.map(Quarantine.Sorted::passed).orElse(output);
    journal().begin("plan");
    Stager stager = stager(made);
    Planner.Planned plan;
    StagedFiles files;
    try {
      plan = planner.plan(change, true, writes ? stager::writeEarly : upsert -> {});
      journal().begin("write");
      files =
          writes
              ? stager.stage(plan, Stager.amountOf(step.sourceRows()), journal())
              : stager.count(plan);
    } finally {
      stager.endEarlyWrite();
    }
    requireRetracted(choice, change, files);
    return new Staged(this, complete(files, states, writes), Optional.of(plan), sorted);
  }

  OutputChange compute(ReadBudget budget) {
    return refresher.changeFor(step.advance(), step.loads(), budget);
  }

  Planner planner() {
    return Planner.of(scans(), bound.program(), destination);
  }

  /** Hands the step to the cluster, if there is one and the step can be cut up. */
  Optional<Driver> driver(NewFiles made) {
    Program program = bound.program();
    if (stages.cluster().isEmpty() || Increment.needsOneProcess(program.pipeline().source())) {
      return Optional.empty();
    }
    if (Checking.sorts(bound, target)) {
      return notSpread("it quarantines rows");
    }
    Optional<Reading> reading =
        program
            .view()
            .reading(bound.inputs(), step.advance(), step.loads(), step.clock().moves())
            .filter(work -> Driver.needsNoState(program, work));
    if (reading.isEmpty()) {
      return notSpread("its SQL needs all rows of its inputs at once");
    }
    journal().begin("cluster");
    TaskContext context =
        new TaskContext(
            program.pipeline(),
            stages.engine().plugins().strategyOf(program.pipeline()).getClass().getName(),
            program.view().analysis().inputs(),
            target.shaped().map(Snapshot::metadata).orElse(null),
            bound.inputs().inFiles(new InputCopies(scans(), made)),
            step.advance(),
            reading.get(),
            step.clock(),
            destination);
    return Optional.of(
        new Driver(stages.cluster().get(), scans().session(), context, program, made, journal()));
  }

  private Optional<Driver> notSpread(String reason) {
    if (step.advance() instanceof Advance.Resync) {
      journal()
          .warn(
              new Warning("NOT_SPREAD", "The pipeline ran in the driver, because " + reason + "."));
    }
    return Optional.empty();
  }

  private Optional<StagedFiles> delegate(NewFiles made) {
    return driver(made).map(Driver::stage).or(() -> inParts(made));
  }

  private Optional<StagedFiles> inParts(NewFiles made) {
    if (Checking.sorts(bound, target)) {
      return Optional.empty();
    }
    return new PartedLoad(
            scans(),
            bound.program(),
            destination,
            refresher,
            planner(),
            step.loads(),
            made,
            journal())
        .stage(
            bound.inputs(),
            step.advance(),
            Stager.amountOf(step.sourceRows()),
            () -> stages.beginNotes(bound, step, target));
  }

  /** A row that should go and is not there shows that the changes do not lead from the target. */
  private void requireRetracted(RefreshChoice choice, OutputChange change, StagedFiles staged) {
    if (change.kind() == Load.Kind.CHANGES
        && bound.program().contract().has(Trait.MIRRORS)
        && choice.isFree()
        && staged.removed() < change.retracted(scans().session())) {
      throw new BetterRecomputed("the target lacks a row that the changes remove");
    }
  }

  /** Adds what no shard sees: the states of the view, those that stay, and a replaced table. */
  private StagedFiles complete(StagedFiles staged, StateFiles states, boolean writes) {
    StagedFiles all = destination.untouched().plus(staged);
    if (writes) {
      all = all.plus(StagedFiles.ofFiles(FileActions.NONE, states.finish(journal())));
    }
    if (destination.rewrite() == Rewrite.WHOLE_TABLE) {
      all = all.plus(StagedFiles.removing(target.files(), target.count(scans(), Scope.ALL)));
    }
    if (all.removed() > 0 && destination.definition().isAppendOnly()) {
      throw new FreshetException(
          ErrorCode.CONSTRAINT_VIOLATED,
          "%s would update or delete %s rows of %s, which is append-only."
              .formatted(bound.program().pipeline(), all.removed(), target.location()),
          "Nothing was written. Use the strategy 'append' or 'insert-only', or turn delta.appendOnly off.");
    }
    RepeatedKeys.after(scans(), bound.program(), destination, all.target())
        .ifPresent(journal()::warn);
    return step.advance() instanceof Advance.Resync ? all.withRead(step.sourceRows()) : all;
  }

  private Stager stager(NewFiles made) {
    return new Stager(scans(), bound.program(), destination, made);
  }

  private Scans scans() {
    return stages.scans();
  }

  private Journal journal() {
    return stages.journal();
  }
}
