package dev.freshet.internal.view.prune;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Node;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Resolution;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.view.prune.Needs.Way;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * How the rows of a join's relations lead to each other, by its conditions. Every answer may ask
 * for more rows than needed, but never for fewer. Immutable.
 *
 * <p>A relation is <em>linear</em> if the result is a sum over its rows, as for both sides of an
 * inner join and the left side of a left join. Any other only changes what those rows give.
 */
public final class JoinPaths {
  private final List<String> linear;
  private final Map<String, Needs> needs;
  private final List<Optional<Operand>> columns;
  private final MovingValues moving;

  /** The linear relations, then each other one that leads to earlier ones in all its cases. */
  private final List<String> traced;

  /** Some rows of another relation, which changed rows may have joined. */
  public record Reach(String relation, Restriction.Part rows) {}

  private JoinPaths(
      List<String> linear,
      Map<String, Needs> needs,
      List<Optional<Operand>> columns,
      MovingValues moving) {
    this.linear = linear;
    this.needs = needs;
    this.columns = columns;
    this.moving = moving;
    this.traced = spread(linear);
  }

  /**
   * Reads the conditions of a query that names each relation once. It reads no rows.
   *
   * @param usable for each relation, the columns that rows may be sought by
   * @param compared the terms of those result columns whose change counts as a change of the row
   */
  public static JoinPaths of(
      Session session,
      Resolution query,
      Map<String, List<Field>> usable,
      List<Term> compared,
      Placeholders placeholders) {
    List<String> linear = Linearity.of(query.root());
    List<Conditions> conditions = Conditions.of(query.root());
    List<Term> computed = new ArrayList<>(compared);
    query.root().steps().map(Node::shaping).forEach(computed::addAll);
    MovingValues.Uses moving = MovingValues.find(computed, linear, placeholders);

    List<Term> wanted = new ArrayList<>(moving.terms());
    if (conditions.size() > 1) {
      conditions.forEach(one -> wanted.addAll(Needs.termsOf(one)));
    }
    wanted.addAll(query.columns());
    Operands operands = Operands.of(session, wanted, usable, placeholders);

    Needs.Reader reader =
        new Needs.Reader(session, operands, placeholders, name -> !linear.contains(name));
    Map<String, Needs> needs = new LinkedHashMap<>();
    conditions.forEach(one -> needs.put(one.use().input(), reader.read(one)));
    List<Optional<Operand>> columns = new ArrayList<>();
    for (Term column : query.columns()) {
      columns.add(
          operands
              .find(column)
              .filter(operand -> operand.relation().filter(linear::contains).isPresent())
              .filter(operand -> placeholders.namesIn(List.of(column)).isEmpty()));
    }
    return new JoinPaths(linear, needs, columns, moving.written(operands));
  }

  public static boolean hasLinearTable(Resolution query) {
    return !Linearity.of(query.root()).isEmpty();
  }

  public List<String> linear() {
    return linear;
  }

  public MovingValues moving() {
    return moving;
  }

  /** A column of the result, if it is computed from one row of a linear relation. */
  public Optional<Operand> column(int index) {
    return columns.get(index);
  }

  /** What a row of the relation must meet by itself. */
  public Restriction.Part ownNeeds(String relation) {
    return needs(relation).always().own();
  }

  /** The other relations that can be restricted, given rows of this one, in the order to do so. */
  public List<String> from(String start) {
    List<String> order = spread(List.of(start));
    return order.subList(1, order.size());
  }

  /** The same relations, with some of them as early as they can be restricted. */
  public List<String> from(String start, Set<String> preferred) {
    List<String> rest = new ArrayList<>(from(start));
    List<String> order = new ArrayList<>(List.of(start));
    while (!rest.isEmpty()) {
      String next =
          rest.stream()
              .filter(name -> preferred.contains(name) && isReached(name, order))
              .findFirst()
              .orElse(rest.get(0));
      rest.remove(next);
      order.add(next);
    }
    return order.subList(1, order.size());
  }

  /** Whether rows of the second relation may serve to restrict the first. */
  public boolean isTied(String relation, String other) {
    return needs(relation).cases().stream().anyMatch(way -> !way.tiesTo(other).isEmpty());
  }

  /** The columns by which rows of a relation are sought, given rows of some others. */
  public List<String> soughtBy(String relation, Collection<String> known) {
    List<JoinTie> ties = new ArrayList<>();
    for (String other : known) {
      ways(relation, List.copyOf(known)).forEach(way -> ties.addAll(way.tiesTo(other)));
      if (!linear.contains(other)) {
        needs(other)
            .cases()
            .forEach(way -> way.tiesTo(relation).forEach(tie -> ties.add(tie.flipped())));
      }
    }
    return ties.stream().flatMap(tie -> tie.mine().orderedBy().stream()).distinct().toList();
  }

  /**
   * The rows of a relation that can matter to the given rows of others.
   *
   * @param known by relation, at least its rows that matter
   */
  public Restriction joining(Session session, String relation, Map<String, String> known) {
    List<Restriction.Part> parts = new ArrayList<>();
    for (Way way : ways(relation, List.copyOf(known.keySet()))) {
      List<Keys> keys = new ArrayList<>();
      known.forEach(
          (other, rows) -> {
            List<JoinTie> ties = way.tiesTo(other);
            if (!ties.isEmpty()) {
              JoinTie.keys(session, ties, rows, List.of()).ifPresent(keys::add);
            }
          });
      parts.add(Restriction.Part.of(keys).and(way.own()));
    }
    return new Restriction(parts);
  }

  /**
   * Bounds at least as wide as those of {@link #joining}.
   *
   * @param spans of the other relation's times, in microseconds, as far as they are known
   */
  public List<Bounds> roughly(
      String relation, String other, Function<Field, Optional<LongSummaryStatistics>> spans) {
    return ways(relation, List.of(other)).stream()
        .map(
            way ->
                way.tiesTo(other).stream()
                    .map(tie -> tie.roughly(spans))
                    .reduce(way.own().implied(), Bounds::and))
        .toList();
  }

  /** Whether a change of the relation can be followed to the linear rows that it affects. */
  public boolean canTrace(String relation) {
    return traced.contains(relation);
  }

  /**
   * One step from changed rows of a relation that {@link #canTrace can be traced} toward the linear
   * rows that they affect.
   *
   * @param own fetches rows of this relation, as they are now
   */
  public List<Reach> reachedBy(
      Session session, String relation, String rows, Function<Restriction, String> own) {
    List<String> earlier = traced.subList(0, traced.indexOf(relation));
    List<Reach> reached = new ArrayList<>();
    for (Way way : needs(relation).cases()) {
      String other = way.closest(earlier).orElseThrow();
      List<JoinTie> ties = way.tiesTo(other);
      List<List<Keys>> anyOf = new ArrayList<>();
      if (way.nearest().isPresent() && ties.equals(way.ties())) {
        NearestRows.upToNext(session, way, rows, own).forEach(keys -> anyOf.add(List.of(keys)));
      } else {
        List<JoinTie> flipped = ties.stream().map(JoinTie::flipped).toList();
        anyOf.add(JoinTie.keys(session, flipped, rows, way.own().filters()).stream().toList());
      }
      anyOf.forEach(
          keys -> reached.add(new Reach(other, Restriction.Part.of(keys).and(ownNeeds(other)))));
    }
    return reached;
  }

  /** One hash join is cheaper than several, so an OR counts only where nothing else ties a row. */
  private List<Way> ways(String relation, List<String> known) {
    Needs its = needs(relation);
    return its.always().closest(known).isPresent() ? List.of(its.always()) : its.cases();
  }

  /** The relations in the order of their distance from the first ones, as far as ties lead. */
  private List<String> spread(List<String> first) {
    List<String> order = new ArrayList<>(first);
    for (int known = 0; known < order.size(); ) {
      known = order.size();
      List<String> before = List.copyOf(order);
      needs.keySet().stream()
          .filter(relation -> !before.contains(relation) && isReached(relation, before))
          .forEach(order::add);
    }
    return order;
  }

  private boolean isReached(String relation, List<String> known) {
    return needs(relation).cases().stream().allMatch(way -> way.closest(known).isPresent());
  }

  private Needs needs(String relation) {
    return requireNonNull(needs.get(relation), relation);
  }
}
