package dev.freshet.internal.table.scan;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.FileStats;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Widening;

/** Tells from the statistics whether the rows that share a value lie all over a table. */
public final class Scatter {
  /** A smaller table is scanned about as fast as a state is kept. */
  private static final long LEAST_ROWS = 1_000_000;

  private static final int LEAST_ROWS_PER_VALUE = 2;
  private static final double LEAST_OVERLAP = 0.5;

  private Scatter() {}

  /**
   * Whether the column has whole numbers that repeat, and that rule out few files. The key index
   * does little for those, since their rows are in most row groups.
   */
  public static boolean isWide(FileSet table, String column) {
    SchemaField field = table.schema().get(column);
    long rows = ScanSizes.rows(table);
    if (rows < LEAST_ROWS || !Widening.isWholeNumber(field.type())) {
      return false;
    }
    double least = Double.POSITIVE_INFINITY;
    double most = Double.NEGATIVE_INFINITY;
    double meanSpan = 0;
    double shareIfInOrder = 0;
    for (DataFile file : table.files()) {
      FileStats.Extent extent = file.stats().extent(field);
      if (extent.low() instanceof Long low && extent.high() instanceof Long high) {
        double weight = (double) ScanSizes.rows(file) / rows;
        least = Math.min(least, low.doubleValue());
        most = Math.max(most, high.doubleValue());
        meanSpan += weight * (high.doubleValue() - low.doubleValue());
        shareIfInOrder += weight * weight;
      }
    }
    double span = most - least;
    return span > 0
        && LEAST_ROWS_PER_VALUE * span <= rows
        && meanSpan / span - shareIfInOrder >= LEAST_OVERLAP;
  }
}
