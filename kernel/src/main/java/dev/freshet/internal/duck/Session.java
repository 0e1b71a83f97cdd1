package dev.freshet.internal.duck;

import dev.freshet.internal.storage.Folders;
import dev.freshet.internal.storage.Locations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.sql.Array;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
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
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, for one piece of work. A <em>relation</em> is SQL that can follow {@code from}: a
 * table's name or a query in parentheses. Closing drops the session's tables and files.
 */
public final class Session implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final boolean TRACE = Boolean.getBoolean("freshet.trace");

  private static final Pattern BYTES_READ = Pattern.compile("total_bytes_read\": *(\\d+)");

  private static final long MOST_ROWS_UNSTREAMED = 10_000;
  private static final long MOST_BYTES_OF_A_SMALL_ONE = 2 << 20;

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
  private final Workers workers;
  private final RowMasks masks;
  private final LongRows longs;
  private final Tapping tapping;
  private final LongAdder statements;
  private final String scratch;
  private final Map<String, OptionalLong> counts = new HashMap<>();
  private final Map<Object, String> waiting = new HashMap<>();
  private final Deque<Runnable> cleanups = new ArrayDeque<>();
  private final ReadMeter meter = new ReadMeter();
  private int names;
  private long bytesRead;
  private long bytesLeftSmall;
  private volatile @Nullable Running running;
  private volatile @Nullable DoubleConsumer progress;

  Session(
      DuckDBConnection connection,
      Workers workers,
      RowMasks masks,
      LongRows longs,
      Taps taps,
      LongAdder statements,
      String scratch) {
    this.connection = connection;
    this.workers = workers;
    this.masks = masks;
    this.longs = longs;
    this.tapping = new Tapping(this, taps);
    this.statements = statements;
    this.scratch = scratch;
  }

  /**
   * Promises that {@link #expect} will hear of all that is read, so that few rows need no workers.
   */
  public void startSmall() {
    bytesLeftSmall = MOST_BYTES_OF_A_SMALL_ONE;
  }

  /** Hears that later statements will work on so much more. */
  public void expect(long rows, long bytes) {
    bytesLeftSmall -= Math.max(bytes, rows * Long.BYTES);
  }

  boolean isSmall() {
    return bytesLeftSmall > 0;
  }

  public void execute(String sql) {
    run(sql, connection::createStatement, statement -> statement.execute(sql));
  }

  /** All rows of a small result. */
  public List<Row> rows(String query) {
    List<Row> rows = new ArrayList<>();
    forEach(query, rows::add);
    return rows;
  }

  /** Streams a result. The action must not use this session. */
  public void forEach(String query, Consumer<Row> action) {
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

  /** Streams a result of BIGINT columns without nulls. The array is reused from row to row. */
  public void forEachLongs(String query, Consumer<long[]> action) {
    // DuckDB computes a streamed result on one thread, and a table on all.
    String table = materialize(query);
    long rows = count(table);
    if (rows <= MOST_ROWS_UNSTREAMED) {
      fetch("from " + table, action);
      return;
    }
    // The driver ends a stream that fails without a word.
    if (stream("from " + table, action) < rows) {
      throw Thread.currentThread().isInterrupted()
          ? Failures.interrupted()
          : Failures.translate(new SQLException("IO Error: a result ended early"));
    }
    drop(table);
  }

  /** The same for about so many rows, of which few are fetched in one statement. */
  public void forEachLongs(String query, long expected, Consumer<long[]> action) {
    if (expected > MOST_ROWS_UNSTREAMED) {
      forEachLongs(query, action);
    } else {
      fetch(query, action);
    }
  }

  private void fetch(String query, Consumer<long[]> action) {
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

  /** The bytes that statements have read from files so far. */
  public long bytesRead() {
    return bytesRead;
  }

  private long stream(String query, Consumer<long[]> action) {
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

  /** The one number that a query gives. */
  public long number(String query) {
    return rows(query).get(0).number(0);
  }

  /** Runs the query into a temporary table, and returns the table's name. */
  public String materialize(String query) {
    String table = newName();
    String sql = "create temp table " + table + " as " + query;
    long rows =
        run(sql, connection::createStatement, statement -> statement.executeLargeUpdate(sql));
    expect(rows, 0);
    counts.put(table, rows < 0 ? OptionalLong.empty() : OptionalLong.of(rows));
    return table;
  }

  /** Materializes a query for a later {@link #take}, unless a table already waits under the key. */
  public String setAside(Object key, Supplier<String> query) {
    return waiting.computeIfAbsent(key, any -> materialize(query.get()));
  }

  /** The table that was set aside under the key, which is then the caller's to drop. */
  public Optional<String> take(Object key) {
    return Optional.ofNullable(waiting.remove(key));
  }

  /** Whether the relation is a table that {@link #materialize} made. */
  public boolean isMaterialized(String relation) {
    return counts.containsKey(relation);
  }

  /** Frees a materialized table early. */
  public void drop(String table) {
    if (counts.remove(table) != null) {
      execute("drop table " + table);
    }
  }

  /** A materialized table is counted once, and must therefore never be changed. */
  public long count(String relation) {
    long rows =
        counts
            .getOrDefault(relation, OptionalLong.empty())
            .orElseGet(() -> number("select count(*) from " + relation));
    counts.replace(relation, OptionalLong.of(rows));
    return rows;
  }

  public ReadMeter meter() {
    return meter;
  }

  /** A relation's columns. Binds it, and reads no rows. */
  public List<Field> describe(String relation) {
    return rows("describe select * from " + relation).stream()
        .map(row -> new Field(row.text(0), row.text(1)))
        .toList();
  }

  /** An identifier that nothing else in this session has. */
  public String newName() {
    return "_fr_t" + ++names;
  }

  /**
   * A condition: the position is in a bitmap. A position is the bitmap's index in its upper 32 bits
   * and the row number in the lower.
   */
  public String masked(List<RoaringBitmap> bitmaps, String position) {
    long id = masks.add(bitmaps);
    onClose(() -> masks.remove(id));
    return RowMasks.FUNCTION + "(" + id + "::bigint, " + position + ")";
  }

  /** A relation of BIGINT columns over so many rows, which are not copied and must not change. */
  public String relationOf(List<String> columns, long count, Iterable<long[]> rows) {
    long id = longs.add(new LongRows.Source(columns, count, rows));
    onClose(() -> longs.remove(id));
    return LongRows.FUNCTION + "(" + id + ")";
  }

  public Tapping tapping() {
    return tapping;
  }

  /** A new, empty local folder that goes with the session. */
  public String newFolder() {
    String folder = scratch + "/" + ++names;
    try {
      Files.createDirectories(Locations.toPath(folder));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return folder;
  }

  /** Hears, on a timer thread, how far a long statement is: 0 to 1, or negative if unknown. */
  public void reportProgressTo(DoubleConsumer listener) {
    progress = listener;
  }

  /** Lets work read a relation, and then at once frees what was set aside for that relation. */
  public <T> T readOnce(Supplier<String> relation, Function<String, T> work) {
    int earlier = cleanups.size();
    String rows = relation.get();
    List<Runnable> own = new ArrayList<>();
    while (cleanups.size() > earlier) {
      own.add(cleanups.pop());
    }
    try {
      return work.apply(rows);
    } finally {
      own.forEach(Runnable::run);
    }
  }

  /** Does work, and then frees the tables that it has materialized. */
  public <T> T withoutLeftovers(Supplier<T> work) {
    Set<String> earlier = Set.copyOf(counts.keySet());
    T result = work.get();
    List.copyOf(counts.keySet()).stream()
        .filter(table -> !earlier.contains(table))
        .forEach(this::drop);
    return result;
  }

  /** Runs after the connection has closed, in the reverse order of registering. */
  public void onClose(Runnable cleanup) {
    cleanups.push(cleanup);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.warn("Could not close a DuckDB connection", e);
    }
    while (!cleanups.isEmpty()) {
      cleanups.pop().run();
    }
    Folders.delete(Locations.toPath(scratch));
  }

  DuckDBConnection connection() {
    return connection;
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
    statements.increment();
    long start = System.nanoTime();
    Lock admitted = workers.admit(!isSmall());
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
