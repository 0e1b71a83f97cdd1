package dev.freshet.internal.duck;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;

/** Takes the least and the greatest of the numbers that a statement computes, and a sample. */
public final class TappedSpan {
  private static final int SAMPLE_STRIDE = 32;
  private static final int PARTS = 32;

  private final long id;
  private final List<Long> samples = new ArrayList<>();
  private final LongSummaryStatistics seen = new LongSummaryStatistics();

  TappedSpan(long id) {
    this.id = id;
  }

  /** SQL that notes a BIGINT and gives another. It belongs in a select list. */
  public String noting(String number, String result) {
    return Taps.call(Taps.NUMBERS, id, number, result);
  }

  /** Whether it has seen just so many numbers, and at least one. A null is no number. */
  synchronized boolean hasSeen(long rows) {
    return rows > 0 && seen.getCount() == rows;
  }

  synchronized LongSummaryStatistics ends() {
    return seen;
  }

  /** Whether a sample of the numbers has one in nearly every part of the span. */
  synchronized boolean isFilled() {
    double width = ((double) seen.getMax() - seen.getMin()) / PARTS + 1;
    BitSet met = new BitSet();
    for (long sample : samples) {
      met.set((int) (((double) sample - seen.getMin()) / width));
    }
    return met.cardinality() >= PARTS * 7 / 8;
  }

  synchronized void add(DuckDBDataChunkReader chunk) {
    DuckDBReadableVector numbers = chunk.vector(1);
    for (long row = 0, count = chunk.rowCount(); row < count; row++) {
      if (!numbers.isNull(row)) {
        long number = numbers.getLong(row);
        if (seen.getCount() % SAMPLE_STRIDE == 0) {
          samples.add(number);
        }
        seen.accept(number);
      }
    }
  }
}
