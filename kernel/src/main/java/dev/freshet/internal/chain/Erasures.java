package dev.freshet.internal.chain;

import dev.freshet.Chain;
import dev.freshet.ErasureReport;
import dev.freshet.Pipeline;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.engine.Faults;
import dev.freshet.internal.run.Runs;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.erase.Eraser;
import dev.freshet.internal.target.erase.ExtractCopy;
import dev.freshet.internal.target.erase.RowCondition;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Erases rows from the targets of a chain, in its order. Each pipeline first reads what its tables
 * have pending, since that could bring the rows back, or has just lost them.
 *
 * @param writes false to count only
 */
public record Erasures(Engine engine, Runs runs, String where, boolean writes) {
  private static final int MOST_ATTEMPTS = 12;

  private record Erased(
      String pipeline,
      long rowsErased,
      OptionalLong targetVersion,
      Optional<Instant> tracesExpire,
      List<Warning> warnings)
      implements ErasureReport {}

  /**
   * One pipeline's part of an erasure.
   *
   * @param fitsTarget whether the target has the condition's columns
   * @param copiedRows how many rows the copies of its extracts lose
   */
  private record Request(
      Pipeline pipeline, RowCondition condition, boolean fitsTarget, long copiedRows) {}

  /**
   * A report for each target that has the condition's columns, itself or in the copy of an input,
   * and for each that is fed by one.
   */
  public List<ErasureReport> from(Chain chain) {
    Map<Pipeline, ErasureReport> reports = new LinkedHashMap<>();
    Optional<String> misfit = Optional.empty();
    try (Session session = engine.database().open()) {
      RowCondition condition = RowCondition.parse(session, where);
      for (Pipeline pipeline : chain.pipelines()) {
        try {
          TargetState target = TargetState.open(engine.tables(), pipeline);
          if (target.progress().isEmpty() || target.shaped().isEmpty()) {
            continue;
          }
          misfit = condition.misfit(session, target.shaped().get().schema().columns());
          List<OptionalLong> copied = new ArrayList<>();
          long gathered = 0;
          for (ExtractCopy copy : ExtractCopy.of(pipeline, target)) {
            OptionalLong rows = copy.count(engine.scans(session), condition);
            copied.add(rows);
            gathered += copy.isOnlyNew() || !runsFirst(pipeline) ? rows.orElse(0) : 0;
          }
          if (misfit.isEmpty()
              || copied.stream().anyMatch(OptionalLong::isPresent)
              || chain.upstreamOf(pipeline).stream().anyMatch(reports::containsKey)) {
            reports.put(
                pipeline, erase(new Request(pipeline, condition, misfit.isEmpty(), gathered)));
          }
        } catch (RuntimeException e) {
          throw Faults.coded(pipeline, e);
        }
      }
    }
    if (reports.isEmpty() && misfit.isPresent()) {
      throw new FreshetException(
          ErrorCode.SQL_INVALID,
          "the condition in '--where' does not bind: " + misfit.get(),
          "Write a condition over the columns of the target.");
    } else if (reports.isEmpty()) {
      throw new FreshetException(
          ErrorCode.NOT_LOADED,
          "no rows have been loaded, so there are none to erase.",
          "Check that this is the right pipeline.");
    }
    return List.copyOf(reports.values());
  }

  private ErasureReport erase(Request request) {
    Pipeline pipeline = request.pipeline();
    Set<Warning> warnings = new LinkedHashSet<>();
    if (writes && runsFirst(pipeline)) {
      catchUp(request).ifPresent(warnings::add);
    }
    Optional<Warning> inSource = request.fitsTarget() ? leftInSource(pipeline) : Optional.empty();
    inSource.ifPresent(warnings::add);
    if (!request.fitsTarget()) {
      warnings.add(
          Eraser.incomplete(
              "The target lacks a column of the condition, so it lost only what its inputs did. If it keeps history, erase it by its own columns."));
    }
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      Optional<ErasureReport> report =
          runs.erasing(
              pipeline, eraser -> attempt(eraser, request, inSource.isPresent(), warnings));
      if (report.isPresent()) {
        return report.get();
      }
    }
    throw new FreshetException(
        ErrorCode.CONFLICT,
        "other writers committed to %s first, %s times in a row."
            .formatted(pipeline.target().location(), MOST_ATTEMPTS),
        "Nothing was erased from it. Stop its runs, and erase again.");
  }

  private Optional<ErasureReport> attempt(
      Eraser eraser, Request request, boolean departs, Set<Warning> warnings) {
    Snapshot table = eraser.target().shaped().orElseThrow();
    if (engine.upkeep().expiryOfReplaced(table).isEmpty()) {
      warnings.add(
          Eraser.incomplete(
              "The log's statistics may name the rows, and stay until delta.enableExpiredLogCleanup is turned on."));
    }
    Eraser.Found found =
        eraser.find(request.fitsTarget() ? request.condition() : RowCondition.NEVER, warnings::add);
    Map<ExtractCopy, RowCondition> copies = copiesToWrite(eraser, request, warnings);
    OptionalLong version =
        writes ? eraser.commit(found, departs, copies, warnings::add) : OptionalLong.empty();
    if (writes && version.isEmpty()) {
      return Optional.empty();
    }
    if (writes) {
      engine.forgetRowsOf(table.location());
    }
    // Log entries can go only once a checkpoint stands for them.
    version.ifPresent(eraser.target().table()::checkpoint);
    Optional<Instant> expiry = engine.upkeep().expiryOfReplaced(table);
    return Optional.of(
        new Erased(
            eraser.pipeline().name(),
            found.count() + request.copiedRows(),
            version,
            expiry,
            List.copyOf(warnings)));
  }

  /** Whether the inputs' changes are followed, so that a copy may change only by a run. */
  private static boolean runsFirst(Pipeline pipeline) {
    return pipeline.source().extract().isEmpty() && pipeline.intervals().isEmpty();
  }

  private Optional<Warning> catchUp(Request request) {
    return runs.runWithout(request.pipeline(), request.condition())
        .error()
        .map(
            error ->
                Eraser.incomplete(
                    "The run before the erasure failed with "
                        + error.code()
                        + ", so unread changes may hold the rows. Mend that, and erase again."));
  }

  private Optional<Warning> leftInSource(Pipeline pipeline) {
    String finding;
    if (pipeline.intervals().isPresent() && pipeline.source().extract().isPresent()) {
      finding = "The source is read by intervals, and was not searched.";
    } else {
      try {
        long rows = runs.verifier().countInOutput(pipeline, where);
        if (rows == 0) {
          return Optional.empty();
        }
        finding = "The source still has " + rows + " of the rows.";
      } catch (FreshetException e) {
        finding = "The source could not be searched (" + e.code() + ").";
      }
    }
    return Optional.of(
        new Warning(
            "SOURCE_NOT_ERASED",
            finding + " A later run or rebuild loads again what is left there."));
  }

  /** Searches the copies of extracts, and warns of those that may keep rows. */
  private Map<ExtractCopy, RowCondition> copiesToWrite(
      Eraser eraser, Request request, Set<Warning> warnings) {
    Map<ExtractCopy, RowCondition> copies = new LinkedHashMap<>();
    boolean runsFirst = runsFirst(request.pipeline());
    for (ExtractCopy copy : ExtractCopy.of(request.pipeline(), eraser.target())) {
      OptionalLong rows = copy.count(eraser.scans(), request.condition());
      if (rows.isEmpty() && (copy.isOnlyNew() || !runsFirst)) {
        warnings.add(
            Eraser.incomplete(
                "State has a copy of the input '%s', which lacks a column of the condition. If it holds such rows, erase by its own columns."
                    .formatted(copy.input())));
      } else if (rows.orElse(0) > 0 && !runsFirst) {
        copies.put(copy, request.condition());
      } else if (rows.orElse(0) > 0 && writes) {
        warnings.add(
            Eraser.incomplete(
                "The input '%s' still has %s of the rows, and so has its copy in state. Remove them there, and erase again."
                    .formatted(copy.input(), rows.getAsLong())));
      }
    }
    return copies;
  }
}
