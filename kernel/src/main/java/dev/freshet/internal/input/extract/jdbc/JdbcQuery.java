package dev.freshet.internal.input.extract.jdbc;

import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.input.extract.convert.TypedRows;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.internal.input.extract.spec.Secrets;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a query on another database. Drivers ignore interrupts and can wait on a socket for ever, so
 * a second thread watches, and cuts the connection.
 */
public final class JdbcQuery {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcQuery.class);
  private static final int FETCH_ROWS = 5_000;
  private static final long WATCH_MILLIS = 100;

  private final FetchRequest request;
  private final Origin.Jdbc origin;
  private final long millis;
  private final Thread caller = Thread.currentThread();
  private volatile long heardAt = System.nanoTime();
  private volatile boolean timedOut;

  private JdbcQuery(FetchRequest request, Origin.Jdbc origin) {
    this.request = request;
    this.origin = origin;
    this.millis = request.spec().timeoutMillis();
  }

  public static TypedRows run(FetchRequest request, Origin.Jdbc origin, ClassLoader drivers) {
    JdbcQuery query = new JdbcQuery(request, origin);
    try (Connection connection = query.connect(query.driver(drivers))) {
      return query.read(connection);
    } catch (FreshetException e) {
      throw e;
    } catch (SQLException | RuntimeException e) {
      throw query.failure(e);
    }
  }

  /** {@link DriverManager} alone would hide the drivers that a plugin's class loader has. */
  private Driver driver(ClassLoader loader) throws SQLException {
    List<Driver> drivers = new ArrayList<>(DriverManager.drivers().toList());
    try {
      ServiceLoader.load(Driver.class, loader).forEach(drivers::add);
    } catch (ServiceConfigurationError e) {
      throw new FreshetException(
          ErrorCode.PLUGIN_INVALID,
          "a JDBC driver cannot be loaded: " + e.getMessage(),
          "Check that its dependencies are beside it.",
          e);
    }
    for (Driver driver : drivers) {
      if (driver.acceptsURL(origin.url())) {
        return driver;
      }
    }
    throw ExtractErrors.misuse(
        "no JDBC driver accepts the URL of " + origin + ".",
        "Check the URL, and put the driver's jar on the class path or give it to --plugins.");
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nobody waits for a connection that came too late.
  private Connection connect(Driver driver) throws SQLException {
    Properties properties = new Properties();
    Optional.ofNullable(origin.user()).ifPresent(user -> properties.setProperty("user", user));
    Optional.ofNullable(origin.password())
        .ifPresent(password -> properties.setProperty("password", password));
    if (origin.url().matches("(?s)jdbc:(mysql|mariadb):.*")) {
      // Otherwise the server sends a FLOAT as text of six digits, and a tinyint(1) is a flag.
      properties.putAll(Map.of("useServerPrepStmts", "true", "tinyInt1isBit", "false"));
    }
    CompletableFuture<Connection> attempt = new CompletableFuture<>();
    start(
        () -> {
          try {
            Connection connection = driver.connect(origin.url(), properties);
            if (!attempt.complete(connection)) {
              connection.close();
            }
          } catch (SQLException | RuntimeException | LinkageError e) {
            attempt.completeExceptionally(e);
          }
        });
    try {
      return attempt.get(millis, TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw failure(Objects.requireNonNullElse(e.getCause(), e));
    } catch (InterruptedException | TimeoutException e) {
      if (!attempt.cancel(false) && !attempt.isCompletedExceptionally()) {
        attempt.join().close();
      }
      timedOut = e instanceof TimeoutException;
      if (!timedOut) {
        caller.interrupt();
      }
      throw failure(e);
    }
  }

  private TypedRows read(Connection connection) throws SQLException {
    Dialect dialect = Dialect.of(connection, request);
    NamedQuery query = NamedQuery.parse(origin.query(), request, dialect).since(connection);
    // PostgreSQL streams only within a transaction, and MySQL's driver only at this fetch size.
    if (connection.getMetaData().getDatabaseProductName().matches("PostgreSQL|Redshift")) {
      connection.setAutoCommit(false);
    }
    boolean rowByRow = "MySQL Connector/J".equals(connection.getMetaData().getDriverName());
    try (PreparedStatement statement = connection.prepareStatement(query.sql())) {
      statement.setFetchSize(rowByRow ? Integer.MIN_VALUE : FETCH_ROWS);
      Thread watcher = start(() -> watch(connection, statement));
      try {
        Typing typing = Typing.of(request, dialect, statement);
        if (typing.inUtc() && !dialect.toUtc.isEmpty()) {
          try (Statement setting = connection.createStatement()) {
            setting.execute(dialect.toUtc);
          }
        }
        query.bind(statement, typing);
        try (ResultSet result = statement.executeQuery()) {
          TypedRows rows = new ResultSets(typing).copy(result, () -> heardAt = System.nanoTime());
          // A driver may end a cancelled result as if it were complete.
          if (timedOut || caller.isInterrupted()) {
            throw new SQLException("cancelled");
          }
          return rows;
        }
      } finally {
        watcher.interrupt();
      }
    }
  }

  private void watch(Connection connection, Statement statement) {
    try {
      while (!caller.isInterrupted() && !timedOut) {
        Thread.sleep(WATCH_MILLIS);
        timedOut = (System.nanoTime() - heardAt) / 1_000_000 > millis;
      }
      // Cancelling frees the server, but may itself wait on a network that is down.
      start(() -> cancel(statement)).join(10 * WATCH_MILLIS);
      connection.abort(Runnable::run);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (SQLException | RuntimeException e) {
      LOG.debug("The driver could not cut {}", origin);
    }
  }

  private void cancel(Statement statement) {
    try {
      statement.cancel();
    } catch (SQLException | RuntimeException e) {
      LOG.debug("The driver could not cancel {}", origin);
    }
  }

  /** The driver's exception is not kept as the cause, since its text may hold the password. */
  private FreshetException failure(Throwable thrown) {
    if (caller.isInterrupted()) {
      return Failures.interrupted();
    }
    if (timedOut) {
      return ExtractErrors.failed(
          "%s was stopped after %s s of silence.".formatted(origin, millis / 1000.0),
          "If it needs longer, raise 'timeout'.",
          null);
    }
    String problem =
        origin
            + " failed: "
            + Secrets.of(origin)
                .hide(Objects.requireNonNullElse(thrown.getMessage(), thrown.toString()));
    return mayPass(thrown)
        ? ExtractErrors.failed(problem, "Check the database, then run again.", null)
        : ExtractErrors.invalid(problem, "Correct the query, the URL or the login.");
  }

  /** Only a lost connection, a lock, a conflict or a lack of resources is worth a retry. */
  private boolean mayPass(Throwable thrown) {
    if (!(thrown instanceof SQLException sql)) {
      return true;
    }
    String state = String.valueOf(sql.getSQLState());
    // PostgreSQL's driver reports a missing password as a refused connection.
    if (state.matches("(28|3D|42|22).*")
        || (state.equals("08004") && origin.url().startsWith("jdbc:postgresql:"))) {
      return false;
    }
    return state.matches("(08|40|53|55|57|58|70|HYT).*")
        || sql instanceof SQLTransientException
        || sql instanceof SQLRecoverableException
        || sql instanceof SQLNonTransientConnectionException
        || sql.getCause() instanceof IOException
        || String.valueOf(sql.getMessage())
            .matches("(?s)(\\[SQLITE_(BUSY|LOCKED)|(\\(conn=\\d+\\) )?Lock wait timeout).*");
  }

  private static Thread start(Runnable task) {
    Thread thread = new Thread(task, "freshet-jdbc");
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
