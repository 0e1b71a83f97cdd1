package dev.freshet.internal.duck;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBScalarFunctionBuilder;

/**
 * Lets a statement hand values to Java on its way, which spares another. Each function takes the
 * number of its listener first.
 */
final class Taps {
  static final String NUMBERS = "_fr_noted";
  static final String ROWS = "_fr_tapped";

  private final Map<Long, Consumer<DuckDBDataChunkReader>> open = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();

  void register(Connection connection) throws SQLException {
    register(connection, NUMBERS, Long.class, Long.class);
    register(connection, ROWS, Long.class, Long.class, Long.class, String.class, String.class);
  }

  /**
   * SQL that calls one of the functions and gives a BIGINT. To add a zero to that would take a
   * small run longer, since DuckDB weighs all its additions.
   */
  static String call(String function, long id, String arguments, String result) {
    return "coalesce(" + function + "(" + id + ", " + arguments + "), " + result + ")";
  }

  long newId() {
    return ids.incrementAndGet();
  }

  /** Gives what to run once no statement uses the listener any more. */
  Runnable listen(long id, Consumer<DuckDBDataChunkReader> listener) {
    open.put(id, listener);
    return () -> open.remove(id);
  }

  private void register(Connection connection, String name, Class<?>... parameters)
      throws SQLException {
    try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
      builder
          .withName(name)
          .withParameters(parameters)
          .withReturnType(Long.class)
          .withVolatile()
          .withVectorizedFunction((input, output) -> hand(input))
          .register(connection);
    }
  }

  /** The output stays NULL, since the driver takes a lock for each value that is set. */
  private void hand(DuckDBDataChunkReader input) {
    if (input.rowCount() > 0) {
      Objects.requireNonNull(open.get(input.vector(0).getLong(0))).accept(input);
    }
  }
}
