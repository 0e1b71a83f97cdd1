package dev.freshet.internal.duck;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.duckdb.DuckDBConnection;

/**
 * DuckDB's worker threads. They are sent away while sessions are small, since to hand a few rows to
 * another thread takes longer than to work on them. Thread-safe.
 */
final class Workers {
  private final DuckDBConnection root;
  private final int threads;

  /**
   * A running statement has sized its state by the number of threads, so none may see it change.
   */
  private final ReadWriteLock statements = new ReentrantReadWriteLock();

  private volatile boolean areAway;

  Workers(DuckDBConnection root, int threads) {
    this.root = root;
    this.threads = threads;
  }

  /** The lock that a statement holds while it runs, taken. */
  Lock admit(boolean needsThem) {
    if (needsThem && areAway) {
      recall();
    }
    Lock running = statements.readLock();
    running.lock();
    return running;
  }

  /** Call it only while no session is open, and none can be opened. */
  void dismiss() throws SQLException {
    if (!areAway && threads > 1) {
      areAway = true;
      set(1);
    }
  }

  /** If another statement outlasts the wait, this one does without, and the next asks again. */
  private void recall() {
    try {
      if (!statements.writeLock().tryLock(1, SECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failures.interrupted();
    }
    try {
      set(threads);
      areAway = false;
    } catch (SQLException e) {
      throw Failures.translate(e);
    } finally {
      statements.writeLock().unlock();
    }
  }

  private void set(int count) throws SQLException {
    executeOnRoot("set global threads = " + count);
  }

  /** One at a time, since a second statement on a connection would end the first. */
  synchronized void executeOnRoot(String sql) throws SQLException {
    try (Statement statement = root.createStatement()) {
      statement.execute(sql);
    }
  }
}
