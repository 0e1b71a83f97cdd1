package dev.freshet.internal.run;

import static java.util.stream.Collectors.joining;

import dev.freshet.Interval;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport.Mode;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.Pinner;
import dev.freshet.internal.input.ShrinkGuard;
import dev.freshet.internal.input.extract.Window;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.strategy.Reshaping;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.erase.RowCondition;
import dev.freshet.spi.Column;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a call wants done, and to which rows. */
record Goal(Purpose purpose, Part part, RunOptions options) {
  enum Purpose {
    /** Bring the target up to date. */
    RUN(Pinner.At.NEWEST),
    /** Recompute, trusting nothing that is stored. */
    REBUILD(Pinner.At.AFRESH),
    /** Recompute some rows, at the versions that the others reflect. */
    REPAIR(Pinner.At.RECORDED),
    /** Compare, at the versions that the target reflects. */
    VERIFY(Pinner.At.RECORDED);

    private final Pinner.At versions;

    Purpose(Pinner.At versions) {
      this.versions = versions;
    }

    Pinner.At versions() {
      return versions;
    }

    boolean rebuilds() {
      return this == REBUILD || this == REPAIR;
    }
  }

  sealed interface Part {}

  record Everything() implements Part {}

  /**
   * Everything, after the rows that meet a condition have left the inputs that only state holds.
   */
  record Forgetting(RowCondition condition) implements Part {}

  /** The units that have a row meeting a condition, in the output or in the target. */
  record Where(String condition) implements Part {}

  /**
   * One interval, which is then recorded as finished.
   *
   * @param repaired the part that is being rebuilt, in which others may have edited rows
   */
  record Chunk(Interval interval, List<Interval> repaired) implements Part {}

  /**
   * No rows of a pipeline with intervals: just the checks of a run.
   *
   * @param assumed an interval to record as finished
   */
  record NoRows(Optional<Interval> assumed) implements Part {}

  Optional<Window> window(Pipeline pipeline) {
    return part instanceof Chunk chunk
        ? Optional.of(Window.of(pipeline.intervals().orElseThrow(), chunk.interval()))
        : Optional.empty();
  }

  @Nullable String where() {
    return part instanceof Where where ? where.condition() : null;
  }

  Reshaping.Reach reach() {
    return switch (purpose) {
      case VERIFY -> Reshaping.Reach.READ;
      case RUN, REPAIR -> Reshaping.Reach.EDIT;
      case REBUILD ->
          part instanceof Everything ? Reshaping.Reach.REBUILD_ALL : Reshaping.Reach.REBUILD_PART;
    };
  }

  ShrinkGuard shrinkGuard(Pipeline pipeline) {
    return new ShrinkGuard(pipeline, options.acceptsChange() || purpose == Purpose.VERIFY);
  }

  Mode mode(Pipeline pipeline, TargetState target) {
    if (pipeline.intervals().isPresent()) {
      return Mode.INTERVAL;
    }
    if (purpose == Purpose.REPAIR) {
      return Mode.RESYNC;
    }
    if (pipeline.source().extract().isPresent()) {
      return target.progress().isEmpty() ? Mode.FIRST_LOAD : Mode.EXTRACT;
    }
    if (purpose == Purpose.REBUILD) {
      return target.shaped().isPresent() ? Mode.RESYNC : Mode.FIRST_LOAD;
    }
    return target.progress().isEmpty()
            && (options.assumedVersion().isEmpty() || !pipeline.hasSource())
        ? Mode.FIRST_LOAD
        : Mode.CHANGES;
  }

  /** The stored rows that are not about to be repaired, so that an edit of them counts. */
  Scope mustBeIntact(Session session, Pipeline pipeline, TargetState target) {
    if (purpose != Purpose.REPAIR || target.shaped().isEmpty()) {
      return Scope.ALL;
    }
    List<Column> stored = target.shaped().get().schema().columns();
    if (part instanceof Where where) {
      String condition = Query.requireExpression(session, where.condition(), "--where");
      return Scope.of(stored, "not coalesce(" + condition + "::boolean, false)", Bounds.ANY);
    }
    Intervals intervals = pipeline.intervals().orElseThrow();
    String inside =
        ((Chunk) part)
            .repaired().stream()
                .map(interval -> Window.of(intervals, interval).condition(Field.of(stored)))
                .collect(joining(" or "));
    return Scope.of(
        window(pipeline).orElseThrow().scope(session, stored).columnsWith(List.of()),
        "(" + inside + ") is not true",
        Bounds.ANY);
  }
}
