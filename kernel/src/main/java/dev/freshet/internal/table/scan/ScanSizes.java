package dev.freshet.internal.table.scan;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Estimates what a scan reads, from the sizes and statistics in the log. */
public final class ScanSizes {
  /** DuckDB's, and near enough to what other writers make of narrow rows. */
  static final int ROWS_PER_GROUP = 122_880;

  private static final int BYTES_PER_UNCOUNTED_ROW = 50;
  private static final int PARTS_OF_A_RANGE = 1024;

  /** Text and nested values take about so many times the room of a number. */
  private static final int WIDE = 2;

  private ScanSizes() {}

  /** The bytes of some columns of the pieces' rows. */
  public static long of(Schema schema, List<Column> columns, List<Piece> pieces) {
    double bytes = 0;
    for (Piece piece : pieces) {
      double share =
          piece.keepsRows() ? piece.rows().getLongCardinality() / (double) rows(piece.file()) : 1;
      bytes += share * piece.file().size();
    }
    return (long) (bytes * share(schema, columns));
  }

  /** The bytes of some columns in the files and row groups that the bounds leave. */
  static long within(FileSet table, List<Column> columns, List<Bounds> anyOf) {
    double bytes = 0;
    for (Bounds bounds : anyOf) {
      for (DataFile file : Bounds.prune(table, List.of(bounds)).files()) {
        int groups = (int) (1 + (rows(file) - 1) / ROWS_PER_GROUP);
        bytes += file.size() * (groups == 1 ? 1 : bounds.shareOf(table.schema(), file, groups));
      }
    }
    return (long) (Math.min(bytes, (double) table.bytes()) * share(table.schema(), columns));
  }

  /** The rows that the bounds leave, if each file's values are evenly spread. */
  static long rowsWithin(FileSet table, List<Bounds> anyOf) {
    double rows = 0;
    for (Bounds bounds : anyOf) {
      for (DataFile file : Bounds.prune(table, List.of(bounds)).files()) {
        rows += rows(file) * bounds.shareOf(table.schema(), file, PARTS_OF_A_RANGE);
      }
    }
    return (long) rows;
  }

  /** The bytes of some columns in the row groups that have these rows. */
  static long ofGroups(Schema schema, List<Column> columns, DataFile file, RoaringBitmap rows) {
    long groups = rows.stream().map(row -> row / ROWS_PER_GROUP).distinct().count();
    double share = Math.min(1, (double) groups * ROWS_PER_GROUP / rows(file));
    return (long) (share * file.size() * share(schema, columns));
  }

  static boolean hasGroups(DataFile file) {
    return rows(file) > ROWS_PER_GROUP;
  }

  static long rows(FileSet table) {
    return table.liveRows().orElse(table.bytes() / BYTES_PER_UNCOUNTED_ROW);
  }

  static long rows(DataFile file) {
    return Math.max(1, file.stats().records().orElse(file.size() / BYTES_PER_UNCOUNTED_ROW));
  }

  private static double share(Schema schema, List<Column> columns) {
    double read = 0;
    double all = 0;
    for (SchemaField field : schema.fields()) {
      boolean isWide =
          !field.members().isEmpty()
              || field.type() == ColumnType.Primitive.STRING
              || field.type() == ColumnType.Primitive.VARIANT
              || field.type() == ColumnType.Primitive.BINARY;
      int width = isWide ? WIDE : 1;
      if (!field.isPartition()) {
        all += width;
        read += columns.contains(field.column()) ? width : 0;
      }
    }
    return all == 0 ? 0 : read / all;
  }
}
