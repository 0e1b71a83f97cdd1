package dev.freshet.internal.table.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.internal.table.FileStats.Extent;
import dev.freshet.internal.table.Values;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values that one column may have: sorted ranges that do not overlap, and perhaps null.
 *
 * @param coarse the ranges with all gaps closed but the widest few
 */
record ValueSet(Column column, List<Range> ranges, List<Range> coarse, boolean hasNull)
    implements Serializable {
  private static final int MOST_IN_SQL = 8;
  private static final int NARROWEST_GAP_DIVISOR = 16;
  private static final int PARTS = 64;
  private static final long MOST_DAYS = 3_000_000;

  /** Inclusive, in the terms of {@link Values}. A null end is open. */
  record Range(@Nullable Object low, @Nullable Object high) implements Serializable {}

  static ValueSet of(Column column, List<Range> any, boolean hasNull) {
    List<Range> sorted = new ArrayList<>(any);
    sorted.removeIf(range -> below(range.high(), range.low()));
    sorted.sort(Comparator.comparing(Range::low, Comparator.nullsFirst(Values::compare)));
    List<Range> joined = new ArrayList<>();
    for (Range range : sorted) {
      Range last = joined.isEmpty() ? null : joined.get(joined.size() - 1);
      if (last == null || below(last.high(), range.low())) {
        joined.add(range);
      } else if (last.high() != null && !below(range.high(), last.high())) {
        joined.set(joined.size() - 1, new Range(last.low(), range.high()));
      }
    }
    return new ValueSet(column, joined, coarse(column, joined), hasNull);
  }

  /** The same, with a {@link #condition} that does not name the narrow gaps between numbers. */
  ValueSet withoutGapsUpTo(DoubleSupplier width) {
    if (coarse.size() < 2 || !Values.isCounted(column.type())) {
      return this;
    }
    double narrow = width.getAsDouble();
    List<Range> fewer = new ArrayList<>();
    for (int first = 0, end = 1; end <= coarse.size(); end++) {
      if (end == coarse.size() || gapBefore(coarse, end) > narrow) {
        fewer.add(new Range(coarse.get(first).low(), coarse.get(end - 1).high()));
        first = end;
      }
    }
    return new ValueSet(column, ranges, fewer, hasNull);
  }

  /** Whether each range is one value. */
  boolean isListed() {
    return ranges.stream()
        .allMatch(range -> range.low() != null && range.low().equals(range.high()));
  }

  /** SQL for each value of a listed set. Empty if one cannot be written. */
  Optional<List<String>> literals() {
    List<String> literals = new ArrayList<>();
    ranges.forEach(range -> literal(range.low()).ifPresent(literals::add));
    if (literals.size() < ranges.size()) {
      return Optional.empty();
    }
    if (hasNull) {
      literals.add("null");
    }
    return Optional.of(literals);
  }

  boolean mayMeet(Extent extent) {
    if (hasNull && extent.mayHaveNulls()) {
      return true;
    }
    int first = 0;
    int end = ranges.size();
    while (first < end) {
      int middle = (first + end) >>> 1;
      if (below(ranges.get(middle).high(), extent.low())) {
        first = middle + 1;
      } else {
        end = middle;
      }
    }
    return extent.mayHaveValues()
        && first < ranges.size()
        && !below(extent.high(), ranges.get(first).low());
  }

  /**
   * Whether a condition on these values may skip much of a file. Numbers from all over it skip
   * nothing, and comparing text costs more than reading it.
   */
  boolean narrows(Extent extent) {
    if (!hasNull
        && ranges.size() > MOST_IN_SQL
        && extent.low() instanceof Long
        && extent.high() instanceof Long) {
      return shareOf(extent, PARTS) < 0.9;
    }
    if (ranges.isEmpty()
        || !(extent.low() instanceof String low)
        || !(extent.high() instanceof String high)
        || (ranges.size() <= MOST_IN_SQL && isListed())) {
      return true;
    }
    double first = ranges.get(0).low() instanceof String text ? place(text, low, high) : 0;
    double last =
        ranges.get(ranges.size() - 1).high() instanceof String text ? place(text, low, high) : 1;
    return last - first < 0.5;
  }

  /** The share of so many equal parts of the extent that {@link #condition} does not rule out. */
  double shareOf(Extent extent, int parts) {
    if (hasNull
        || ranges.isEmpty()
        || !(extent.low() instanceof Long low)
        || !(extent.high() instanceof Long high)) {
      return 1;
    }
    double width = (high.doubleValue() - low + 1) / parts;
    BitSet met = new BitSet();
    for (Range range : coarse) {
      double first = range.low() instanceof Long value ? Math.max(value, low) : low;
      double last = range.high() instanceof Long value ? Math.min(value, high) : high;
      if (first <= last) {
        met.set((int) ((first - low) / width), (int) ((last - low) / width) + 1);
      }
    }
    return Math.min(1, (double) met.cardinality() / parts);
  }

  /** Roughly where a text lies between two others, from 0 to 1. */
  static double place(String text, String low, String high) {
    if (text.compareTo(low) <= 0 || text.compareTo(high) >= 0) {
      return text.compareTo(low) <= 0 ? 0 : 1;
    }
    int shared = Arrays.mismatch(low.toCharArray(), high.toCharArray());
    ToDoubleFunction<String> number =
        some ->
            IntStream.range(shared, Math.min(some.length(), shared + 3))
                .mapToDouble(i -> some.charAt(i) / Math.pow(128, i - shared))
                .sum();
    return (number.applyAsDouble(text) - number.applyAsDouble(low))
        / (number.applyAsDouble(high) - number.applyAsDouble(low));
  }

  /** A condition that all the values meet, simple enough for DuckDB to skip row groups by. */
  String condition(String value) {
    return condition(value, coarse);
  }

  /** The same, with every range named if there are no more than so many. */
  String exactCondition(String value, int most) {
    return ranges.size() <= most ? condition(value, ranges) : condition(value);
  }

  private String condition(String value, List<Range> few) {
    if (ranges.isEmpty()) {
      return hasNull ? value + " is null" : "false";
    }
    String hull = between(value, new Range(few.get(0).low(), few.get(few.size() - 1).high()));
    String any =
        few.size() == 1
            ? hull
            : hull
                + " and ("
                + few.stream().map(range -> between(value, range)).collect(joining(" or "))
                + ")";
    return hasNull ? "(" + any + " or " + value + " is null)" : any;
  }

  private static List<Range> coarse(Column column, List<Range> ranges) {
    boolean isCounted = Values.isCounted(column.type());
    if (ranges.size() <= 1 || (ranges.size() <= MOST_IN_SQL && !isCounted)) {
      return ranges;
    }
    List<Integer> starts = new ArrayList<>(List.of(0, ranges.size()));
    if (isCounted) {
      double worthSkipping =
          IntStream.range(1, ranges.size()).mapToDouble(index -> gapBefore(ranges, index)).sum()
              / NARROWEST_GAP_DIVISOR;
      IntStream.range(1, ranges.size())
          .filter(index -> gapBefore(ranges, index) > worthSkipping)
          .boxed()
          .sorted(Comparator.<Integer>comparingDouble(index -> gapBefore(ranges, index)).reversed())
          .limit(MOST_IN_SQL - 1)
          .forEach(starts::add);
    }
    Collections.sort(starts);
    return IntStream.range(1, starts.size())
        .mapToObj(
            i ->
                new Range(
                    ranges.get(starts.get(i - 1)).low(), ranges.get(starts.get(i) - 1).high()))
        .toList();
  }

  private static double gapBefore(List<Range> ranges, int index) {
    return ((Long) requireNonNull(ranges.get(index).low())).doubleValue()
        - ((Long) requireNonNull(ranges.get(index - 1).high())).doubleValue();
  }

  private String between(String value, Range range) {
    Optional<String> low = literal(range.low());
    Optional<String> high = literal(range.high());
    if (low.isPresent() && high.isPresent()) {
      return value + " between " + low.get() + " and " + high.get();
    }
    return low.map(least -> value + " >= " + least)
        .or(() -> high.map(most -> value + " <= " + most))
        .orElse("true");
  }

  private Optional<String> literal(@Nullable Object value) {
    ColumnType type = column.type();
    if (!(value instanceof Long number)) {
      return value instanceof String text ? Optional.of(Sql.text(text)) : Optional.empty();
    }
    if (type == Primitive.DATE) {
      return Optional.of("(date '1970-01-01' + " + number + ")")
          .filter(sql -> number > -MOST_DAYS && number < MOST_DAYS);
    }
    if (type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMP_NTZ) {
      long days = number / Values.MICROS_PER_DAY;
      return Optional.of(
              (type == Primitive.TIMESTAMP ? "make_timestamptz(" : "make_timestamp(")
                  + number
                  + ")")
          .filter(sql -> Math.abs(days) < MOST_DAYS);
    }
    return Optional.of("(" + number + ")::" + type.sql());
  }

  private static boolean below(@Nullable Object high, @Nullable Object low) {
    return high != null && low != null && Values.compare(high, low) < 0;
  }
}
