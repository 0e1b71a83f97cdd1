package dev.freshet.spi;

import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a bound strategy needs from the engine, and the columns that it stores. Immutable. */
public final class Contract {
  /** Facts about a strategy that the engine acts on. Later releases may add cases. */
  public enum Trait {
    /** It never removes a target row, so it can share rows with other writers. */
    ADDS_ONLY,
    /** Its target holds rows that the source may no longer have, so it is never emptied. */
    KEEPS_HISTORY,
    /**
     * It cannot catch up from a snapshot: lost history is {@code HISTORY_GONE}, and its rows are
     * not restated. If it keeps just the SQL's rows and no state, it is rebuilt for either.
     */
    CANNOT_RESYNC,
    /**
     * A whole load into an empty target writes the output as it is and no state, provided that no
     * two rows share a unit. The engine may then stream the rows without asking for a plan.
     */
    COPIES_DISTINCT_UNITS,
    /** Its target never holds two rows of one unit, so a search may end at the first. */
    ONE_ROW_PER_UNIT,
    /** It tells rows apart as the row hash does, so the engine too takes -0.0 for 0.0. */
    ROWS_BY_HASH,
    /**
     * Its target holds exactly the output's rows, duplicates included, and it keeps no state. The
     * engine may then stream a whole load into an empty target, and recomputes if a row that it
     * retracts is not there.
     */
    MIRRORS,
    /**
     * A key whose new row is quarantined must not look deleted to it, so the engine goes on giving
     * it the key's last good row. Its {@link Audit#actual} must be the output row that it has for
     * each key.
     */
    HOLDS_LAST_GOOD_ROW
  }

  private final Feed feed;
  private final List<Column> target;
  private final Map<String, String> unit;
  private final Map<String, List<Column>> states;
  private final Set<Trait> traits;

  private Contract(
      Feed feed,
      List<Column> target,
      Map<String, String> unit,
      Map<String, List<Column>> states,
      Set<Trait> traits) {
    this.feed = feed;
    this.target = List.copyOf(target);
    this.unit = Collections.unmodifiableMap(new LinkedHashMap<>(unit));
    this.states = Collections.unmodifiableMap(new LinkedHashMap<>(states));
    this.traits = Set.copyOf(traits);
  }

  /** A contract whose rows are independent. The target's columns must include the output's. */
  public static Contract of(Feed feed, List<Column> target) {
    return new Contract(feed, target, Map.of(), Map.of(), Set.of());
  }

  /** Rows with equal values in these output columns are always planned together. */
  public Contract withUnit(List<Column> columns) {
    Map<String, String> named = new LinkedHashMap<>();
    columns.forEach(column -> named.put(column.name(), column.quoted()));
    return withUnit(named);
  }

  /**
   * Rows with equal values of these expressions are always planned together.
   *
   * @param expressions for each target column that stores a part of the unit, the expression that
   *     gives it: over an output row, or with {@link Feed#GROUPS} over a source row
   */
  public Contract withUnit(Map<String, String> expressions) {
    return new Contract(feed, target, expressions, states, traits);
  }

  /**
   * Adds a table of state, kept beside the target and committed with it.
   *
   * @param name lower-case letters and underscores
   * @param columns must include the unit's
   */
  public Contract withState(String name, List<Column> columns) {
    if (!name.matches("[a-z_]+")) {
      throw new IllegalArgumentException("a state's name must match [a-z_]+: " + name);
    }
    Map<String, List<Column>> more = new LinkedHashMap<>(states);
    more.put(name, List.copyOf(columns));
    return new Contract(feed, target, unit, more, traits);
  }

  /** Adds a trait. */
  public Contract with(Trait trait) {
    Set<Trait> more = EnumSet.of(trait);
    more.addAll(traits);
    return new Contract(feed, target, unit, states, more);
  }

  /** What the strategy is given when a Delta source changes. */
  public Feed feed() {
    return feed;
  }

  /** The target's columns. */
  public List<Column> target() {
    return target;
  }

  /** The unit's target columns, in order, each with the expression that gives it. */
  public Map<String, String> unit() {
    return unit;
  }

  /** The columns of each state, by name. */
  public Map<String, List<Column>> states() {
    return states;
  }

  /** Whether the strategy declared the trait. */
  public boolean has(Trait trait) {
    return traits.contains(trait);
  }
}
