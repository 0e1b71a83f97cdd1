package dev.freshet.cli.print;

import static java.util.stream.Collectors.joining;

import dev.freshet.Interval;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Figures as people read them, whatever the locale. */
public final class Words {
  private static final List<String> SIZES = List.of("kB", "MB", "GB", "TB", "PB");

  private Words() {}

  public static String number(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  /** As in "1 row" and "1,200 rows". */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  public static String bytes(long bytes) {
    if (bytes < 1000) {
      return bytes + " B";
    }
    double size = bytes / 1000.0;
    int unit = 0;
    for (; size >= 999.95 && unit < SIZES.size() - 1; unit++) {
      size /= 1000;
    }
    return String.format(Locale.ROOT, "%.1f %s", size, SIZES.get(unit));
  }

  public static String duration(Duration time) {
    if (time.toSeconds() < 1) {
      return time.toMillis() + " ms";
    }
    if (time.toMinutes() < 1) {
      return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
    }
    if (time.toHours() < 1) {
      return time.toMinutes() + " min " + time.toSecondsPart() + " s";
    }
    return time.toDays() < 1
        ? time.toHours() + " h " + time.toMinutesPart() + " min"
        : time.toDays() + " d " + time.toHoursPart() + " h";
  }

  /** The zone in which a pipeline's times are shown. */
  public static ZoneId zone(Pipeline pipeline) {
    return pipeline.intervals().map(Intervals::zone).orElse(ZoneOffset.UTC);
  }

  /** The date alone at midnight; otherwise with the offset, so that it can be passed back. */
  public static String time(Instant time, ZoneId zone) {
    ZonedDateTime local = time.atZone(zone);
    return local.toLocalDate().atStartOfDay(zone).isEqual(local)
        ? local.toLocalDate().toString()
        : DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(local);
  }

  public static String interval(Interval interval, ZoneId zone) {
    String range = time(interval.from(), zone) + ".." + time(interval.until(), zone);
    return interval.scope().isEmpty() ? range : range + " " + scope(interval.scope());
  }

  public static String scope(Map<String, String> scope) {
    return scope.entrySet().stream()
        .map(entry -> entry.getKey() + "=" + entry.getValue())
        .collect(joining(" "));
  }

  public static String name(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** One word of a shell command. */
  public static String shell(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
