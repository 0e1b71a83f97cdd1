package dev.freshet.internal.run;

import dev.freshet.RunListener;
import dev.freshet.internal.duck.Database;
import dev.freshet.internal.storage.Storage;
import java.time.Clock;
import java.util.List;

/** What the runs of one instance share. */
public record Engine(
    Database database, Storage storage, Plugins plugins, Clock clock, List<RunListener> listeners)
    implements AutoCloseable {
  @Override
  public void close() {
    try {
      database.close();
    } finally {
      storage.close();
    }
  }
}
