package dev.freshet.internal.sql;

import dev.freshet.internal.sql.Term.Call;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** A date or time cut down to a unit, however the SQL spells that. */
public record Truncation(Unit unit, Term time) {
  /** The names of {@code date_trunc}. */
  public static final List<String> FUNCTIONS = List.of("date_trunc", "datetrunc");

  /** What {@code date_trunc} can cut to. */
  public enum Unit {
    SECOND(Duration.ofSeconds(1)),
    MINUTE(Duration.ofMinutes(1)),
    HOUR(Duration.ofHours(1)),
    DAY(Duration.ofDays(1)),
    WEEK(Duration.ofDays(7)),
    MONTH(Duration.ofDays(31)),
    QUARTER(Duration.ofDays(92)),
    YEAR(Duration.ofDays(366));

    private final long micros;

    Unit(Duration longest) {
      this.micros = longest.toNanos() / 1000;
    }

    /** By its name in SQL. */
    public static Optional<Unit> named(String text) {
      String name = text.toUpperCase(Locale.ROOT);
      return Stream.of(values())
          .filter(unit -> name.equals(unit.name()) || name.equals(unit + "S"))
          .findFirst();
    }

    /** The length of its longest period. */
    public long micros() {
      return micros;
    }

    /** Whether each period of this unit lies within one period of the other. */
    boolean fitsIn(Unit other) {
      return this == other || (this != WEEK && compareTo(other) < 0);
    }
  }

  /** Reads {@code date_trunc}, a cast to a date, and any nesting of them that cuts only once. */
  public static Optional<Truncation> of(Term term) {
    if (!(term instanceof Call call)) {
      return Optional.empty();
    }
    if ((call.castType().equals("DATE") || call.is("date", 1)) && isTime(call.inputs().get(0))) {
      return Optional.of(cut(Unit.DAY, call.inputs().get(0)));
    }
    if (FUNCTIONS.stream().anyMatch(name -> call.is(name, 2))) {
      return Terms.literal(call.inputs().get(0))
          .flatMap(Unit::named)
          .map(unit -> cut(unit, call.inputs().get(1)));
    }
    return Optional.empty();
  }

  private static Truncation cut(Unit unit, Term time) {
    return of(time)
        .map(
            inner ->
                inner.unit.fitsIn(unit)
                    ? new Truncation(unit, inner.time)
                    : unit.fitsIn(inner.unit) ? inner : null)
        .orElse(new Truncation(unit, time));
  }

  /**
   * SQL for {@code date_trunc} of a time with a zone. DuckDB's own goes through a calendar, which
   * takes many times as long and changes nothing in UTC.
   */
  public static String inUtc(String unit, String time) {
    // Infinity has no epoch.
    return "coalesce(make_timestamptz(epoch_us(date_trunc(%s, make_timestamp(epoch_us(%s))))), %<s)"
        .formatted(unit, time);
  }

  /** Whether the term is surely a date or a timestamp, and not text that holds one. */
  public static boolean isTime(Term term) {
    if (term instanceof Term.Leaf leaf) {
      return isTimeType(leaf.field().type());
    }
    return term instanceof Call call
        && (isTimeType(call.castType())
            || call.is("to_timestamp", 1)
            || call.is("timezone", 2)
            || of(call).isPresent());
  }

  /** Whether the type is a date or a timestamp of microseconds. */
  public static boolean isTimeType(String type) {
    return type.matches("DATE|DATETIME|TIMESTAMP(TZ| WITH TIME ZONE)?");
  }
}
