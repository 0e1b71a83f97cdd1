package dev.freshet.cli;

import static java.util.Objects.requireNonNull;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options. */
final class Arguments {
  private static final Pattern DURATION =
      Pattern.compile("([0-9]{1,9}(?:\\.[0-9]{1,9})?) ?(ms|s|m|h|d|w)");
  private static final Map<String, Long> MILLIS =
      Map.of(
          "ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L, "w", 604_800_000L);

  private Arguments() {}

  static Duration duration(String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches()) {
      throw new TypeConversionException(
          "'" + text + "' is not a number with one of ms, s, m, h, d and w, as in 5s");
    }
    return Duration.ofMillis(
        Math.round(
            Double.parseDouble(parts.group(1)) * requireNonNull(MILLIS.get(parts.group(2)))));
  }

  /** A time without an offset is in UTC. */
  static Instant time(String text) {
    String iso = text.length() == "2024-12-29".length() ? text + "T00:00" : text.replace(' ', 'T');
    try {
      DateTimeFormatter format =
          new DateTimeFormatterBuilder()
              .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
              .appendPattern("[XXX][X]")
              .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
              .toFormatter(Locale.ROOT)
              .withResolverStyle(ResolverStyle.STRICT);
      return OffsetDateTime.parse(iso, format).toInstant();
    } catch (DateTimeException e) {
      throw new TypeConversionException(
          "'" + text + "' is not a time such as 2024-12-29 or 2024-12-29T06:00:00Z");
    }
  }

  static FreshetException misuse(String problem, String remedy) {
    return new FreshetException(ErrorCode.INVALID_ARGUMENT, problem, remedy);
  }
}
