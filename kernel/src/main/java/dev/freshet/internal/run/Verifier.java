package dev.freshet.internal.run;

import dev.freshet.Interval;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.Verification;
import dev.freshet.internal.cluster.Cluster;
import dev.freshet.internal.cluster.Driver;
import dev.freshet.internal.cluster.TaskContext;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.engine.Faults;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.increment.CursorMark;
import dev.freshet.internal.run.Stages.Bound;
import dev.freshet.internal.strategy.Discrepancies;
import dev.freshet.internal.strategy.Planner;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.internal.view.node.ReadBudget;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Compares a target with a full recompute at the recorded versions. It is a second opinion, and so
 * reads no changes and no key index, bounds no lookup, and skips nothing by statistics.
 */
public final class Verifier {
  /** What a comparison found. */
  public record Findings(
      String pipeline,
      long expectedRows,
      long missingRows,
      long extraRows,
      List<String> missingSample,
      List<String> extraSample,
      List<String> brokenRules,
      List<Interval> differingIntervals,
      List<String> unchecked)
      implements Verification {}

  private final Engine engine;
  private final Optional<Cluster> cluster;

  Verifier(Engine engine, Optional<Cluster> cluster) {
    this.engine = engine;
    this.cluster = cluster;
  }

  public Findings verify(Pipeline pipeline) {
    return verify(pipeline, new Goal.Everything());
  }

  /** Compares one interval with the source as it is now. */
  public Findings verify(Pipeline pipeline, Interval interval) {
    return verify(pipeline, new Goal.Chunk(interval, List.of()));
  }

  /** How many rows that meet a condition the SQL gives, over the inputs that a comparison reads. */
  public long countInOutput(Pipeline pipeline, String where) {
    Goal goal = new Goal(Goal.Purpose.VERIFY, new Goal.Everything(), RunOptions.defaults());
    try (Stages stages = Stages.start(engine, Optional.empty(), pipeline, goal, new Journal())) {
      TargetState target = stages.open();
      Inputs inputs = stages.pin(target);
      Bound bound = stages.admit(stages.bind(inputs, target), inputs, target);
      Step step = stages.advance(bound, target);
      OutputChange whole = Loading.of(stages, bound, step, target).compute(ReadBudget.unlimited());
      return stages
          .scans()
          .session()
          .number(
              Sql.of("select count(*) from {rows} where _fr_count > 0 and {condition}")
                  .with("rows", whole.relation())
                  .with("condition", bound.program().request().condition(where, "--where"))
                  .build());
    }
  }

  private Findings verify(Pipeline pipeline, Goal.Part part) {
    Goal goal = new Goal(Goal.Purpose.VERIFY, part, RunOptions.defaults());
    Journal journal = new Journal();
    try (Stages stages = Stages.start(engine, cluster, pipeline, goal, journal)) {
      if (cluster.isPresent()) {
        TaskContext.requirePortable(pipeline, engine.plugins().strategyOf(pipeline));
      }
      TargetState target = stages.open();
      Inputs inputs = stages.pin(target);
      if (!inputs.haveColumns()) {
        stages.stepper(target).withoutColumns(inputs);
        return findings(pipeline, Discrepancies.NOTHING, List.of());
      }
      Bound bound = stages.admit(stages.bind(inputs, target), inputs, target);
      Step step = stages.advance(bound, target);
      journal.begin("verify");
      return findings(pipeline, compare(stages, bound, step, target), caveats(bound, target));
    } catch (RuntimeException e) {
      throw Faults.coded(pipeline, e);
    }
  }

  private Discrepancies compare(Stages stages, Bound bound, Step step, TargetState target) {
    Loading loading = Loading.of(stages, bound, step, target);
    NewFiles made = new NewFiles(engine.storage(), target.location());
    try {
      Optional<Driver> driver = loading.driver(made);
      if (driver.isPresent()) {
        return driver.get().compare();
      }
      OutputChange whole = loading.compute(ReadBudget.unlimited());
      Planner planner = loading.planner();
      if (Checking.sorts(bound, target)) {
        whole =
            Checking.quarantine(stages.scans(), engine, bound, target, List.of())
                .sort(whole, planner, false)
                .passed();
      }
      return planner.compare(whole);
    } finally {
      made.discard();
    }
  }

  private static Findings findings(Pipeline pipeline, Discrepancies found, List<String> caveats) {
    List<String> unchecked = new ArrayList<>(found.unchecked());
    if (found.uncompared() > 0) {
      unchecked.add(
          "%s of the target's %s rows were not compared: they are from earlier loads."
              .formatted(
                  found.uncompared(),
                  found.uncompared() + found.expected() - found.missing() + found.extra()));
    }
    unchecked.addAll(caveats);
    return new Findings(
        pipeline.name(),
        found.expected(),
        found.missing(),
        found.extra(),
        found.missingSample(),
        found.extraSample(),
        found.brokenRules(),
        List.of(),
        unchecked);
  }

  private static List<String> caveats(Bound bound, TargetState target) {
    Program program = bound.program();
    Pipeline pipeline = program.pipeline();
    List<String> caveats = new ArrayList<>();
    if (pipeline.source().extract().isPresent() && pipeline.intervals().isEmpty()) {
      caveats.add(
          "An extract has no versions, so the target was compared with the source as it is now.");
    }
    CursorMark cursor = target.position().source().cursor();
    if (cursor != null) {
      caveats.add(
          "A cursor sees no deletes or slow transactions. Those since the full read of "
              + cursor.fullRead()
              + " cannot be told from faults, until 'run --full' loads them.");
    }
    if (pipeline.source().loadsOnlyNewFiles()) {
      caveats.add(
          "Only files that are still as they were loaded were read, and all of them as one load.");
    } else if (pipeline.source().isPartial()) {
      caveats.add("Rows that this partial extract lacks were not checked.");
    }
    pipeline
        .lookups()
        .forEach(
            (name, lookup) -> {
              if (!lookup.restates()) {
                caveats.add(
                    "The columns computed from '"
                        + name
                        + "' were not compared, as it is not restated.");
              } else if (!program.following().restates(name)) {
                caveats.add(
                    "Rows are not restated when '"
                        + name
                        + "' is revised, so those computed before a revision show as differences.");
              }
            });
    if (!pipeline.ignoreColumns().isEmpty()) {
      caveats.add(
          "The ignored columns were not compared: "
              + String.join(", ", pipeline.ignoreColumns())
              + ".");
    }
    if (target.signature().wasEditedInto(bound.signature())) {
      caveats.add(
          "The pipeline has changed since its last run, and the target was compared with the changed one.");
    }
    return caveats;
  }
}
