package dev.freshet.internal.duck;

import java.sql.Array;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.duckdb.DuckDBChunkedResult;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBPreparedStatement;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.ProfilerPrintFormat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one session's statements, measures what they read, and stops them on an interrupt. */
final class Statements {
  private static final Logger LOG = LoggerFactory.getLogger(Statements.class);
  private static final boolean TRACE = Boolean.getBoolean("freshet.trace");

  private static final Pattern BYTES_READ = Pattern.compile("total_bytes_read\": *(\\d+)");

  private record Running(DuckDBPreparedStatement statement, Thread caller) {}

  /**
   * A prepared statement is planned twice, so only the chunk interface, which needs one, has one.
   */
  private interface Opener {
    Statement open() throws SQLException;
  }

  private interface Work<T> {
    T on(DuckDBPreparedStatement statement) throws SQLException;
  }

  private final DuckDBConnection connection;
  private final Supplier<Lock> admission;
  private final LongAdder counter;
  private final ReadMeter meter = new ReadMeter();
  private long bytesRead;
  private volatile @Nullable Running running;
  private volatile @Nullable DoubleConsumer progress;

  /**
   * @param admission gives the lock, already taken, that a statement holds while it runs
   */
  Statements(DuckDBConnection connection, Supplier<Lock> admission, LongAdder counter) {
    this.connection = connection;
    this.admission = admission;
    this.counter = counter;
  }

  long bytesRead() {
    return bytesRead;
  }

  ReadMeter meter() {
    return meter;
  }

  void reportProgressTo(DoubleConsumer listener) {
    progress = listener;
  }

  void execute(String sql) {
    run(sql, connection::createStatement, statement -> statement.execute(sql));
  }

  /** The rows that it wrote, or a negative number if the driver does not say. */
  long update(String sql) {
    return run(sql, connection::createStatement, statement -> statement.executeLargeUpdate(sql));
  }

  void forEach(String query, Consumer<Row> action) {
    run(
        query,
        connection::createStatement,
        statement -> {
          statement.execute(query);
          try (ResultSet result = statement.getResultSet()) {
            int width = result.getMetaData().getColumnCount();
            while (result.next()) {
              List<@Nullable Object> values = new ArrayList<>(width);
              for (int column = 1; column <= width; column++) {
                values.add(plain(result.getObject(column)));
              }
              action.accept(new Row(values));
            }
          }
          return true;
        });
  }

  /** A result of BIGINT columns, computed whole before its first row. */
  void fetch(String query, Consumer<long[]> action) {
    run(
        query,
        connection::createStatement,
        statement -> {
          try (ResultSet result = statement.executeQuery(query)) {
            long[] row = new long[result.getMetaData().getColumnCount()];
            while (result.next()) {
              for (int column = 0; column < row.length; column++) {
                row[column] = result.getLong(column + 1);
              }
              action.accept(row);
            }
          }
          return true;
        });
  }

  /** The same in chunks. Gives the number of rows that came. */
  long stream(String query, Consumer<long[]> action) {
    return run(
        query,
        () -> connection.prepareStatement(query),
        statement -> {
          long rows = 0;
          try (DuckDBChunkedResult result = statement.query()) {
            long[] row = new long[(int) result.columnCount()];
            DuckDBReadableVector[] vectors = new DuckDBReadableVector[row.length];
            while (result.nextChunk()) {
              DuckDBDataChunkReader chunk = result.chunk();
              for (int column = 0; column < row.length; column++) {
                vectors[column] = chunk.vector(column);
              }
              for (long index = 0, size = chunk.rowCount(); index < size; index++) {
                for (int column = 0; column < row.length; column++) {
                  row[column] = vectors[column].getLong(index);
                }
                action.accept(row);
                rows++;
              }
            }
          }
          return rows;
        });
  }

  /** Native code ignores interrupts, so a timer passes them on. */
  void watch() {
    Running now = running;
    DoubleConsumer listener = progress;
    try {
      if (now != null && now.caller().isInterrupted()) {
        now.statement().cancel();
      } else if (now != null && listener != null) {
        listener.accept(now.statement().getQueryProgress().getPercentage() / 100);
      }
    } catch (SQLException | RuntimeException e) {
      LOG.trace("The statement ended while it was watched", e);
    }
  }

  private <T> T run(String sql, Opener opener, Work<T> work) {
    if (Thread.currentThread().isInterrupted()) {
      throw Failures.interrupted();
    }
    counter.increment();
    long start = System.nanoTime();
    Lock admitted = admission.get();
    try (Statement statement = opener.open()) {
      running = new Running((DuckDBPreparedStatement) statement, Thread.currentThread());
      T result = work.on((DuckDBPreparedStatement) statement);
      Matcher read =
          BYTES_READ.matcher(connection.getProfilingInformation(ProfilerPrintFormat.JSON));
      long bytes = read.find() ? Long.parseLong(read.group(1)) : 0;
      bytesRead += bytes;
      meter.count(sql, bytes);
      return result;
    } catch (SQLException e) {
      throw Failures.translate(e);
    } finally {
      running = null;
      admitted.unlock();
      if (TRACE) {
        System.err.println("-- " + (System.nanoTime() - start) / 1000 + " us\n" + sql);
      }
    }
  }

  private static @Nullable Object plain(@Nullable Object value) throws SQLException {
    if (value instanceof Blob blob) {
      return blob.length() == 0 ? new byte[0] : blob.getBytes(1, (int) blob.length());
    }
    if (value instanceof Array array) {
      List<@Nullable Object> items = new ArrayList<>();
      for (Object item : (Object[]) array.getArray()) {
        items.add(plain(item));
      }
      return items;
    }
    return value;
  }
}
