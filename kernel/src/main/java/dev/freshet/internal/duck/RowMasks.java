package dev.freshet.internal.duck;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.roaringbitmap.RoaringBitmap;

/** Lets SQL test row positions against bitmaps, so that deletion vectors never become tables. */
final class RowMasks {
  private static final String FUNCTION = "_fr_masked";

  private final Map<Long, List<RoaringBitmap>> sets = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();

  void register(Connection connection) throws SQLException {
    try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
      builder
          .withName(FUNCTION)
          .withParameters(Long.class, Long.class)
          .withReturnType(Boolean.class)
          .withVectorizedFunction(this::test)
          .register(connection);
    }
  }

  /** The function leaves other rows NULL, since the driver takes a lock for each value set. */
  static String condition(long id, String position) {
    return "coalesce(" + FUNCTION + "(" + id + "::bigint, " + position + "), false)";
  }

  long add(List<RoaringBitmap> bitmaps) {
    long id = ids.incrementAndGet();
    sets.put(id, List.copyOf(bitmaps));
    return id;
  }

  void remove(long id) {
    sets.remove(id);
  }

  private void test(DuckDBDataChunkReader input, DuckDBWritableVector output) {
    long rows = input.rowCount();
    if (rows == 0) {
      return;
    }
    List<RoaringBitmap> bitmaps = Objects.requireNonNull(sets.get(input.vector(0).getLong(0)));
    DuckDBReadableVector positions = input.vector(1);
    // Positions mostly rise, so one search answers for all of them up to the next listed one.
    long searched = Long.MAX_VALUE;
    long next = 0;
    for (long row = 0; row < rows; row++) {
      long position = positions.getLong(row);
      if (position < searched || position > next || (position ^ searched) >>> 32 != 0) {
        long found = bitmaps.get((int) (position >>> 32)).nextValue((int) position);
        searched = position;
        next = found < 0 ? Long.MAX_VALUE : (position & ~0xffffffffL) | found;
      }
      if (position == next) {
        output.setBoolean(row, true);
      }
    }
  }
}
