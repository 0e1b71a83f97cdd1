package dev.freshet.internal.duck;

import java.util.HashSet;
import java.util.Set;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;

/** Stops a statement once it has met about so many distinct values. It sees a sample of them. */
public final class DistinctLimit {
  private static final int ONE_IN = 64;

  private final long id;
  private final int most;
  private final Set<Long> sampled = new HashSet<>();

  DistinctLimit(long id, int most) {
    this.id = id;
    this.most = most;
  }

  /** A condition on a value of {@code hash()}, which holds or else fails the statement. */
  public String holds(String hash) {
    return "case when %s %% %s = 0 then %s = 0 else true end"
        .formatted(hash, ONE_IN, Taps.call(Taps.NUMBERS, id, Repeats.asFound(hash), "0"));
  }

  public synchronized boolean isPassed() {
    return sampled.size() * ONE_IN > most;
  }

  synchronized void add(DuckDBDataChunkReader chunk) {
    DuckDBReadableVector hashes = chunk.vector(1);
    for (long row = 0, count = chunk.rowCount(); row < count; row++) {
      sampled.add(hashes.getLong(row));
    }
    if (isPassed()) {
      throw new IllegalStateException("over " + most + " distinct values");
    }
  }
}
