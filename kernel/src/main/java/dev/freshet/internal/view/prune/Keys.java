package dev.freshet.internal.view.prune;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Asks for the rows that lie within all the ranges, for any one row of a relation of values.
 *
 * @param values has only columns that are named by {@link #value}
 * @param nullsIdle those of its columns in which a null, if there is one, asks for no row
 * @param areFew whether the values are known to be few, although they are no table
 */
public record Keys(String values, List<KeyRange> ranges, Set<String> nullsIdle, boolean areFew) {
  private static final int LEAST_GAP = 8;
  private static final int MOST_RANGES_TESTED = 64;
  private static final int MOST_RANGES_BESIDE_EQUALITIES = 10_000;

  public Keys(String values, List<KeyRange> ranges) {
    this(values, ranges, Set.of(), false);
  }

  /** For what {@link #valuesOf} gave. */
  static Keys of(Session session, String values, List<KeyRange> ranges, Set<String> nullsIdle) {
    return new Keys(values, ranges, nullsIdle, !session.isMaterialized(values));
  }

  /** The name of a column of the values. */
  static String value(int index) {
    return "_fr_v" + index;
  }

  /** The rows that agree with any of these rows in the columns. A null equals a null. */
  public static Keys sameAs(Session session, String rows, List<Field> columns) {
    List<KeyRange> ranges = new ArrayList<>();
    for (Field column : columns) {
      ranges.add(new KeyRange(Operand.column(column), value(ranges.size()), value(ranges.size())));
    }
    List<String> values = ranges.stream().map(range -> range.of().sql()).toList();
    return of(session, valuesOf(session, rows, values, List.of()), ranges, Set.of());
  }

  /** A relation of expressions over those rows that meet the conditions. */
  static String valuesOf(
      Session session, String rows, List<String> expressions, List<String> conditions) {
    return valuesOf(session, rows, expressions, conditions, List.of());
  }

  /**
   * @param required the places of the expressions whose nulls match nothing, and may be left out
   */
  static String valuesOf(
      Session session,
      String rows,
      List<String> expressions,
      List<String> conditions,
      List<Integer> required) {
    List<String> columns = new ArrayList<>();
    expressions.forEach(sql -> columns.add(sql + " as " + value(columns.size())));
    String from = String.join(", ", columns) + " from " + rows + " " + Operand.ROW;
    if (Bounds.areFew(session, rows)) {
      return "(select " + from + where(conditions) + ")";
    }
    // The offset keeps the test above, where it does not compute each row's values a second time.
    return session.materialize(
        Sql.of("from (select distinct {from}{conditions} offset 0){present}")
            .with("from", from)
            .with("conditions", where(conditions))
            .with(
                "present", where(required.stream().map(at -> value(at) + " is not null").toList()))
            .build());
  }

  private static String where(List<String> conditions) {
    return conditions.isEmpty() ? "" : " where " + String.join(" and ", conditions);
  }

  /** The same values, with the ranges that the function can carry over. Empty if there are none. */
  Optional<Keys> map(Function<KeyRange, Optional<KeyRange>> carry) {
    List<KeyRange> carried = ranges.stream().flatMap(range -> carry.apply(range).stream()).toList();
    return carried.isEmpty() ? Optional.empty() : Optional.of(by(carried));
  }

  /**
   * Keys that ask for at least as much, and that are cheap to test. A range is tested on every pair
   * of rows, so many of them give way to their overall range.
   */
  List<Keys> cheapToTest(Session session) {
    List<KeyRange> equalities = ranges.stream().filter(KeyRange::isEquality).toList();
    int most = equalities.isEmpty() ? MOST_RANGES_TESTED : MOST_RANGES_BESIDE_EQUALITIES;
    if (equalities.size() == ranges.size() || session.count(values) <= most) {
      return List.of(this);
    }
    List<Keys> coarse = new ArrayList<>();
    if (!equalities.isEmpty()) {
      coarse.add(by(equalities));
    }
    for (KeyRange range : ranges) {
      if (!range.isEquality()) {
        String overall =
            Sql.of(
                    "select min({low}) as _fr_v0, max({high}) as _fr_v1 from {values} group by {low} is null")
                .with("low", range.anyLimit())
                .with("high", range.high() == null ? range.anyLimit() : range.high())
                .with("values", values)
                .build();
        KeyRange wide =
            new KeyRange(
                range.of(),
                range.low() == null ? null : value(0),
                range.high() == null ? null : value(1));
        coarse.add(new Keys(session.materialize(overall), List.of(wide)));
      }
    }
    return coarse;
  }

  /**
   * The same keys, after those of one column whose numbers are few in their range. A join by one
   * column takes far less time for each row that it turns away. May run one statement.
   */
  List<Keys> afterTheTelling(Session session) {
    List<KeyRange> numbers =
        ranges.stream()
            .filter(range -> range.isEquality() && range.of().type().matches("BIGINT|INTEGER"))
            .toList();
    if (ranges.size() < 2 || numbers.isEmpty()) {
      return List.of(this);
    }
    String isSparse = "max(%1$s)::double - min(%1$s)::double > %2$s * approx_count_distinct(%1$s)";
    Row areSparse =
        session
            .rows(
                "select %s from %s"
                    .formatted(
                        Sql.each(numbers, range -> isSparse.formatted(range.low(), LEAST_GAP)),
                        values))
            .get(0);
    return IntStream.range(0, numbers.size())
        .filter(areSparse::isTrue)
        .mapToObj(at -> List.of(by(List.of(numbers.get(at))), this))
        .findFirst()
        .orElse(List.of(this));
  }

  /** The same keys, knowing whether their values are free of nulls. Runs one statement. */
  Keys checkedForNulls(Session session) {
    List<String> limits = ranges.stream().map(KeyRange::anyLimit).toList();
    String anyNull = limits.stream().map(limit -> limit + " is null").collect(joining(" or "));
    return session.count(values + " where " + anyNull) == 0
        ? new Keys(values, ranges, Set.copyOf(limits), areFew)
        : this;
  }

  /** As {@link Restriction#isAmong}. Runs one statement if they name a value of each column. */
  boolean areAmong(Session session, String rows, List<Field> columns) {
    List<KeyRange> equalities =
        ranges.stream()
            .filter(range -> range.isEquality() && columns.contains(range.column()))
            .toList();
    if (columns.isEmpty()
        || !equalities.stream().map(KeyRange::column).toList().containsAll(columns)) {
      return false;
    }
    String same = new Keys(values, equalities).condition();
    return session.count("%s anti join %s %s on %s".formatted(values, rows, Operand.ROW, same))
        == 0;
  }

  String condition() {
    return ranges.stream()
        .map(range -> range.condition(nullsIdle.contains(range.anyLimit())))
        .collect(joining(" and "));
  }

  /** For ranges on plain columns. Runs one statement for few values, and none without an order. */
  Bounds bounds(Session session) {
    List<Bounds.Bound> bounds = new ArrayList<>();
    for (KeyRange range : ranges) {
      Field field = range.column();
      boolean seeksNulls = !nullsIdle.contains(range.anyLimit());
      Types.parse(field.type())
          .map(type -> new Column(field.name(), type))
          .map(column -> new Bounds.Bound(column, range.low(), range.high(), seeksNulls))
          .ifPresent(bounds::add);
    }
    return areFew ? Bounds.ofFew(session, values, bounds) : Bounds.of(session, values, bounds);
  }

  private Keys by(List<KeyRange> others) {
    return new Keys(values, others, nullsIdle, areFew);
  }
}
