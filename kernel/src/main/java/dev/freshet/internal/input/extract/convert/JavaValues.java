package dev.freshet.internal.input.extract.convert;

import com.fasterxml.jackson.core.io.NumberOutput;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Java values as the appender takes them, or as text. The JVM's zone plays no part. */
final class JavaValues {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final long LAST_DAY = LocalDate.of(200_000, 1, 1).toEpochDay();
  private static final int MOST_DIGITS = 400;

  private JavaValues() {}

  static @Nullable Object present(@Nullable Object given) {
    return given instanceof Optional<?> optional ? optional.orElse(null) : given;
  }

  /** The value for the appender if it plainly is one of the type, or else null. */
  static @Nullable Object typed(Object given, ColumnType type) {
    Object value = modern(given, type);
    if (type instanceof ColumnType.Decimal decimal && value instanceof BigDecimal number) {
      boolean fits =
          number.scale() <= decimal.scale()
              && (long) number.precision() - number.scale()
                  <= decimal.precision() - decimal.scale();
      return fits ? number.setScale(decimal.scale()) : null;
    } else if (!(type instanceof Primitive primitive)) {
      return null;
    } else {
      return switch (primitive) {
        case STRING -> text(value, type);
        case BOOLEAN -> value instanceof Boolean ? value : null;
        case BINARY -> value instanceof byte[] ? value : null;
        case BYTE -> value instanceof Byte ? value : null;
        case SHORT -> value instanceof Short ? value : null;
        case INTEGER -> value instanceof Integer ? value : null;
        case LONG -> value instanceof Long ? value : null;
        case FLOAT -> value instanceof Float ? value : null;
        case DOUBLE -> value instanceof Double ? value : null;
        case DATE ->
            value instanceof LocalDate date && Math.abs(date.toEpochDay()) < LAST_DAY ? date : null;
        case TIMESTAMP_NTZ ->
            value instanceof LocalDateTime time ? micros(time.toInstant(ZoneOffset.UTC)) : null;
        case TIMESTAMP -> value instanceof Instant time ? micros(time) : null;
        case VARIANT -> null;
      };
    }
  }

  /**
   * The value with all its digits. Lists, maps and structs become JSON whose leaves are strings.
   *
   * @throws IllegalArgumentException if it has another shape than the type
   */
  static String text(Object given, ColumnType type) {
    Object value = modern(given, type);
    if (!ExactCast.isScalar(type)) {
      return json(value, type).toString();
    } else if (value instanceof String text) {
      return text;
    } else if (value instanceof byte[] bytes && type == Primitive.BINARY) {
      return HexFormat.of().withPrefix("\\x").formatHex(bytes);
    } else if (value instanceof BigDecimal number
        && Math.abs((long) number.scale()) < MOST_DIGITS) {
      return number.toPlainString();
    } else if (value instanceof Double number && type != Primitive.STRING) {
      // Before Java 19, Double.toString may give more digits than the number has.
      String digits = NumberOutput.toString(number, true);
      return Double.isFinite(number) && type != Primitive.DOUBLE && type != Primitive.FLOAT
          ? new BigDecimal(digits).toPlainString()
          : digits;
    }
    require(!value.getClass().isArray() && type != Primitive.BINARY);
    return value instanceof Enum<?> constant ? constant.name() : value.toString();
  }

  /** Undoes what only a value's own methods can, such as the JVM's zone in the old JDBC classes. */
  private static Object modern(Object value, ColumnType type) {
    if (value instanceof java.sql.Date date) {
      return date.toLocalDate();
    } else if (type == Primitive.TIMESTAMP && value instanceof java.util.Date date) {
      return date.toInstant();
    } else if (value instanceof java.sql.Timestamp time) {
      return time.toLocalDateTime();
    } else if (type == Primitive.TIMESTAMP && value instanceof OffsetDateTime time) {
      return time.toInstant();
    } else if (type == Primitive.TIMESTAMP && value instanceof ZonedDateTime time) {
      return time.toInstant();
    } else if (type == Primitive.DOUBLE && value instanceof Float number) {
      return number.doubleValue();
    } else if (type == Primitive.LONG && value instanceof Integer number) {
      return number.longValue();
    } else if (type == Primitive.BINARY && value instanceof String text) {
      return text.getBytes(StandardCharsets.UTF_8);
    }
    return value;
  }

  private static @Nullable Instant micros(Instant time) {
    return time.getNano() % 1000 == 0 && Math.abs(time.getEpochSecond() / 86_400) < LAST_DAY
        ? time
        : null;
  }

  private static JsonNode json(@Nullable Object given, ColumnType type) {
    Object value = present(given);
    if (value == null) {
      return NODES.nullNode();
    } else if (ExactCast.isScalar(type)) {
      return NODES.textNode(text(value, type));
    } else if (type instanceof ColumnType.ArrayOf array) {
      ArrayNode items = NODES.arrayNode();
      items(value).forEach(item -> items.add(json(item, array.element())));
      return items;
    }
    ObjectNode object = NODES.objectNode();
    if (type instanceof ColumnType.MapOf map) {
      require(value instanceof Map);
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        JsonNode key = json(entry.getKey(), map.key());
        require(
            key.isTextual()
                && object.replace(key.asText(), json(entry.getValue(), map.value())) == null);
      }
    } else if (type instanceof ColumnType.Struct struct) {
      List<Column> fields = struct.fields();
      List<?> parts =
          value instanceof Map<?, ?> named
              ? fields.stream().map(field -> named.get(field.name())).toList()
              : items(value);
      require(parts.size() == fields.size());
      for (int i = 0; i < parts.size(); i++) {
        object.set(fields.get(i).name(), json(parts.get(i), fields.get(i).type()));
      }
    }
    return object;
  }

  private static List<?> items(Object value) {
    if (value instanceof Record) {
      return RecordTypes.components(value.getClass()).apply(value);
    } else if (value instanceof Collection<?> items) {
      return new ArrayList<>(items);
    }
    return IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toList();
  }

  private static void require(boolean fits) {
    if (!fits) {
      throw new IllegalArgumentException();
    }
  }
}
