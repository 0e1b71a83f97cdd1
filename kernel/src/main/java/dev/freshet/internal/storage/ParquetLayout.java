package dev.freshet.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.freshet.internal.storage.ByteRanges.Range;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Util;

/** Where a Parquet file keeps each top-level column. */
final class ParquetLayout {
  /** Stands for a file whose footer makes no sense. It is fetched whole, for DuckDB to judge. */
  static final ParquetLayout UNKNOWN = new ParquetLayout(Map.of(), false);

  static final int TRAILER_BYTES = 8;
  private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);

  private final Map<String, ByteRanges> columns;
  private final boolean hasFieldIds;

  private ParquetLayout(Map<String, ByteRanges> columns, boolean hasFieldIds) {
    this.columns = columns;
    this.hasFieldIds = hasFieldIds;
  }

  /** The footer's length, which the file's last bytes give. Empty if they are not Parquet's. */
  static OptionalInt footerLength(byte[] trailer, long fileSize) {
    int length = ByteBuffer.wrap(trailer).order(ByteOrder.LITTLE_ENDIAN).getInt();
    boolean isParquet =
        Arrays.equals(trailer, Integer.BYTES, TRAILER_BYTES, MAGIC, 0, MAGIC.length);
    return isParquet && length > 0 && length <= fileSize - TRAILER_BYTES
        ? OptionalInt.of(length)
        : OptionalInt.empty();
  }

  static ParquetLayout parse(byte[] footer) {
    try {
      FileMetaData file = Util.readFileMetaData(new ByteArrayInputStream(footer));
      Map<String, List<Range>> chunks = new HashMap<>();
      for (RowGroup group : file.getRow_groups()) {
        for (ColumnChunk chunk : group.getColumns()) {
          ColumnMetaData column = chunk.getMeta_data();
          chunks
              .computeIfAbsent(folded(column.getPath_in_schema().get(0)), name -> new ArrayList<>())
              .addAll(rangesOf(column));
        }
      }
      return new ParquetLayout(
          chunks.entrySet().stream()
              .collect(toMap(Map.Entry::getKey, column -> ByteRanges.of(column.getValue()))),
          file.getSchema().stream().anyMatch(SchemaElement::isSetField_id));
    } catch (IOException | RuntimeException e) {
      return UNKNOWN;
    }
  }

  /**
   * The bytes that a reader of these columns will not touch. Naming what is not needed, and not
   * what is, keeps page indexes and whatever else a writer adds within the reader's reach.
   */
  ByteRanges unneededFor(Set<String> wanted) {
    Set<String> names = wanted.stream().map(ParquetLayout::folded).collect(toSet());
    // A column that is matched by its id may have any name in the file.
    if (columns.isEmpty() || (hasFieldIds && !columns.keySet().containsAll(names))) {
      return ByteRanges.NONE;
    }
    ByteRanges unneeded = ByteRanges.of(0, MAGIC.length);
    for (Map.Entry<String, ByteRanges> column : columns.entrySet()) {
      if (!names.contains(column.getKey())) {
        unneeded = unneeded.plus(column.getValue());
      }
    }
    return unneeded;
  }

  private static List<Range> rangesOf(ColumnMetaData column) {
    long dictionary = column.getDictionary_page_offset();
    long start =
        dictionary > 0
            ? Math.min(dictionary, column.getData_page_offset())
            : column.getData_page_offset();
    long filter = column.getBloom_filter_offset();
    return List.of(
        new Range(start, start + column.getTotal_compressed_size()),
        new Range(filter, filter + column.getBloom_filter_length()));
  }

  private static String folded(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
