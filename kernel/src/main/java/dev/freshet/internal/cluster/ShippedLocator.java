package dev.freshet.internal.cluster;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.target.locate.FileLocator;
import dev.freshet.internal.target.locate.Hints;
import dev.freshet.internal.target.locate.Locator;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.spi.Column;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds stored rows among those that the shuffle brought to a shard. */
record ShippedLocator(Shard shard, String table) implements Locator {
  /**
   * Sends some files' rows to their shards: whole if the load is, and otherwise only their units.
   */
  static void ship(Shard shard, Split.Kept split) {
    StoredRows stored = shard.planner().stored(split.table());
    List<Column> columns = shipped(shard, stored);
    if (!columns.isEmpty()) {
      List<Integer> files =
          stored.candidates(Bounds.ANY).stream()
              .filter(Set.copyOf(split.files())::contains)
              .toList();
      shard
          .task()
          .ship(
              channel(split.table()),
              stored.scan(files, columns, stored.owned()),
              Shard.with(Field.of(columns), Stored.ROW),
              shard.shuffle().shardOfStored(shard.program()));
    }
  }

  @Override
  public Optional<String> matches(StoredRows stored, String units) {
    if (stored.unit().isEmpty()) {
      return new FileLocator(shard.scans(), Hints.NONE).matches(stored, units);
    }
    stored.candidates(Bounds.ANY);
    return Optional.of(
        "select _fr_sought.*, _fr_stored._fr_row from %s _fr_stored join %s _fr_sought on %s"
            .formatted(
                received(stored), units, Sql.same("_fr_stored", "_fr_sought", stored.unit())));
  }

  @Override
  public String all(StoredRows stored) {
    if (!shipsWholeRows(shard) || stored.isEmpty()) {
      return stored.scanScope(stored.columns());
    }
    stored.candidates(Bounds.ANY);
    return stored.scope().filter(received(stored));
  }

  private String received(StoredRows stored) {
    return shard
        .task()
        .rows(channel(table), Shard.with(Field.of(shipped(shard, stored)), Stored.ROW));
  }

  private static List<Column> shipped(Shard shard, StoredRows stored) {
    return shipsWholeRows(shard) ? stored.columns() : stored.unit();
  }

  private static boolean shipsWholeRows(Shard shard) {
    return shard.context().reading().kind() != Load.Kind.CHANGES;
  }

  private static String channel(String table) {
    return "stored " + table;
  }
}
