package dev.freshet.internal.table.delta;

import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.Table;
import dev.freshet.internal.table.Tables;
import java.time.Clock;

/** Delta tables in folders, with the snapshots and commits that were last read of them. */
public final class DeltaTables implements Tables {
  private static final int KEPT_TABLES = 64;
  private static final int KEPT_ACTIONS = 20_000;
  private static final long KEPT_BYTES = 24 << 20;

  private final Storage storage;
  private final Clock clock;
  private final Cache<String, DeltaTable.Warm> snapshots = Cache.ofSize(KEPT_TABLES);
  private final Cache<DeltaTable.CommitKey, Commit> commits =
      new Cache<>(KEPT_ACTIONS, commit -> 20L + commit.adds().size() + commit.removes().size());
  private final Cache<LogReads.Content, byte[]> contents =
      new Cache<>(KEPT_BYTES, content -> 500L + content.length);
  private final Cache<String, DeltaTable.Own> written = Cache.ofSize(KEPT_TABLES);

  public DeltaTables(Storage storage, Clock clock) {
    this.storage = storage;
    this.clock = clock;
  }

  @Override
  public Table at(String location) {
    return new DeltaTable(location, storage, clock, snapshots, commits, contents, written);
  }
}
