package dev.freshet.internal.duck;

import dev.freshet.internal.storage.Folders;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Workspace;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.slf4j.LoggerFactory;

/** One in-memory DuckDB, shared by all sessions so that they share its limits and caches. */
public final class Database implements AutoCloseable {
  private static final long WATCH_MILLIS = 100;
  private static final int SMALL_TO_DISMISS = 2;

  /** One for a run, and one each for the {@link SideWork} on its data and change files. */
  private static final int SPARES = 3;

  private final Settings settings;

  /** To start a thread for each piece of side work would hold up a small run. */
  private final ExecutorService sideThreads =
      Executors.newCachedThreadPool(daemons("freshet-side"));

  private int smallInARow;
  private final Workspace workspace;
  private final DuckDBConnection root;
  private final Workers workers;
  private final RowMasks masks = new RowMasks();
  private final LongRows longs = new LongRows();
  private final Taps taps = new Taps();
  private final LongAdder statements = new LongAdder();
  private final AtomicLong sharedNames = new AtomicLong();
  private final Set<Session> sessions = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService watcher;
  private final Deque<DuckDBConnection> spares = new ArrayDeque<>();
  private final Queue<String> unwanted = new ConcurrentLinkedQueue<>();

  @SuppressWarnings("FutureReturnValueIgnored") // The watch ends with the executor.
  public Database(Settings settings) {
    this.settings = settings;
    this.workspace = new Workspace(settings.tempFolder());
    Properties properties = new Properties();
    properties.setProperty("memory_limit", settings.memoryBytes() + "B");
    properties.setProperty("threads", String.valueOf(settings.threads()));
    // All files are local by the time they are read, and other threads only add hand-overs.
    properties.setProperty("async_threads", "0");
    properties.setProperty("temp_directory", workspace.folder("spill"));
    properties.setProperty("autoinstall_known_extensions", "false");
    properties.setProperty("autoload_known_extensions", "false");
    // A streamed result can end early and hide the error that ended it.
    properties.setProperty("jdbc_stream_results", "false");
    try {
      root = (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", properties);
      try (Statement statement = root.createStatement()) {
        statement.execute(
            "set global TimeZone = 'UTC'; set global Calendar = 'gregorian';"
                // A scan that is taken for one row would get a loop for its ASOF join.
                + " set global asof_loop_join_threshold = 0;"
                // The first turns an average into a division in some plans, which moves the last
                // digit. The second loses rows where two correlated subqueries look alike. The
                // third loses those of a summed union of outer joins to an empty table.
                + " set global disabled_optimizers ="
                + " 'aggregate_function_rewriter,common_subplan,projection_pullup'");
      }
      masks.register(root);
      longs.register(root);
      taps.register(root);
    } catch (SQLException | UnsatisfiedLinkError | ExceptionInInitializerError e) {
      throw new FreshetException(
          ErrorCode.INTERNAL,
          "DuckDB did not start: " + e,
          "Its native library is unpacked into java.io.tmpdir, which must have room and allow"
              + " programs to run.",
          e);
    }
    workspace.claim();
    workers = new Workers(root, settings.threads());
    watcher = Executors.newSingleThreadScheduledExecutor(daemons("freshet-watcher"));
    watcher.scheduleWithFixedDelay(this::watch, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
  }

  public Settings settings() {
    return settings;
  }

  /** How many statements its sessions have run. */
  public long statements() {
    return statements.sum();
  }

  /** A name for a table that all sessions can read. */
  public String newSharedName() {
    return "memory.main._fr_shared" + sharedNames.incrementAndGet();
  }

  public synchronized void dropShared(String table) {
    try {
      workers.executeOnRoot("drop table " + table);
    } catch (SQLException e) {
      LoggerFactory.getLogger(Database.class).debug("{} goes with the database", table, e);
    }
  }

  /** The same within a moment, so that a small run need not wait for the statement. */
  void dropSharedSoon(String table) {
    unwanted.add(table);
  }

  Executor sideThreads() {
    return sideThreads;
  }

  /** Opens a connection with its own temporary tables, for one thread at a time. */
  public synchronized Session open() {
    try {
      Session session =
          new Session(
              this,
              spares.isEmpty() ? connect() : spares.pop(),
              workers,
              masks,
              longs,
              taps,
              statements,
              workspace.folder(UUID.randomUUID().toString()));
      sessions.add(session);
      session.onClose(() -> closed(session));
      return session;
    } catch (SQLException e) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT, "this Freshet is closed.", "Open another one.", e);
    }
  }

  /** A run is mostly like the two before it, and to dismiss the workers takes as long as a run. */
  private synchronized void closed(Session session) {
    sessions.remove(session);
    if (!sessions.isEmpty()) {
      return;
    }
    smallInARow = session.isSmall() ? Math.min(SMALL_TO_DISMISS, smallInARow + 1) : 0;
    try {
      if (smallInARow == SMALL_TO_DISMISS) {
        workers.dismiss();
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(Database.class).debug("The worker threads stay", e);
    }
  }

  private static ThreadFactory daemons(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  private DuckDBConnection connect() throws SQLException {
    DuckDBConnection connection = root.duplicate();
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "set tracked_metrics = ['io.total_bytes_read']; set profiling_coverage = 'ALL'; set enable_profiling = 'no_output'");
    }
    return connection;
  }

  private void watch() {
    sessions.forEach(Session::watch);
    for (String table = unwanted.poll(); table != null; table = unwanted.poll()) {
      dropShared(table);
    }
    for (int tries = 0; tries < SPARES && sessions.isEmpty(); tries++) {
      prepareSpare();
    }
  }

  /** To set up a connection would take a twentieth of a small run. */
  private synchronized void prepareSpare() {
    try {
      if (spares.size() < SPARES) {
        spares.push(connect());
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(Database.class).debug("The next session will meet this again", e);
    }
  }

  private synchronized void closeConnections() throws SQLException {
    while (!spares.isEmpty()) {
      spares.pop().close();
    }
    root.close();
  }

  @Override
  public void close() {
    watcher.shutdownNow();
    try {
      sessions.forEach(Session::close);
      closeConnections();
    } catch (SQLException e) {
      throw Failures.translate(e);
    } finally {
      sideThreads.shutdown();
      Folders.delete(Locations.toPath(workspace.folder("spill")));
      workspace.close();
    }
  }
}
