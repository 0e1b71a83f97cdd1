package dev.freshet.internal.table;

import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Column values in a form that orders: a {@code Long} for whole numbers, days and microseconds, a
 * {@code BigDecimal} or a {@code String}. Other types never rule a file out.
 */
public final class Values {
  public static final long MICROS_PER_DAY = 86_400_000_000L;

  private static final Pattern WALL_CLOCK =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d([ T]\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?)?");

  private static final Pattern OFFSET_IN_HOURS = Pattern.compile(":\\d\\d(?:\\.\\d+)?[+-]\\d\\d$");

  private Values() {}

  public static boolean isOrdered(ColumnType type) {
    return isCounted(type) || type == Primitive.STRING || type instanceof ColumnType.Decimal;
  }

  /** Whether the type's values are {@code Long}s. */
  public static boolean isCounted(ColumnType type) {
    return type instanceof Primitive primitive
        && switch (primitive) {
          case BOOLEAN, BYTE, SHORT, INTEGER, LONG, DATE, TIMESTAMP, TIMESTAMP_NTZ -> true;
          case FLOAT, DOUBLE, STRING, BINARY, VARIANT -> false;
        };
  }

  /**
   * Reads a partition value or a statistic. Null if the type has no order or the text is not
   * understood.
   */
  public static @Nullable Object parse(ColumnType type, String text) {
    try {
      if (type instanceof ColumnType.Decimal) {
        return new BigDecimal(text);
      }
      if (!(type instanceof Primitive primitive)) {
        return null;
      }
      return switch (primitive) {
        case BOOLEAN -> Map.of("true", 1L, "false", 0L).get(text.toLowerCase(Locale.ROOT));
        case BYTE, SHORT, INTEGER, LONG -> Long.valueOf(text);
        case STRING -> text;
        case DATE -> LocalDate.parse(text).toEpochDay();
        case TIMESTAMP, TIMESTAMP_NTZ -> micros(text);
        case FLOAT, DOUBLE, BINARY, VARIANT -> null;
      };
    } catch (NumberFormatException | DateTimeException | ArithmeticException e) {
      return null;
    }
  }

  /** Orders two values of one type. Text orders by code point, as in Parquet and DuckDB. */
  public static int compare(Object left, Object right) {
    if (left instanceof Long number) {
      return number.compareTo((Long) right);
    }
    if (left instanceof BigDecimal number) {
      return number.compareTo((BigDecimal) right);
    }
    String a = (String) left;
    String b = (String) right;
    for (int i = 0, shared = Math.min(a.length(), b.length()); i < shared; i++) {
      if (a.charAt(i) != b.charAt(i)) {
        return Integer.compare(a.codePointAt(i), b.codePointAt(i));
      }
    }
    return a.length() - b.length();
  }

  static boolean lacksZone(String timestamp) {
    return WALL_CLOCK.matcher(timestamp).matches();
  }

  /** A timestamp that names no zone, respelled. As in Spark, a repeated hour is the first one. */
  static String inUtc(String timestamp, ZoneId zone) {
    if (lacksZone(timestamp)
        && parse(Primitive.TIMESTAMP_NTZ, timestamp) instanceof Long wallClock) {
      return LocalDateTime.ofInstant(instant(wallClock), ZoneOffset.UTC)
          .atZone(zone)
          .toInstant()
          .toString();
    }
    return timestamp;
  }

  public static Instant instant(long micros) {
    return Instant.ofEpochSecond(
        Math.floorDiv(micros, 1_000_000L), 1000 * Math.floorMod(micros, 1_000_000L));
  }

  public static long micros(Instant time) {
    return Math.addExact(
        Math.multiplyExact(time.getEpochSecond(), 1_000_000L), time.getNano() / 1000);
  }

  private static long micros(String text) {
    if (text.indexOf(':') < 0) {
      return Math.multiplyExact(LocalDate.parse(text).toEpochDay(), MICROS_PER_DAY);
    }
    String iso = OFFSET_IN_HOURS.matcher(text.replace(' ', 'T')).replaceFirst("$0:00");
    TemporalAccessor time = DateTimeFormatter.ISO_DATE_TIME.parse(iso);
    ZoneOffset offset =
        time.isSupported(ChronoField.OFFSET_SECONDS) ? ZoneOffset.from(time) : ZoneOffset.UTC;
    return micros(LocalDateTime.from(time).toInstant(offset));
  }
}
