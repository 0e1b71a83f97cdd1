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
import org.duckdb.DuckDBWritableVector;

/**
 * Lets a statement hand values to Java on its way, which spares another. Each function takes the
 * number of its listener first, and gives zero.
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
          .withVectorizedFunction(this::hand)
          .register(connection);
    }
  }

  private void hand(DuckDBDataChunkReader input, DuckDBWritableVector output) {
    long rows = input.rowCount();
    if (rows > 0) {
      Objects.requireNonNull(open.get(input.vector(0).getLong(0))).accept(input);
    }
    for (long row = 0; row < rows; row++) {
      output.setLong(row, 0);
    }
  }
}
