package dev.freshet.internal.run;

import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunReport.Mode;
import dev.freshet.Target;
import dev.freshet.internal.cluster.Cluster;
import dev.freshet.internal.cluster.StagedExtract;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Pin;
import dev.freshet.internal.input.Pinner;
import dev.freshet.internal.strategy.Evolution;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.strategy.RefreshChoice;
import dev.freshet.internal.strategy.Reshaping;
import dev.freshet.internal.strategy.Signatures;
import dev.freshet.internal.strategy.ViewStates;
import dev.freshet.internal.strategy.check.Docket;
import dev.freshet.internal.strategy.check.Sieve;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Metadata;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.Destination;
import dev.freshet.internal.target.Ownership;
import dev.freshet.internal.target.Rewrite;
import dev.freshet.internal.target.TargetChecks;
import dev.freshet.internal.target.TargetShape;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.erase.RowCondition;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.target.progress.Signature;
import dev.freshet.internal.target.write.LoadNotes;
import dev.freshet.internal.view.Analysis;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.FreshetException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The stages that a run and a verification share, for one call. Its session and its extracts
 * outlast the call's attempts.
 */
final class Stages implements AutoCloseable {
  /**
   * A pipeline that is bound to its pinned inputs, and admitted to its target.
   *
   * @param inputs with only the columns that the SQL uses
   * @param mustRecord whether progress has to be written even if no input has moved
   */
  record Bound(
      Inputs inputs,
      Program program,
      Signature signature,
      Ownership ownership,
      TargetShape shape,
      boolean mustRecord,
      Sieve sieve,
      Docket docket) {
    RefreshChoice choice(TargetState target) {
      return new RefreshChoice(program, inputs, target, mustRecord);
    }

    /** The same, without the groups of inputs that this step neither has nor should fill. */
    Bound fittedTo(Step step, Goal goal, TargetState target) {
      boolean keepsGroups =
          step.startsOver(goal)
              ? step.mode() != Mode.CHANGES || RefreshChoice.isToStoreGroups(step.advance())
              : !choice(target).lacksGroups();
      Program fitted = keepsGroups ? program : program.withoutGroups(inputs.scans().session());
      return new Bound(inputs, fitted, signature, ownership, shape, mustRecord, sieve, docket);
    }
  }

  private final Engine engine;
  private final Optional<Cluster> cluster;
  private final Pipeline pipeline;
  private final Goal goal;
  private final Scans scans;
  private final Journal journal;
  private final Instant extractTime;
  private final Pinner pinner;
  private final LoadNotes notes;

  private Stages(
      Engine engine,
      Optional<Cluster> cluster,
      Pipeline pipeline,
      Goal goal,
      Scans scans,
      Journal journal) {
    this.engine = engine;
    this.cluster = cluster;
    this.pipeline = pipeline;
    this.goal = goal;
    this.scans = scans;
    this.journal = journal;
    this.extractTime =
        goal.options()
            .extractTime()
            .orElseGet(engine.clock()::instant)
            .truncatedTo(ChronoUnit.MICROS);
    this.notes = new LoadNotes(engine.storage(), pipeline);
    this.pinner =
        new Pinner(
            pipeline,
            engine.tables(),
            engine.extracts(),
            cluster.map(
                tasks ->
                    new StagedExtract(
                        tasks, engine.extracts(), scans, pipeline.target().location(), journal)),
            scans,
            journal,
            extractTime,
            goal.options().isFull(),
            columns ->
                goal.part() instanceof Goal.Forgetting erasure
                    ? erasure.condition().fitting(scans.session(), columns).map(RowCondition::sql)
                    : Optional.empty());
  }

  /**
   * Opens the call's session.
   *
   * @param cluster does the work on rows, if there is one
   */
  static Stages start(
      Engine engine, Optional<Cluster> cluster, Pipeline pipeline, Goal goal, Journal journal) {
    Session session = engine.database().open();
    // Only of a table is the size known before it is read.
    if (pipeline.source().extract().isEmpty()
        && pipeline.lookups().values().stream().allMatch(input -> input.extract().isEmpty())) {
      session.startSmall();
    }
    session.reportProgressTo(
        done ->
            engine.tell(
                listener ->
                    listener.progressed(pipeline, journal.stage(), journal.shareDone(done))));
    Scans scans = engine.scans(session);
    if (goal.purpose() == Goal.Purpose.VERIFY) {
      scans = scans.withoutPruning(pipeline.intervals().isPresent());
    }
    return new Stages(engine, cluster, pipeline, goal, scans, journal);
  }

  /** The call's time. */
  Instant time() {
    return extractTime;
  }

  Goal goal() {
    return goal;
  }

  Engine engine() {
    return engine;
  }

  Optional<Cluster> cluster() {
    return cluster;
  }

  Journal journal() {
    return journal;
  }

  Scans scans() {
    return scans;
  }

  /** Reads the target's newest version and the pipeline's record in it. */
  TargetState open() {
    journal.begin("pin");
    TargetChecks.requireNoCycle(pipeline);
    engine.plugins().strategyOf(pipeline);
    pinner.startEarly();
    return TargetState.open(engine.tables(), pipeline);
  }

  boolean hasThisExtract(TargetState target) {
    return stepper(target).hasThisExtract();
  }

  /** Fixes a version of each table, and fetches each extract. */
  Inputs pin(TargetState target) {
    Pinner.At versions = goal.purpose().versions();
    if (versions == Pinner.At.RECORDED) {
      checks(target).requireLoaded();
    }
    if (versions != Pinner.At.AFRESH) {
      checks(target).requireStateFiles();
    }
    if (goal.part() instanceof Goal.NoRows) {
      return pinner.pinColumns(target.recorded());
    }
    Inputs inputs =
        pinner
            .pinAgain(isResumable(target) ? notes.pins() : Map.of())
            .orElseGet(() -> pinner.pin(target.recorded(), versions, goal.window(pipeline)));
    if (versions == Pinner.At.RECORDED) {
      inputs.requireUnexpired();
    }
    return inputs;
  }

  LoadNotes notes() {
    return notes;
  }

  /** Starts to take notes, if this is a first load that another call could go on with. */
  Optional<LoadNotes.Parts> beginNotes(Bound bound, Step step, TargetState target) {
    if (!isResumable(target) || bound.program().view().clock().isInput()) {
      return Optional.empty();
    }
    Metadata table = bound.shape().definition().metadata();
    return Optional.of(
        notes.begin(
            bound.inputs().pins(),
            bound.signature().fingerprint()
                + table.schemaJson()
                + table.partitionColumns()
                + table.properties().get(LoadNotes.PART_BYTES)
                + step.loads().newest()
                + bound.inputs().digestOfExtracts()
                + new TreeMap<>(pipeline.target().properties())));
  }

  /** Only a table can be read again as it was. */
  private boolean isResumable(TargetState target) {
    return goal.purpose() == Goal.Purpose.RUN
        && goal.mode(pipeline, target) == Mode.FIRST_LOAD
        && pipeline.source().extract().isEmpty();
  }

  /** Analyses the SQL for the inputs' columns, and binds the strategy to its output. */
  Program bind(Inputs inputs, TargetState target) {
    journal.begin("analyse");
    Program stated = bind(pipeline, inputs, target);
    boolean startsOver =
        goal.purpose() == Goal.Purpose.REBUILD && !stated.contract().has(Trait.KEEPS_HISTORY);
    if (pipeline.target().schemaChange() == Target.SchemaChange.FAIL
        || target.shaped().isEmpty()
        || startsOver) {
      return stated;
    }
    return Evolution.of(
            stated,
            target.shaped().get().schema(),
            target.progress().map(Progress::columns).orElse(List.of()))
        .map(fitted -> bind(fitted, inputs, target))
        .orElse(stated);
  }

  private Program bind(Pipeline which, Inputs inputs, TargetState target) {
    return Program.bind(
        scans.session(),
        which,
        Analysis.of(scans.session(), engine.analyses(), which, inputs.fields()),
        engine.plugins().strategyOf(which),
        target.shaped().map(Snapshot::metadata),
        inputs.sourceIncrement().isPart()
            || (which.source().isPartial() && !which.source().loadsOnlyNewFiles()),
        // A cluster's tasks keep no state.
        key ->
            cluster.isEmpty()
                && which.refresh() != Refresh.FULL
                && inputs.isScattered(key.input(), key.columns()));
  }

  /** Checks that the program may build on the target, and works out the target's new shape. */
  Bound admit(Program program, Inputs inputs, TargetState target) {
    if (target.progress().isEmpty()) {
      program.view().output().warnings().forEach(journal::warn);
    }
    Session session = scans.session();
    Ownership ownership = Ownership.of(session, pipeline, program.request(), program.contract());
    Program stated = program.pipeline().equals(pipeline) ? program : bind(pipeline, inputs, target);
    Signature signature = Signatures.of(session, stated, target.signature());
    boolean mustRecord =
        switch (goal.purpose()) {
          case RUN, REPAIR ->
              checks(target)
                  .admitRun(
                      signature,
                      ownership,
                      goal.mustBeIntact(session, pipeline, target),
                      goal.options(),
                      program.contract().has(Trait.KEEPS_HISTORY));
          case REBUILD -> {
            checks(target).admitRebuild(ownership.claim());
            yield true;
          }
          case VERIFY -> false;
        };
    TargetShape shape =
        new Reshaping(pipeline, program, ownership, target, scans, goal.reach())
            .shape(
                goal.purpose() == Goal.Purpose.REBUILD && goal.options().repartitions(),
                engine.clock().millis(),
                journal);
    return new Bound(
        inputs.using(program.view()::usedColumns),
        program,
        signature,
        ownership,
        shape,
        mustRecord,
        Sieve.bind(session, engine.analyses(), program),
        Docket.bind(session, engine.analyses(), pipeline, shape.definition().schema(), inputs));
  }

  /** Works out how the inputs have moved on since the target's record. */
  Step advance(Bound bound, TargetState target) {
    Step step = stepper(target).next(bound);
    boolean isWhole = step.advance() instanceof Advance.Resync && step.mode() != Mode.INTERVAL;
    Map<String, Pin> recorded = target.recorded().pins();
    bound
        .inputs()
        .assumedZones(name -> isWhole || !recorded.containsKey(name))
        .forEach(journal::warn);
    return step;
  }

  /** The states of the view's nodes that a step builds on. */
  ViewStates viewStates(Step step, TargetState target) {
    return new ViewStates(
        scans, target.location(), step.startsOver(goal) ? Map.of() : target.recorded().states());
  }

  /** The stored files that a step meets. */
  Destination destination(Bound bound, Step step, TargetState target) {
    return destination(bound, step, target, false);
  }

  /** With {@code keepsHistory}, a rebuild goes on from the stored rows and each whole state. */
  Destination destination(Bound bound, Step step, TargetState target, boolean keepsHistory) {
    Rewrite rewrite = bound.shape().rewrite();
    Definition definition = bound.shape().definition();
    boolean startsOver =
        goal.purpose() == Goal.Purpose.REBUILD
            && (step.advance().scope().isAll() || rewrite != Rewrite.NOTHING);
    Map<String, FileSet> states = new LinkedHashMap<>();
    for (Map.Entry<String, List<Column>> state : bound.program().states().entrySet()) {
      FileSet stored =
          new FileSet(
              target.location(), Schema.of(state.getValue()), target.stateFiles(state.getKey()));
      boolean isKept = keepsHistory ? checks(target).isWhole(stored) : !startsOver;
      states.put(state.getKey(), isKept ? stored : stored.with(List.of()));
    }
    List<DataFile> files = rewrite == Rewrite.WHOLE_TABLE ? List.of() : target.files();
    return new Destination(
        definition,
        rewrite,
        scans.trusted(bound.ownership().scope(), definition.schema()),
        new FileSet(target.location(), definition.metadata().id(), definition.schema(), files),
        states,
        (goal.purpose().rebuilds() && !keepsHistory)
            || ((step.mode() == Mode.RESYNC
                    || (step.mode() == Mode.CHANGES && step.startsOver(goal)))
                && bound.program().keeping().resyncsByRebuilding()),
        goal.options().acceptsChange(),
        goal.where());
  }

  /** Throws if a file that is read in place has changed meanwhile. */
  void requireExtractsUnchanged() {
    pinner.requireUnchanged();
  }

  /** Throws a clearer failure if a file that is read in place is the cause of this one. */
  void blameExtracts(FreshetException failure) {
    pinner.blame(failure);
  }

  @Override
  public void close() {
    pinner.close();
    journal.read(scans.session().bytesRead() + scans.index().bytesRead());
    scans.session().close();
  }

  private TargetChecks checks(TargetState target) {
    return new TargetChecks(pipeline, target, scans, engine.checkedUpTo(), journal);
  }

  Stepper stepper(TargetState target) {
    return new Stepper(pipeline, goal, target, scans, engine.clock(), extractTime, journal);
  }
}
