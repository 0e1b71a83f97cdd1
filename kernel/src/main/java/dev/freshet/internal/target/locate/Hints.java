package dev.freshet.internal.target.locate;

import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.FileStats;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Says where to look first for rows that are being retracted. A random key rules out no file, but
 * the row's time or sequence number often does.
 */
public final class Hints {
  /** For a table whose units may have several rows, so that finding one never ends the search. */
  public static final Hints NONE = new Hints("", List.of());

  private static final long LEAST_ROWS = 100_000;
  private static final int LEAST_GAIN = 8;
  private static final int MOST_COLUMNS = 32;

  /** Bounds on one column. */
  record Hint(Column column, Bounds bounds) {}

  private final String retracted;
  private final List<Column> columns;

  /**
   * Hints for a table with at most one row for each unit.
   *
   * @param retracted a relation of rows as they should be stored
   */
  public Hints(String retracted, List<Column> columns) {
    this.retracted = retracted;
    this.columns =
        columns.stream()
            .filter(column -> number(column, "min") != null)
            .limit(MOST_COLUMNS)
            .toList();
  }

  /** Bounds that likely hold every unit and few other rows of the files, if there are any. */
  Optional<Hint> narrowest(Session session, FileSet files, long units) {
    double rows = files.files().stream().mapToLong(file -> file.stats().records().orElse(0)).sum();
    if (columns.isEmpty() || rows < LEAST_ROWS || units > rows / LEAST_GAIN) {
      return Optional.empty();
    }
    Row spans =
        session
            .rows(
                "select count(*), "
                    + Sql.each(
                        columns, column -> number(column, "min") + ", " + number(column, "max"))
                    + " from "
                    + retracted)
            .get(0);
    if (spans.number(0) < units) {
      // A new unit has to be sought everywhere.
      return Optional.empty();
    }
    Column best = null;
    double least = rows / LEAST_GAIN;
    for (int i = 0; i < columns.size(); i++) {
      if (spans.get(2 * i + 1) instanceof Long low && spans.get(2 * i + 2) instanceof Long high) {
        double within = rowsWithin(files, columns.get(i), low, high);
        if (within < least) {
          best = columns.get(i);
          least = within;
        }
      }
    }
    return Optional.ofNullable(best)
        .map(
            column ->
                new Hint(
                    column, Bounds.of(session, retracted, Bounds.Bound.equal(List.of(column)))));
  }

  /** An estimate that takes each file's values as evenly spread. */
  private static double rowsWithin(FileSet files, Column column, double low, double high) {
    double rows = 0;
    for (DataFile file : files.files()) {
      FileStats.Extent extent = file.stats().extent(files.schema().get(column.name()));
      double share = 1;
      if (extent.low() instanceof Long first && extent.high() instanceof Long last) {
        share =
            Math.max(0, Math.min(high, last) - Math.max(low, first) + 1)
                / (last.doubleValue() - first + 1);
      }
      rows += share * file.stats().records().orElse(0);
    }
    return rows;
  }

  /** The column's least or greatest value as statistics count it, if it has such a number. */
  private static @Nullable String number(Column column, String aggregate) {
    if (!(column.type() instanceof Primitive type)) {
      return null;
    }
    String value = aggregate + "(" + column.quoted() + ")";
    return switch (type) {
      case INTEGER, LONG -> value + "::bigint";
      case DATE -> "date_diff('day', date '1970-01-01', " + value + ")";
      case TIMESTAMP, TIMESTAMP_NTZ -> "epoch_us(" + value + ")";
      default -> null;
    };
  }
}
