package dev.freshet.internal.strategy;

import dev.freshet.Pipeline;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.Metadata;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.delta.KernelRules;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.Ownership;
import dev.freshet.internal.target.TargetShape;
import dev.freshet.internal.target.TargetShape.Leeway;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import java.util.List;
import java.util.Optional;

/**
 * Works out the target's columns and partitions after a commit, within what the call and the
 * strategy allow.
 *
 * @param pipeline as the user stated it
 */
public record Reshaping(
    Pipeline pipeline,
    Program program,
    Ownership ownership,
    TargetState target,
    Scans scans,
    Reach reach) {
  /** What a call may do to the target. */
  public enum Reach {
    READ,
    EDIT,
    REBUILD_PART,
    REBUILD_ALL
  }

  public TargetShape shape(boolean repartitions, long nowMillis, Journal journal) {
    List<Column> columns = program.contract().target();
    if (target.shaped().isEmpty()) {
      TargetShape.takenForCatalogName(pipeline.target()).ifPresent(journal::warn);
      Optional<Metadata> placeholder = target.snapshot().map(Snapshot::metadata);
      return TargetShape.create(pipeline, program.request(), columns, placeholder, nowMillis);
    }
    Definition old = target.shaped().get().definition();
    if (reach != Reach.READ) {
      KernelRules.requireWritable(target.location(), old);
    }
    if (repartitions) {
      Optional<TargetShape> repartitioned =
          TargetShape.repartition(
              pipeline,
              program.request(),
              old,
              columns,
              () -> reach == Reach.REBUILD_ALL ? leeway() : Leeway.NONE);
      if (repartitioned.isPresent()) {
        return repartitioned.get();
      }
    }
    TargetShape.otherSettings(pipeline.target(), old.metadata()).ifPresent(journal::warn);
    return TargetShape.evolve(
        pipeline, old, columns, target.columnsWritten(ownership), this::leeway);
  }

  private Leeway leeway() {
    boolean keepsHistory = program.contract().has(Contract.Trait.KEEPS_HISTORY);
    if (reach == Reach.READ || reach == Reach.EDIT) {
      return keepsHistory ? Leeway.NEVER : Leeway.NONE;
    }
    if (keepsHistory) {
      return Leeway.KEEP_HISTORY;
    }
    return target.belongsTo(scans, pipeline.name(), ownership.scope())
        ? Leeway.WHOLE_TABLE
        : Leeway.OWN_ROWS;
  }
}
