package dev.freshet.internal.target.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.StatsColumn;
import dev.freshet.internal.table.Values;
import dev.freshet.internal.table.Widening;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns what DuckDB reports of a new file into Delta statistics. A bound that any reader might
 * misjudge is left out.
 */
final class Statistics {
  private static final int TEXT_LENGTH = 32;
  private static final int DIGITS_OF_A_DOUBLE = 15;
  private static final String HIGHEST = Character.toString(Character.MAX_CODE_POINT);
  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);
  private static final long FIRST_DAY = LocalDate.of(1900, 1, 2).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 30).toEpochDay();

  private Statistics() {}

  static String json(long rows, List<StatsColumn> indexed, Map<?, ?> reported) {
    ObjectNode stats = Json.object().put("numRecords", rows);
    Stream.of("minValues", "maxValues", "nullCount").forEach(stats::putObject);
    indexed.forEach(column -> describe(stats, List.of(), column, reported));
    return stats.put("tightBounds", true).toString();
  }

  private static void describe(
      ObjectNode stats, List<String> parents, StatsColumn column, Map<?, ?> reported) {
    SchemaField field = column.field();
    List<String> path = Stream.concat(parents.stream(), Stream.of(field.physicalName())).toList();
    column.members().forEach(member -> describe(stats, path, member, reported));
    String key = String.join(".", path.stream().map(Sql::name).toList());
    // DuckDB writes a variant in a struct as a struct, and counts no null of its parents for it.
    boolean isInnerVariant = field.type() == Primitive.VARIANT && !parents.isEmpty();
    if (!field.members().isEmpty()
        || isInnerVariant
        || !(reported.get(key) instanceof Map<?, ?> found)) {
      return;
    }
    if (found.get("null_count") instanceof String count) {
      below(stats, "nullCount", parents).put(field.physicalName(), Long.parseLong(count));
    }
    // DuckDB's maximum ignores NaN, which Spark takes for the greatest value.
    if (found.get("min") instanceof String min
        && found.get("max") instanceof String max
        && !"true".equals(found.get("has_nan"))) {
      JsonNode low = bound(field.type(), min, false);
      JsonNode high = bound(field.type(), max, true);
      if (low != null && high != null) {
        below(stats, "minValues", parents).set(field.physicalName(), low);
        below(stats, "maxValues", parents).set(field.physicalName(), high);
      }
    }
  }

  private static ObjectNode below(ObjectNode stats, String part, List<String> parents) {
    ObjectNode level = stats.withObjectProperty(part);
    for (String parent : parents) {
      level = level.withObjectProperty(parent);
    }
    return level;
  }

  private static @Nullable JsonNode bound(ColumnType type, String text, boolean upper) {
    if (type == Primitive.FLOAT || type == Primitive.DOUBLE) {
      if (text.contains("n")) {
        return null;
      }
      double value =
          type == Primitive.FLOAT ? (double) Float.parseFloat(text) : Double.parseDouble(text);
      return DoubleNode.valueOf(value != 0 ? value : upper ? 0.0 : -0.0);
    }
    Object value = type == Primitive.BOOLEAN ? null : Values.parse(type, text);
    if (value instanceof String string) {
      return text(string, upper);
    }
    if (value instanceof BigDecimal number) {
      return number.precision() > DIGITS_OF_A_DOUBLE ? null : DecimalNode.valueOf(number);
    }
    if (!(value instanceof Long number)) {
      return null;
    }
    if (Widening.isWholeNumber(type)) {
      return LongNode.valueOf(number);
    }
    long day = type == Primitive.DATE ? number : Math.floorDiv(number, Values.MICROS_PER_DAY);
    if (day < FIRST_DAY || day > LAST_DAY) {
      return null;
    }
    if (type == Primitive.DATE) {
      return TextNode.valueOf(LocalDate.ofEpochDay(day).toString());
    }
    Instant rounded = Instant.ofEpochMilli(Math.floorDiv(number + (upper ? 999 : 0), 1000));
    return TextNode.valueOf(
        MILLIS.format(rounded.atOffset(ZoneOffset.UTC)) + (type == Primitive.TIMESTAMP ? "Z" : ""));
  }

  private static @Nullable JsonNode text(String text, boolean upper) {
    if (text.indexOf('\uFFFD') >= 0) {
      return null;
    }
    if (text.codePointCount(0, text.length()) <= TEXT_LENGTH) {
      return TextNode.valueOf(text);
    }
    int cut = text.offsetByCodePoints(0, TEXT_LENGTH);
    if (upper && text.startsWith(HIGHEST, cut)) {
      return null;
    }
    return TextNode.valueOf(text.substring(0, cut) + (upper ? HIGHEST : ""));
  }
}
