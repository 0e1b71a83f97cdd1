package dev.freshet.internal.duck;

import java.util.LongSummaryStatistics;
import java.util.Optional;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;

/** Takes the least and the greatest of the numbers that a statement computes. */
public final class TappedSpan {
  private final long id;
  private final LongSummaryStatistics seen = new LongSummaryStatistics();

  TappedSpan(long id) {
    this.id = id;
  }

  /** SQL that notes a BIGINT and gives zero. It belongs in a select list. */
  public String noting(String number) {
    return Taps.call(Taps.NUMBERS, id, number);
  }

  /** Empty unless it has seen just so many numbers, and at least one. A null is no number. */
  synchronized Optional<LongSummaryStatistics> of(long rows) {
    return Optional.of(seen).filter(any -> rows > 0 && seen.getCount() == rows);
  }

  synchronized void add(DuckDBDataChunkReader chunk) {
    DuckDBReadableVector numbers = chunk.vector(1);
    for (long row = 0, count = chunk.rowCount(); row < count; row++) {
      if (!numbers.isNull(row)) {
        seen.accept(numbers.getLong(row));
      }
    }
  }
}
