package dev.freshet.internal.input;

import dev.freshet.internal.storage.Pending;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Tables;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the logs of remote inputs side by side, with each other and with the target's. */
final class NewestTables {
  private static final int MOST_AT_ONCE = 16;

  /**
   * A read that is under way.
   *
   * @param isEarly whether it began before the target had been read
   */
  private record Read(Pending<Snapshot> snapshot, boolean isEarly) {}

  private final Tables tables;
  private final Storage storage;
  private final Map<String, Read> reads = new HashMap<>();

  NewestTables(Tables tables, Storage storage) {
    this.tables = tables;
    this.storage = storage;
  }

  /** Starts reads while the target is being read. */
  void startEarly(List<String> locations) {
    locations.forEach(location -> start(location, true));
  }

  /** Starts reads that see all that has been committed by now. */
  void startNow(List<String> locations) {
    for (String location : locations) {
      // An earlier read has done the slow part.
      Optional.ofNullable(reads.remove(location)).ifPresent(read -> await(location, read));
      start(location, false);
    }
  }

  /**
   * The table's newest version. A rival may have run between an early read and that of the target,
   * so that one counts only if it is no older than what the target has recorded.
   */
  Snapshot get(String location, Optional<Pin> recorded) {
    Read read = reads.remove(location);
    if (read != null) {
      Snapshot found = await(location, read);
      if (!read.isEarly()
          || recorded
              .filter(pin -> pin.tableId().equals(found.id()) && pin.version() <= found.version())
              .isPresent()) {
        return found;
      }
    }
    return tables.at(location).requireCurrent();
  }

  void cancel() {
    reads.values().forEach(read -> read.snapshot().cancel());
    reads.clear();
  }

  private void start(String location, boolean isEarly) {
    if (storage.isRemote(location) && !reads.containsKey(location) && reads.size() < MOST_AT_ONCE) {
      reads.put(location, new Read(Pending.start(tables.at(location)::requireCurrent), isEarly));
    }
  }

  private static Snapshot await(String location, Read read) {
    try {
      return read.snapshot().get();
    } catch (IOException e) {
      throw Problems.storage(location, e);
    }
  }
}
