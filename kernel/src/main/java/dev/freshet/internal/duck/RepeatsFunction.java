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

/** Lets SQL hand hashes to a {@link Repeats}. */
final class RepeatsFunction {
  static final String NAME = "_fr_noted";

  private final Map<Long, Repeats> open = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();

  void register(Connection connection) throws SQLException {
    try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
      builder
          .withName(NAME)
          .withParameters(Long.class, Long.class)
          .withReturnType(Long.class)
          .withVolatile()
          .withVectorizedFunction(this::note)
          .register(connection);
    }
  }

  /**
   * @param onEnd is given what to run once no statement uses it any more
   */
  Repeats start(Consumer<Runnable> onEnd) {
    long id = ids.incrementAndGet();
    Repeats repeats = new Repeats(id);
    open.put(id, repeats);
    onEnd.accept(() -> open.remove(id));
    return repeats;
  }

  private void note(DuckDBDataChunkReader input, DuckDBWritableVector output) {
    long rows = input.rowCount();
    if (rows > 0) {
      Objects.requireNonNull(open.get(input.vector(0).getLong(0))).add(input.vector(1), rows);
    }
    for (long row = 0; row < rows; row++) {
      output.setLong(row, 0);
    }
  }
}
