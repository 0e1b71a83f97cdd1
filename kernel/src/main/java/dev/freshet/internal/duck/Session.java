package dev.freshet.internal.duck;

import static java.util.Objects.requireNonNullElseGet;

import dev.freshet.internal.storage.Folders;
import dev.freshet.internal.storage.Locations;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.duckdb.DuckDBConnection;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, for one piece of work. A <em>relation</em> is SQL that can follow {@code from}: a
 * table's name or a query in parentheses. Closing drops the session's tables and files.
 */
public final class Session implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final long MOST_ROWS_UNSTREAMED = 10_000;
  private static final long MOST_ROWS_DROPPED_LATER = 20_000;
  private static final long MOST_BYTES_OF_A_SMALL_ONE = 2 << 20;

  /** With less, two large statements at once might not fit where each alone does. */
  private static final long LEAST_BYTES_OF_A_THREAD_SIDE_BY_SIDE = 256 << 20;

  private final Database database;
  private final DuckDBConnection connection;
  private final RowMasks masks;
  private final LongRows longs;
  private final Tapping tapping;
  private final Statements statements;
  private final String scratch;
  private final Map<String, OptionalLong> counts = new HashMap<>();
  private final Map<String, Long> counted = new HashMap<>();
  private final Map<Object, String> waiting = new HashMap<>();
  private final Deque<Runnable> cleanups = new ArrayDeque<>();
  private final Set<String> shared = new HashSet<>();
  private boolean shares;
  private int names;
  private long bytesLeftSmall;

  Session(
      Database database,
      DuckDBConnection connection,
      Workers workers,
      RowMasks masks,
      LongRows longs,
      Taps taps,
      LongAdder counter,
      String scratch) {
    this.database = database;
    this.connection = connection;
    this.masks = masks;
    this.longs = longs;
    this.tapping = new Tapping(this, taps);
    this.statements = new Statements(connection, () -> workers.admit(!isSmall()), counter);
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

  /** Whether it has met so few rows that planning takes longer than the work. */
  public boolean isSmall() {
    return bytesLeftSmall > 0;
  }

  public void execute(String sql) {
    statements.execute(sql);
  }

  /** All rows of a small result. */
  public List<Row> rows(String query) {
    List<Row> rows = new ArrayList<>();
    forEach(query, rows::add);
    return rows;
  }

  /** Streams a result. The action must not use this session. */
  public void forEach(String query, Consumer<Row> action) {
    statements.forEach(query, action);
  }

  /** Streams a result of BIGINT columns without nulls. The array is reused from row to row. */
  public void forEachLongs(String query, Consumer<long[]> action) {
    // DuckDB computes a streamed result on one thread, and a table on all.
    String table = materialize(query);
    long rows = count(table);
    if (rows <= MOST_ROWS_UNSTREAMED) {
      statements.fetch("from " + table, action);
      return;
    }
    // The driver ends a stream that fails without a word.
    if (statements.stream("from " + table, action) < rows) {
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
      statements.fetch(query, action);
    }
  }

  /** The bytes that statements have read from files so far. */
  public long bytesRead() {
    return statements.bytesRead();
  }

  /** The one number that a query gives. */
  public long number(String query) {
    return rows(query).get(0).number(0);
  }

  /** Runs the query into a temporary table, and returns the table's name. */
  public String materialize(String query) {
    String table = shares ? database.newSharedName() : newName();
    if (shares) {
      shared.add(table);
    }
    long rows =
        statements.update(
            (shares ? "create table " : "create temp table ") + table + " as " + query);
    expect(rows, 0);
    counts.put(table, rows < 0 ? OptionalLong.empty() : OptionalLong.of(rows));
    return table;
  }

  /** Does work whose tables {@link #beside} can read, if there is room to work side by side. */
  public <T> T sharing(Supplier<T> work) {
    shares = hasRoomBeside();
    try {
      return work.get();
    } finally {
      shares = false;
    }
  }

  public boolean hasRoomBeside() {
    Settings settings = database.settings();
    return settings.threads() > 1
        && (isSmall()
            || settings.memoryBytes() / settings.threads() >= LEAST_BYTES_OF_A_THREAD_SIDE_BY_SIDE);
  }

  public boolean isShared(String relation) {
    return shared.contains(relation);
  }

  /** Starts work on another session. Close it before this one. */
  public <T> SideWork<T> beside(Function<Session, T> work) {
    long leftSmall = bytesLeftSmall;
    SideWork<T> started =
        new SideWork<>(
            database.sideThreads(),
            database::open,
            side -> {
              side.bytesLeftSmall = leftSmall;
              return work.apply(side);
            });
    onClose(started::awaitEnd);
    return started;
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
      shared.remove(table);
    }
  }

  /** A materialized table is counted once, and must therefore never be changed. */
  public long count(String relation) {
    long rows =
        counts
            .getOrDefault(relation, OptionalLong.empty())
            .orElseGet(
                () ->
                    requireNonNullElseGet(
                        counted.get(relation), () -> number("select count(*) from " + relation)));
    counts.replace(relation, OptionalLong.of(rows));
    return rows;
  }

  /** As {@link #count}, which from now on knows the answer. For rows that never change. */
  public long countOnce(String relation) {
    long rows = count(relation);
    counted.put(relation, rows);
    return rows;
  }

  public ReadMeter meter() {
    return statements.meter();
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
    return RowMasks.condition(id, position);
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
    statements.reportProgressTo(listener);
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
    for (String table : shared) {
      if (isSmall()
          || counts.getOrDefault(table, OptionalLong.empty()).orElse(Long.MAX_VALUE)
              <= MOST_ROWS_DROPPED_LATER) {
        database.dropSharedSoon(table);
      } else {
        database.dropShared(table);
      }
    }
    shared.clear();
    while (!cleanups.isEmpty()) {
      cleanups.pop().run();
    }
    Folders.delete(Locations.toPath(scratch));
  }

  DuckDBConnection connection() {
    return connection;
  }

  void watch() {
    statements.watch();
  }
}
