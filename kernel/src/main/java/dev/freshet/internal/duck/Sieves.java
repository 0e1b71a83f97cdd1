package dev.freshet.internal.duck;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBReadableVector;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;

/**
 * Lets SQL drop most rows that a join would not match, before the join. A large hash table misses
 * the processor's cache on every probe, while a sieve of two bits for each value mostly stays in
 * it.
 */
final class Sieves {
  static final String FUNCTION = "_fr_may_match";

  private static final int MOST_WORDS = 1 << 22;

  private final Map<Long, long[]> sieves = new ConcurrentHashMap<>();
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

  /** A sieve of about so many hashes, which the source gives one by one. */
  long add(long count, Consumer<LongConsumer> source) {
    long[] words = new long[(int) Math.min(MOST_WORDS, Long.highestOneBit(count / 2 + 1))];
    source.accept(hash -> words[(int) hash & (words.length - 1)] |= bits(hash));
    long id = ids.incrementAndGet();
    sieves.put(id, words);
    return id;
  }

  void remove(long id) {
    sieves.remove(id);
  }

  private void test(DuckDBDataChunkReader input, DuckDBWritableVector output) {
    long rows = input.rowCount();
    if (rows == 0) {
      return;
    }
    long[] words = requireNonNull(sieves.get(input.vector(0).getLong(0)));
    DuckDBReadableVector hashes = input.vector(1);
    for (long row = 0; row < rows; row++) {
      long hash = hashes.getLong(row);
      output.setBoolean(row, (words[(int) hash & (words.length - 1)] & bits(hash)) == bits(hash));
    }
  }

  private static long bits(long hash) {
    return (1L << (hash >>> 32)) | (1L << (hash >>> 40));
  }
}
