package dev.freshet.internal.table;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What the log says of a file's values, widened wherever some writer is known to round.
 * Thread-safe.
 */
public final class FileStats {
  private static final long YEAR_1900_DAYS = LocalDate.of(1900, 1, 2).toEpochDay();
  private static final BigDecimal ROUNDING = new BigDecimal("1e-14");

  /**
   * Where a column's values lie, in the terms of {@link Values}.
   *
   * @param low inclusive, or null if unknown
   * @param high inclusive, or null if unknown
   */
  public record Extent(
      @Nullable Object low, @Nullable Object high, boolean mayHaveNulls, boolean mayHaveValues) {}

  /** Few columns are ever asked for, and a map for each of thousands of files is slow to reach. */
  private record Known(SchemaField column, Extent extent, @Nullable Known earlier) {}

  private final @Nullable String json;
  private final Map<String, String> partition;
  private volatile @Nullable Known extents;
  private volatile long records = Long.MIN_VALUE;

  FileStats(@Nullable String json, Map<String, String> partition) {
    this.json = json;
    this.partition = partition;
  }

  /** The rows in the file, masked ones included. */
  public OptionalLong records() {
    if (records == Long.MIN_VALUE) {
      records = tree().path("numRecords").asLong(-1);
    }
    return records < 0 ? OptionalLong.empty() : OptionalLong.of(records);
  }

  public Extent extent(SchemaField column) {
    for (Known known = extents; known != null; known = known.earlier()) {
      if (known.column().equals(column)) {
        return known.extent();
      }
    }
    Extent extent = column.isPartition() ? ofPartition(column) : ofStatistics(column);
    extents = new Known(column, extent, extents);
    return extent;
  }

  private JsonNode tree() {
    return json == null ? Json.object() : Json.parse(json).orElseGet(Json::object);
  }

  private Extent ofPartition(SchemaField column) {
    String text = column.valueIn(partition);
    Object value = text.isEmpty() ? null : Values.parse(column.type(), text);
    return new Extent(value, value, text.isEmpty(), !text.isEmpty());
  }

  private Extent ofStatistics(SchemaField column) {
    JsonNode tree = tree();
    JsonNode nulls = tree.path("nullCount").path(column.physicalName());
    long nullCount = nulls.isIntegralNumber() ? nulls.asLong() : -1;
    return new Extent(
        bound(column.type(), tree.path("minValues").path(column.physicalName()), -1),
        bound(column.type(), tree.path("maxValues").path(column.physicalName()), 1),
        // DuckDB also takes a variant that is JSON's null for null.
        nullCount != 0 || column.type() == Primitive.VARIANT,
        nullCount <= 0 || nullCount != tree.path("numRecords").asLong(-1));
  }

  private static @Nullable Object bound(ColumnType type, JsonNode stated, int outwards) {
    Object value =
        stated.isValueNode() && !stated.isNull() ? Values.parse(type, stated.asText()) : null;
    if (value instanceof String text) {
      return textBound(text, outwards);
    }
    if (value instanceof BigDecimal number) {
      // Some writers pass decimals through a double.
      return number.add(number.abs().multiply(ROUNDING).multiply(BigDecimal.valueOf(outwards)));
    }
    boolean isTimestamp = type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMP_NTZ;
    if (value instanceof Long time && (isTimestamp || type == Primitive.DATE)) {
      // Old times may be in the Julian calendar, and timestamps are cut to milliseconds.
      long modern = YEAR_1900_DAYS * (isTimestamp ? Values.MICROS_PER_DAY : 1);
      if (time < modern) {
        return outwards < 0 ? null : modern;
      }
      return isTimestamp ? time + 1000L * outwards : time;
    }
    return value;
  }

  /**
   * A maximum may be just a prefix, and writers differ on tie-breakers and on the order of rare
   * characters.
   */
  private static @Nullable String textBound(String text, int outwards) {
    int end = 0;
    while (end < text.length()
        && text.charAt(end) < Character.MIN_SURROGATE
        && text.charAt(end) != 0x7f) {
      end++;
    }
    if (outwards < 0) {
      return text.substring(0, end);
    }
    return end == 0 ? null : text.substring(0, end - 1) + (char) (text.charAt(end - 1) + 1);
  }
}
