package dev.freshet;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.index.IndexLimits;
import java.util.function.UnaryOperator;

/** Gives tests in other packages the builder's hooks for storage and the key index. */
public final class StorageHook {
  private StorageHook() {}

  public static Freshet.Builder wrap(Freshet.Builder builder, UnaryOperator<Storage> wrapper) {
    return builder.wrapStorage(wrapper);
  }

  /** Has the key index serve every lookup that it can, however tiny the table. */
  public static Freshet.Builder indexAll(Freshet.Builder builder, int segmentRows) {
    return builder.limitIndex(usual -> new IndexLimits(1, segmentRows, usual.diskBytes(), false));
  }

  public static long statements(Freshet freshet) {
    return freshet.database().statements();
  }

  /** How many threads the last call has left DuckDB with. */
  public static long threads(Freshet freshet) {
    try (Session session = freshet.database().open()) {
      session.startSmall();
      return session.number("select current_setting('threads')");
    }
  }
}
