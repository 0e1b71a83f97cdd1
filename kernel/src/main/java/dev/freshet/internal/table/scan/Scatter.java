package dev.freshet.internal.table.scan;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.FileStats;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Widening;
import dev.freshet.spi.ColumnType.Primitive;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Tells from the statistics whether the rows that share a value lie all over a table. */
public final class Scatter {
  /** A smaller table is scanned about as fast as a state is kept. */
  private static final long LEAST_ROWS = 1_000_000;

  private static final int LEAST_ROWS_PER_VALUE = 2;
  private static final double LEAST_OVERLAP = 0.5;
  private static final int SAMPLED_FILES = 8;

  /**
   * @param overlap the share of the column's range that a file covers, beyond what order explains
   */
  private record Spread(double rowsPerValue, double overlap) {}

  private Scatter() {}

  /**
   * Whether the column has whole numbers that repeat, and that rule out few files. The key index
   * does little for those, since their rows are in most row groups.
   */
  public static boolean isWide(FileSet table, String column) {
    Spread spread = spreadOf(table, column);
    return ScanSizes.rows(table) >= LEAST_ROWS
        && spread.rowsPerValue() >= LEAST_ROWS_PER_VALUE
        && spread.overlap() >= LEAST_OVERLAP;
  }

  /**
   * Whether the column has texts that rule out no file, by a few files from all over the table. To
   * fetch a change's values and to test each file by them is then lost work.
   */
  public static boolean isRandomText(FileSet table, String column) {
    SchemaField field = table.schema().find(column).orElse(null);
    if (field == null || field.type() != Primitive.STRING || table.files().isEmpty()) {
      return false;
    }
    NavigableSet<String> lows = new TreeSet<>();
    NavigableSet<String> highs = new TreeSet<>();
    for (long sample = 0; sample < SAMPLED_FILES; sample++) {
      int place = (int) (sample * (table.files().size() - 1) / (SAMPLED_FILES - 1));
      FileStats.Extent extent = table.files().get(place).stats().extent(field);
      if (!(extent.low() instanceof String low) || !(extent.high() instanceof String high)) {
        return false;
      }
      lows.add(low);
      highs.add(high);
    }
    double start = ValueSet.place(lows.last(), lows.first(), highs.last());
    return ValueSet.place(highs.first(), lows.first(), highs.last()) - start > LEAST_OVERLAP;
  }

  /** The fewest rows that a value has on average, by the range of a column of whole numbers. */
  static double rowsPerValue(FileSet table, String column) {
    return spreadOf(table, column).rowsPerValue();
  }

  private static Spread spreadOf(FileSet table, String column) {
    SchemaField field = table.schema().get(column);
    long rows = Math.max(1, ScanSizes.rows(table));
    double least = Double.POSITIVE_INFINITY;
    double most = Double.NEGATIVE_INFINITY;
    double meanSpan = 0;
    double shareIfInOrder = 0;
    for (DataFile file :
        Widening.isWholeNumber(field.type()) ? table.files() : List.<DataFile>of()) {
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
        ? new Spread(Math.max(1, rows / span), meanSpan / span - shareIfInOrder)
        : new Spread(1, 0);
  }
}
