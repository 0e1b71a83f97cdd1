package dev.freshet.internal.cluster;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.changes.CommitChange;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.view.Reading;
import dev.freshet.spi.Column;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.io.Serializable;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/**
 * The way that a run's rows take through the stages.
 *
 * @param shards the planning tasks; all rows of one unit meet in one of them
 * @param sharesScan whether stored rows are shuffled to those tasks, instead of each scanning for
 *     its own
 * @param compares whether to verify, and not to write
 */
record ShufflePlan(Path path, int shards, boolean sharesScan, boolean compares)
    implements Serializable {
  enum Path {
    /** One task reads and plans everything. */
    SINGLE,
    /** Tasks run the SQL on the files that they read, and shuffle its output by unit. */
    OUTPUT,
    /**
     * Equal source rows must meet first, to cancel. A further stage runs the SQL and shuffles by
     * unit.
     */
    ROWS_THEN_OUTPUT,
    /** Source rows are shuffled by group, and the planning tasks run the SQL. */
    GROUPS
  }

  /** Below this share of a full shard, another task costs more than it saves. */
  private static final int SMALLEST_SHARD_DIVISOR = 16;

  static ShufflePlan of(
      TaskContext context, Program program, Cluster.Sizing sizing, boolean compares) {
    Reading reading = context.reading();
    boolean hasStoredInScope = reading.kind() == Load.Kind.WHOLE;
    long bytes = reading.commits().stream().mapToLong(CommitChange::bytes).sum();
    if (context.readsAllRows()) {
      bytes += context.lead().filter().prune(context.lead().files()).bytes();
    }
    if (hasStoredInScope) {
      bytes =
          Math.max(
              bytes,
              context
                  .destination()
                  .owned()
                  .and(context.scope())
                  .prune(context.destination().target())
                  .bytes());
    }
    long worthwhile =
        Math.min(sizing.slots(), bytes / Math.max(1, sizing.shardBytes() / SMALLEST_SHARD_DIVISOR));
    int shards =
        (int) Math.max(worthwhile, (bytes + sizing.shardBytes() - 1) / sizing.shardBytes());
    if (shards <= 1) {
      return single(compares);
    }
    Path path = Path.OUTPUT;
    if (!program.view().tree().isLinearIn(reading.lead())) {
      path = Path.GROUPS;
    } else if (reading.readsCommits() && (reading.mayCancel() || context.readsAllRows())) {
      path = Path.ROWS_THEN_OUTPUT;
    }
    return new ShufflePlan(
        path, shards, shards > sizing.mostRescans() && context.scope().isAll(), compares);
  }

  static ShufflePlan single(boolean compares) {
    return new ShufflePlan(Path.SINGLE, 1, false, compares);
  }

  static Optional<String> whyNotSpread(Session session, Program program, Reading reading) {
    if (program.unit().isEmpty()
        && (!program.contract().states().isEmpty() || program.contract().feed() == Feed.GROUPS)) {
      return Optional.of("its strategy has no unit to shard by");
    }
    boolean isApart =
        program.view().tree().isLinearIn(reading.lead())
            || (!reading.readsCommits()
                && !program.unit().isEmpty()
                && program.view().unitOver(session, reading.lead()).isPresent());
    return isApart
        ? Optional.empty()
        : Optional.of("its SQL needs all of the source's rows at once");
  }

  /** SQL for the shard of these values, one for each of the fields. */
  String shardOf(Collection<String> values, List<Field> fields) {
    Iterator<Field> typed = fields.iterator();
    return "hash("
        + Sql.each(values, value -> Digests.hashable("(" + value + ")", typed.next().type()))
        + ") % "
        + shards;
  }

  /** The shard of an output row or a stored one. Without a unit, equal rows must meet. */
  String shardOfStored(Program program) {
    return shardOf(
        storedBy(program).stream()
            .map(column -> column.quoted() + "::" + column.type().sql())
            .toList(),
        Field.of(storedBy(program)));
  }

  /** The stored rows of one shard. */
  Scope stored(Program program, int shard) {
    return shards == 1
        ? Scope.ALL
        : Scope.of(storedBy(program), shardOfStored(program) + " = " + shard, Bounds.ANY);
  }

  private static List<Column> storedBy(Program program) {
    return program.unit().isEmpty() ? program.request().compared() : program.unit();
  }
}
