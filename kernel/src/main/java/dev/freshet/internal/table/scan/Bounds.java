package dev.freshet.internal.table.scan;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.FileStats;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Values;
import dev.freshet.internal.table.scan.ValueSet.Range;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Limits on columns' values, all of which hold. They follow the actual values and not only their
 * range, so that one late row does not open every file in between.
 */
public final class Bounds implements Serializable {
  public static final Bounds ANY = new Bounds(List.of());

  private static final long serialVersionUID = 1L;
  private static final int MOST_ROWS_FETCHED = 2048;
  private static final int BUCKETS = 1024;
  private static final long OPEN = Long.MAX_VALUE;
  private static final int PARTS = 32;

  /** To read so many rows takes about as long as to plan one more range. */
  private static final int LEAST_ROWS_SKIPPED = 4096;

  private static final Set<ColumnType> TIMES =
      Set.of(Primitive.DATE, Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ);

  /**
   * Inclusive limits, as SQL over a relation's rows. A null expression leaves that side open, and
   * one whose value is NULL asks for nulls. NULL up to infinity asks for nulls and any value.
   *
   * @param seeksNulls false if NULL asks for nothing
   */
  public record Bound(
      Column column, @Nullable String low, @Nullable String high, boolean seeksNulls) {
    public Bound(Column column, @Nullable String low, @Nullable String high) {
      this(column, low, high, true);
    }

    public static Bound equal(Column column, String value) {
      return new Bound(column, value, value);
    }

    /** Each column is to have the value that the relation has in it. */
    public static List<Bound> equal(List<Column> columns) {
      return columns.stream().map(column -> equal(column, column.quoted())).toList();
    }
  }

  private final List<ValueSet> sets;

  /** Those of them that a change's own values gave. */
  private final List<ValueSet> sought;

  private Bounds(List<ValueSet> sets) {
    this(sets, sets);
  }

  private Bounds(List<ValueSet> sets, List<ValueSet> sought) {
    this.sets = sets;
    this.sought = sought;
  }

  /**
   * The limits that the relation's rows give. Columns of a type with no order are left unbounded.
   */
  public static Bounds of(Session session, String relation, List<Bound> bounds) {
    List<Bound> usable = usable(bounds);
    if (usable.isEmpty() || areFew(session, relation)) {
      return ofFew(session, relation, usable);
    }
    String ends = endsIn(relation, usable);
    if (!session.isMaterialized(relation)) {
      List<Row> rows = session.rows(ends + " limit " + (MOST_ROWS_FETCHED + 1));
      if (rows.size() <= MOST_ROWS_FETCHED) {
        return among(rows, usable);
      }
    }
    return summarized(session, "(" + ends + ")", usable);
  }

  /** As {@link #of} for rows that are known to be few, which spares the statement a limit. */
  public static Bounds ofFew(Session session, String relation, List<Bound> bounds) {
    List<Bound> usable = usable(bounds);
    return usable.isEmpty() ? ANY : among(session.rows(endsIn(relation, usable)), usable);
  }

  /** Only whether the relation's rows have a null in each of some columns. */
  public static Bounds ofNulls(Session session, String relation, List<Column> columns) {
    if (columns.isEmpty()) {
      return ANY;
    }
    String tests = Sql.each(columns, column -> "count(" + column.quoted() + ") < count(*)");
    Row haveNull = session.rows("select " + tests + " from " + relation).get(0);
    List<Range> any = List.of(new Range(null, null));
    return new Bounds(
        IntStream.range(0, columns.size())
            .filter(at -> !haveNull.isTrue(at))
            .mapToObj(at -> ValueSet.of(columns.get(at), any, false))
            .toList());
  }

  /**
   * Inclusive limits in microseconds, of which a null one is open. They say nothing of other types.
   */
  public static Bounds ofTimes(Column column, @Nullable Long low, @Nullable Long high) {
    long unit = column.type() == Primitive.DATE ? Values.MICROS_PER_DAY : 1;
    Range range =
        new Range(
            low == null ? null : Math.floorDiv(low, unit),
            high == null ? null : Math.floorDiv(high, unit));
    return TIMES.contains(column.type())
        ? new Bounds(List.of(ValueSet.of(column, List.of(range), false)), List.of())
        : ANY;
  }

  /** Whether the relation is a table whose rows are worth fetching one by one. */
  public static boolean areFew(Session session, String relation) {
    return session.isMaterialized(relation) && session.count(relation) <= MOST_ROWS_FETCHED;
  }

  static List<Bound> usable(List<Bound> bounds) {
    return bounds.stream()
        .filter(
            bound ->
                Values.isOrdered(bound.column().type())
                    && (bound.low() != null || bound.high() != null))
        .toList();
  }

  /** For each usable bound, SQL for its end or its two ends. */
  static List<String> ends(List<Bound> bounds) {
    return IntStream.range(0, bounds.size()).mapToObj(i -> ends(bounds.get(i), i)).toList();
  }

  /** The limits that rows give which start with these {@link #ends}. */
  static Bounds among(List<Row> rows, List<Bound> bounds) {
    List<ValueSet> sets = new ArrayList<>();
    int at = 0;
    for (Bound bound : bounds) {
      sets.add(set(bound, rows, at, width(bound)));
      at += width(bound);
    }
    return new Bounds(sets);
  }

  /** The one value that the column has within the bounds, in the terms of {@link Values}. */
  public Optional<Object> onlyValue(Column column) {
    return sets.stream()
        .filter(set -> set.column().equals(column) && !set.hasNull())
        .filter(set -> set.ranges().size() == 1 && set.isListed())
        .findFirst()
        .map(set -> set.ranges().get(0).low());
  }

  public Bounds and(Bounds more) {
    return new Bounds(
        Stream.concat(sets.stream(), more.sets.stream()).toList(),
        Stream.concat(sought.stream(), more.sought.stream()).toList());
  }

  /** The same limits as constants of the SQL, which mostly name a category and get no index. */
  public Bounds asConstants() {
    return new Bounds(sets, List.of());
  }

  /** The limits on partition columns, whose values are data and not statistics. */
  Bounds onPartitions(Schema schema) {
    return new Bounds(
        sets.stream()
            .filter(
                set ->
                    schema.find(set.column().name()).filter(SchemaField::isPartition).isPresent())
            .toList());
  }

  /** The files that may hold a row within any of the bounds. */
  public static FileSet prune(FileSet table, List<Bounds> anyOf) {
    BitSet places = new BitSet();
    anyOf.forEach(bounds -> places.or(bounds.places(table)));
    return table.with(places.stream().mapToObj(table.files()::get).toList());
  }

  /** The places of the files that may hold a row within the bounds. */
  public BitSet places(FileSet table) {
    BitSet places = table.inPartitions(test(table.schema(), true));
    Predicate<DataFile> mayMatch = test(table.schema(), false);
    for (int place = places.nextSetBit(0); place >= 0; place = places.nextSetBit(place + 1)) {
      places.set(place, mayMatch.test(table.files().get(place)));
    }
    return places;
  }

  /** Whether a file may hold a row within the bounds. */
  public Predicate<DataFile> test(Schema schema) {
    // Partition values are much cheaper to look at than statistics.
    return test(schema, true).and(test(schema, false));
  }

  private Predicate<DataFile> test(Schema schema, boolean ofPartitions) {
    Predicate<DataFile> all = file -> true;
    for (ValueSet set : sets) {
      SchemaField field = fieldOf(schema, set);
      if (field != null && field.isPartition() == ofPartitions) {
        all = all.and(file -> set.mayMeet(file.stats().extent(field)));
      }
    }
    return all;
  }

  /**
   * A condition, on those of the columns that files store, that all rows within the bounds meet.
   */
  public String condition(Schema schema, List<Column> columns) {
    List<String> all = new ArrayList<>(List.of("true"));
    for (ValueSet set : sets) {
      SchemaField field = fieldOf(schema, set);
      if (field != null && !field.isPartition() && columns.contains(field.column())) {
        all.add(set.condition(Sql.name(field.name())));
      }
    }
    return String.join(" and ", all);
  }

  /**
   * As {@link #condition(Schema, List)}, without the tests that would skip little of these files.
   */
  public String condition(FileSet files, List<Column> columns) {
    List<ValueSet> useful = new ArrayList<>();
    for (ValueSet set : sets) {
      SchemaField field = fieldOf(files.schema(), set);
      if (field != null
          && files.files().stream().anyMatch(file -> set.narrows(file.stats().extent(field)))) {
        useful.add(set.withoutGapsUpTo(() -> LEAST_ROWS_SKIPPED / density(files, field)));
      }
    }
    return new Bounds(useful).condition(files.schema(), columns);
  }

  /**
   * About the share of a file's row groups that lie within the bounds, if its rows are in order.
   */
  double shareOf(Schema schema, DataFile file, int rowGroups) {
    double share = 1;
    for (ValueSet set : sets) {
      SchemaField field = fieldOf(schema, set);
      if (field != null && !field.isPartition()) {
        share = Math.min(share, set.shareOf(file.stats().extent(field), rowGroups));
      }
    }
    return share;
  }

  /** The limits that name each sought value of a column, and are no wider. */
  List<ValueSet> listed(Schema schema) {
    return sought.stream().filter(set -> fieldOf(schema, set) != null && set.isListed()).toList();
  }

  /** Whether limits on a time, which mostly follows the rows' order, leave little of a file. */
  boolean narrowsByTime(Schema schema, DataFile file) {
    List<ValueSet> times =
        sets.stream().filter(set -> TIMES.contains(set.column().type())).toList();
    return new Bounds(times).shareOf(schema, file, PARTS) < 0.5;
  }

  /** Whether the column is known to have no null within the bounds. */
  public boolean excludesNull(Column column) {
    return sets.stream().anyMatch(set -> set.column().equals(column) && !set.hasNull());
  }

  /** The files' rows for each value of a counted column, at most, if they are evenly spread. */
  private static double density(FileSet files, SchemaField field) {
    double rows = 0;
    for (DataFile file : files.files()) {
      FileStats.Extent extent = file.stats().extent(field);
      rows +=
          extent.low() instanceof Long low && extent.high() instanceof Long high
              ? ScanSizes.rows(file) / (high.doubleValue() - low + 1)
              : Double.POSITIVE_INFINITY;
    }
    return rows;
  }

  private static @Nullable SchemaField fieldOf(Schema schema, ValueSet set) {
    return schema
        .find(set.column().name())
        .filter(field -> field.type().equals(set.column().type()))
        .orElse(null);
  }

  /** Many rows are summed up as ranges: one for each bucket of numbers, and one for many texts. */
  private static Bounds summarized(Session session, String ends, List<Bound> bounds) {
    String measures =
        IntStream.range(0, bounds.size())
            .mapToObj(
                i ->
                    "min(l%1$s), max(l%1$s), approx_count_distinct(l%1$s), count(l%1$s) < count(*)"
                        .formatted(i))
            .collect(joining(", "));
    Row spans = session.rows("select " + measures + " from " + ends).get(0);
    List<ValueSet> sets = new ArrayList<>();
    for (int i = 0; i < bounds.size(); i++) {
      Bound bound = bounds.get(i);
      int at = 4 * i;
      String bucket = "l" + i;
      boolean isOneRange =
          spans.get(at) != null && Objects.equals(spans.get(at), spans.get(at + 1));
      if (spans.number(at + 2) > BUCKETS) {
        isOneRange = !(spans.get(at) instanceof Long);
        bucket +=
            isOneRange
                ? " is null"
                : " // " + (spans.number(at + 1) / BUCKETS - spans.number(at) / BUCKETS + 1);
      }
      if (isOneRange && width(bound) == 1 && !spans.isTrue(at + 3)) {
        sets.add(set(bound, List.of(spans), at, 2));
        continue;
      }
      String high = (width(bound) == 1 ? "l" : "h") + i;
      String open = Values.isCounted(bound.column().type()) ? ", l" + i + " = " + OPEN : "";
      String ranges =
          "select min(l%s), max(%s) from %s group by %s, %s is null%s"
              .formatted(i, high, ends, bucket, high, open);
      sets.add(set(bound, session.rows(ranges), 0, 2));
    }
    return new Bounds(sets);
  }

  private static String endsIn(String relation, List<Bound> bounds) {
    return "select " + String.join(", ", ends(bounds)) + " from " + relation;
  }

  private static String ends(Bound bound, int index) {
    ColumnType type = bound.column().type();
    String low =
        ordered(type, requireNonNullElse(bound.low(), String.valueOf(bound.high())))
            + " as l"
            + index;
    return width(bound) == 1
        ? low
        : low + ", " + ordered(type, String.valueOf(bound.high())) + " as h" + index;
  }

  /** The number of distinct expressions in a bound. */
  private static int width(Bound bound) {
    return bound.low() == null || bound.high() == null || bound.low().equals(bound.high()) ? 1 : 2;
  }

  /** A value that the column's type cannot hold, or that has no number, leaves its side open. */
  private static String ordered(ColumnType type, String value) {
    if (!Values.isCounted(type)) {
      return type == Primitive.STRING ? "(" + value + ")::varchar" : "(" + value + ")::double";
    }
    String cast = "try_cast(" + value + " as " + type.sql() + ")";
    String number =
        type == Primitive.DATE
            ? "epoch(" + cast + ") / 86400"
            : type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMP_NTZ
                ? "epoch_us(" + cast + ")"
                : cast;
    return "case when ("
        + value
        + ") is not null then coalesce(("
        + number
        + ")::bigint, "
        + OPEN
        + ") end";
  }

  private static ValueSet set(Bound bound, List<Row> rows, int at, int width) {
    Set<Range> ranges = new HashSet<>();
    boolean hasNull = false;
    for (Row row : rows) {
      Object low = row.get(at);
      Object high = row.get(at + width - 1);
      if (low == null || high == null) {
        hasNull = true;
        if (high instanceof Long number && number == OPEN) {
          ranges.add(new Range(null, null));
        }
      } else {
        ranges.add(
            new Range(
                bound.low() == null ? null : end(low, -1),
                bound.high() == null ? null : end(high, 1)));
      }
    }
    return ValueSet.of(bound.column(), List.copyOf(ranges), hasNull && bound.seeksNulls());
  }

  private static @Nullable Object end(@Nullable Object value, int outwards) {
    if (value instanceof Double decimal) {
      return Double.isFinite(decimal)
          ? new BigDecimal(decimal + outwards * 8 * Math.ulp(decimal))
          : null;
    }
    return value instanceof Long number && number == OPEN ? null : value;
  }
}
