package dev.freshet.internal.view.prune;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Sizes;
import dev.freshet.internal.table.scan.Bounds;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Asks for some rows of a relation: those that any one of the parts asks for. */
public record Restriction(List<Part> anyOf) {
  public static final Restriction ALL = of(List.of());

  /** Stands for a number of rows that is not known. */
  public static final long UNCOUNTED = Long.MAX_VALUE;

  /** To hash so many rows takes no longer than to plan a statement that avoids it. */
  public static final long MOST_ROWS_HASHED = 20_000;

  private static final long LEAST_ROWS_TESTED_TWICE = 1_000_000;
  private static final long MANY_ROWS = 1_000_000_000;

  /**
   * The rows that meet all the keys and all the filters.
   *
   * @param filters conditions over {@link Operand#ROW}
   * @param implied what the filters say about the relation's columns
   */
  public record Part(List<Keys> keys, List<String> filters, Bounds implied) {
    public static Part of(List<Keys> keys) {
      return new Part(keys, List.of(), Bounds.ANY);
    }

    public Part and(Part other) {
      return new Part(
          Stream.concat(keys.stream(), other.keys.stream()).toList(),
          Stream.concat(filters.stream(), other.filters.stream()).toList(),
          implied.and(other.implied));
    }

    private Part with(List<Keys> others) {
      return new Part(others, filters, implied);
    }
  }

  public static Restriction of(List<Keys> allOf) {
    return new Restriction(List.of(Part.of(allOf)));
  }

  /** Whether every row that it asks for has one of some keys. */
  public boolean hasKeys() {
    return anyOf.stream().noneMatch(part -> part.keys().isEmpty());
  }

  /** How many ranges the widest part has. */
  public int strength() {
    return anyOf.stream()
        .mapToInt(part -> part.keys().stream().mapToInt(keys -> keys.ranges().size()).sum())
        .min()
        .orElse(0);
  }

  public Restriction and(Part more) {
    return each(part -> part.and(more));
  }

  /** What it says about plain columns, which is all that a node is asked by. */
  public Restriction onColumns() {
    return each(part -> new Part(carry(part, KeyRange::onColumn), List.of(), part.implied()));
  }

  /**
   * For a restriction on plain columns, the same on what they are computed from.
   *
   * @param origin a column's value, if it is known
   */
  public Restriction through(Function<String, Optional<Operand>> origin) {
    Function<KeyRange, Optional<KeyRange>> carried =
        range ->
            origin
                .apply(range.column().name())
                .filter(operand -> Operand.areComparable(operand.type(), range.of().type()))
                .map(operand -> new KeyRange(operand, range.low(), range.high()));
    return each(part -> Part.of(carry(part, carried)));
  }

  /** A restriction that asks for at least as much, and that {@link #filter} applies exactly. */
  public Restriction cheapToTest(Session session) {
    return eachKeys(keys -> keys.cheapToTest(session));
  }

  /** The same rows, which a large relation gives faster. Runs a statement for each set of keys. */
  public Restriction checkedForNulls(Session session) {
    return eachKeys(keys -> List.of(keys.checkedForNulls(session)));
  }

  /**
   * For a restriction on plain columns: whether each row that it asks for agrees in these columns
   * with one of some rows. False if that cannot be told.
   */
  public boolean isAmong(Session session, String rows, List<Field> columns) {
    return anyOf.stream()
        .allMatch(
            part -> part.keys().stream().anyMatch(keys -> keys.areAmong(session, rows, columns)));
  }

  /** For a restriction on plain columns: the bounds of each part. */
  public List<Bounds> bounds(Session session) {
    List<Bounds> all = new ArrayList<>();
    for (Part part : anyOf) {
      Bounds bounds = part.implied();
      for (Keys keys : part.keys()) {
        bounds = bounds.and(keys.bounds(session));
      }
      all.add(bounds);
    }
    return all;
  }

  /**
   * A relation of those of the rows that it asks for, or that its {@link #cheapToTest} form does.
   *
   * @param width the relation's number of columns
   * @param size about how many rows it has, or {@link #UNCOUNTED}
   */
  public String filter(Session session, String rows, int width, long size) {
    Restriction tested = cheapToTest(session);
    if (anyOf.size() == 1 && size >= LEAST_ROWS_TESTED_TWICE && size != UNCOUNTED) {
      tested = tested.eachKeys(keys -> keys.afterTheTelling(session));
    }
    // The rows are to stream past a hash of the keys, whatever DuckDB takes their number for.
    return tested.filter(
        hasKeys() && size > MOST_ROWS_HASHED ? Sizes.sized(rows, width, MANY_ROWS) : rows);
  }

  /** For a restriction without keys, a relation of those of the rows that it asks for. */
  public String filter(String rows) {
    String select = "(select * from %s " + Operand.ROW + " %s)";
    if (anyOf.size() > 1) {
      return select.formatted(
          rows, anyOf.stream().map(Restriction::condition).collect(joining(" or ", "where ", "")));
    }
    Part only = anyOf.get(0);
    String left = rows;
    if (!only.filters().isEmpty()) {
      left = select.formatted(left, "where " + String.join(" and ", only.filters()));
    }
    for (Keys keys : only.keys()) {
      left = select.formatted(left, "semi join " + keys.values() + " on " + keys.condition());
    }
    return left;
  }

  private static String condition(Part part) {
    List<String> all = new ArrayList<>(List.of("true"));
    all.addAll(part.filters());
    for (Keys keys : part.keys()) {
      all.add("exists (select 1 from " + keys.values() + " where " + keys.condition() + ")");
    }
    return "(" + String.join(" and ", all) + ")";
  }

  private static List<Keys> carry(Part part, Function<KeyRange, Optional<KeyRange>> carry) {
    return part.keys().stream().flatMap(keys -> keys.map(carry).stream()).toList();
  }

  private Restriction eachKeys(Function<Keys, List<Keys>> change) {
    return each(part -> part.with(part.keys().stream().map(change).flatMap(List::stream).toList()));
  }

  private Restriction each(UnaryOperator<Part> change) {
    return new Restriction(anyOf.stream().map(change).toList());
  }
}
