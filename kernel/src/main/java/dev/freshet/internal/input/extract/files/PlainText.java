package dev.freshet.internal.input.extract.files;

import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Reads the spellings that programs write and that lose nothing, such as {@code -12.5} and {@code
 * 2024-01-31T10:00:00Z}. A column with any other value stays text, for the rules of {@code
 * ScalarText}, which give the same values for these.
 */
final class PlainText {
  /** Not plain. It is also the bits of -0.0, which therefore is not. */
  static final long NONE = Long.MIN_VALUE;

  /** The types that text may be taken for, in the order of preference. */
  static final List<ColumnType> INFERRED =
      List.of(
          Primitive.BOOLEAN,
          Primitive.LONG,
          Primitive.DOUBLE,
          Primitive.DATE,
          Primitive.TIMESTAMP_NTZ,
          Primitive.TIMESTAMP);

  private static final int LONG_DIGITS = 18;

  /** So many digits come back from a double, and both they and a power of ten are exact in one. */
  private static final int DOUBLE_DIGITS = 15;

  private static final long[] TENS =
      LongStream.iterate(1, ten -> 10 * ten).limit(LONG_DIGITS + 1).toArray();
  private static final char[] TRUE = "true".toCharArray();
  private static final char[] FALSE = "false".toCharArray();

  private PlainText() {}

  static boolean reads(ColumnType type) {
    return INFERRED.contains(type)
        || type == Primitive.INTEGER
        || (type instanceof ColumnType.Decimal decimal && decimal.precision() <= LONG_DIGITS);
  }

  /** The value as Parquet stores it: a double's bits, a decimal's units, days or microseconds. */
  static long read(ColumnType type, char[] text, int from, int to) {
    if (type == Primitive.LONG || type == Primitive.INTEGER) {
      long value = whole(text, from, to);
      return type == Primitive.LONG || value == (int) value ? value : NONE;
    } else if (type == Primitive.BOOLEAN) {
      if (Arrays.equals(text, from, to, TRUE, 0, TRUE.length)) {
        return 1;
      }
      return Arrays.equals(text, from, to, FALSE, 0, FALSE.length) ? 0 : NONE;
    } else if (type == Primitive.DATE) {
      return to - from == 10 ? day(text, from) : NONE;
    } else if (type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMP_NTZ) {
      return micros(text, from, to, type == Primitive.TIMESTAMP);
    }
    return fraction(type, text, from, to);
  }

  private static long whole(char[] text, int from, int to) {
    int start = from < to && text[from] == '-' ? from + 1 : from;
    if (start == to || (text[start] == '0' && to - from > 1) || to - start > LONG_DIGITS + 1) {
      return NONE;
    }
    // Nineteen digits that overflow come out negative, as one that is no digit does.
    long value = digits(text, start, to);
    if (value < 0) {
      return NONE;
    }
    return start > from ? -value : value;
  }

  private static long fraction(ColumnType type, char[] text, int from, int to) {
    int start = from < to && text[from] == '-' ? from + 1 : from;
    int point = start;
    while (point < to && text[point] != '.') {
      point++;
    }
    int scale = Math.max(0, to - point - 1);
    int before = point - start;
    if (before == 0 || point == to - 1 || before + scale > LONG_DIGITS) {
      return NONE;
    }
    long head = whole(text, start, point);
    long tail = digits(text, point + 1, to);
    long units = head * TENS[scale] + tail;
    if (head < 0 || tail < 0 || (units == 0 && start > from)) {
      return NONE;
    }
    long sign = start > from ? -1 : 1;
    if (type instanceof ColumnType.Decimal decimal) {
      return scale <= decimal.scale() && head < TENS[decimal.precision() - decimal.scale()]
          ? sign * units * TENS[decimal.scale() - scale]
          : NONE;
    }
    return before + scale <= DOUBLE_DIGITS
        ? Double.doubleToRawLongBits((double) (sign * units) / (double) TENS[scale])
        : NONE;
  }

  private static long day(char[] text, int at) {
    int year = (int) digits(text, at, at + 4);
    int month = (int) digits(text, at + 5, at + 7);
    int day = (int) digits(text, at + 8, at + 10);
    boolean valid =
        text[at + 4] == '-'
            && text[at + 7] == '-'
            && year >= 1000
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= Month.of(month).length(Year.isLeap(year));
    return valid ? LocalDate.of(year, month, day).toEpochDay() : NONE;
  }

  private static long micros(char[] text, int from, int to, boolean zoned) {
    if (to - from < 19 || (text[from + 10] != 'T' && text[from + 10] != ' ')) {
      return NONE;
    }
    int end = to;
    long offset = 0;
    if (zoned) {
      end = from + 19;
      while (end < to && text[end] != 'Z' && text[end] != '+' && text[end] != '-') {
        end++;
      }
      offset = offsetMinutes(text, end, to);
    }
    long day = day(text, from);
    long minutes = minutes(text, from + 11);
    long seconds = text[from + 16] == ':' ? digits(text, from + 17, from + 19) : -1;
    if (day == NONE || offset == NONE || minutes < 0 || seconds < 0 || seconds > 59) {
      return NONE;
    }
    long micros = ((day * 1440 + minutes - offset) * 60 + seconds) * TENS[6];
    if (end == from + 19) {
      return micros;
    }
    int scale = end - from - 20;
    long part =
        text[from + 19] == '.' && scale >= 1 && scale <= 6 ? digits(text, from + 20, end) : -1;
    return part < 0 ? NONE : micros + part * TENS[6 - scale];
  }

  /** Of {@code Z}, {@code +02} or {@code -03:30}. */
  private static long offsetMinutes(char[] text, int from, int to) {
    if (from == to || text[from] == 'Z') {
      return to - from == 1 ? 0 : NONE;
    }
    long minutes =
        switch (to - from) {
          case 3 -> 60 * digits(text, from + 1, to);
          case 6 -> minutes(text, from + 1);
          default -> -1;
        };
    if (minutes < 0 || minutes > 14 * 60) {
      return NONE;
    }
    return text[from] == '-' ? -minutes : minutes;
  }

  /** Of {@code 23:59}. Negative if it is no time of day. */
  private static long minutes(char[] text, int at) {
    long hour = digits(text, at, at + 2);
    long minute = digits(text, at + 3, at + 5);
    return text[at + 2] == ':' && hour >= 0 && hour < 24 && minute >= 0 && minute < 60
        ? 60 * hour + minute
        : -1;
  }

  /** Negative if there is anything but digits. */
  private static long digits(char[] text, int from, int to) {
    long value = 0;
    for (int i = from; i < to; i++) {
      int digit = text[i] - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = 10 * value + digit;
    }
    return value;
  }
}
