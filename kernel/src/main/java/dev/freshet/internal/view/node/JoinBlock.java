package dev.freshet.internal.view.node;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.view.prune.JoinPaths;
import dev.freshet.internal.view.prune.JoinPaths.Reach;
import dev.freshet.internal.view.prune.Restriction;
import dev.freshet.spi.Load;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * One SELECT that combines no rows, with at least one {@link JoinPaths#linear linear} table.
 *
 * <p>Take {@code a join b left join c}. A result row is new if it has an added row of {@code a}, or
 * else one of {@code b}, and likewise for the removed ones:
 *
 * <pre>
 * change = Q(a added, b now,    c now)    + Q(a kept, b added,   c now)
 *        - Q(a removed, b before, c before) - Q(a kept, b removed, c before)
 * </pre>
 *
 * Each term pairs only rows that existed together, and each reads the other tables only within the
 * keys of its changed rows. A change of {@code c} has no term of its own. The rows of {@code a} or
 * {@code b} that it may affect count as removed and added again. Where the other tables are the
 * same in a table's two terms, {@link SignedSql} makes them one.
 */
public record JoinBlock(
    Template template, JoinPaths paths, SignedSql signed, PlainTruncations plain) {
  public JoinBlock(Template template, JoinPaths paths) {
    this(template, paths, new SignedSql(), new PlainTruncations(template));
  }

  /** Up to here, the rows that join a change are worth reading once into a table. */
  private static final long MOST_ROWS_OF_A_SMALL_CHANGE = 100_000;

  Optional<RowChange> change(Evaluation evaluation) {
    Map<String, RowChange> changes = changesOfTables(evaluation);
    Optional<Map<String, List<Restriction.Part>>> affected = affected(evaluation, changes);
    if (affected.isEmpty()) {
      return Optional.of(template.changeOverAll(evaluation));
    }
    affected
        .get()
        .forEach((name, parts) -> restate(evaluation, name, new Restriction(parts), changes));

    List<RowChange> terms = new ArrayList<>();
    Set<String> done = new HashSet<>();
    for (String start : paths.linear()) {
      if (changes.containsKey(start)) {
        RowChange own = relevant(evaluation.session(), start, changes.get(start));
        RowChange joining = pastFilters(evaluation, start, own, changes.keySet());
        around(evaluation, start, joining.rows(), changes, done)
            .ifPresent(others -> terms.add(term(evaluation, start, joining, others, done)));
        done.add(start);
      }
    }
    return terms.isEmpty() ? Optional.empty() : Optional.of(RowChange.together(terms));
  }

  /**
   * The rows over any part of some rows of one linear table, with the others as they are now.
   *
   * @param rows cheap to read twice
   */
  UnaryOperator<String> over(Evaluation evaluation, String start, String rows) {
    Optional<Map<String, Versions>> others = around(evaluation, start, rows, Map.of(), Set.of());
    UnaryOperator<String> values = evaluation.valuesNow(template.scalars());
    Template fastest = plain.in(evaluation.session());
    return part ->
        others.isEmpty()
            ? Field.noRows(template.fields())
            : fastest.over(
                name -> name.equals(start) ? part : requireNonNull(others.get().get(name)).now(),
                values);
  }

  /**
   * A row may have come and gone. That does no harm while one linear table alone has changed, so
   * rows that are at hand are then taken as they are.
   */
  private Map<String, RowChange> changesOfTables(Evaluation evaluation) {
    List<String> changed =
        template.tables().keySet().stream()
            .filter(name -> evaluation.changeOf(template.table(name)).isPresent())
            .toList();
    boolean isAlone = changed.size() == 1 && !template.hasNewValues(evaluation);
    Map<String, RowChange> changes = new HashMap<>();
    for (String name : changed) {
      ViewNode child = template.table(name);
      boolean isAtHand =
          child instanceof ScanNode
              || (child instanceof AdditiveNode && template.tables().size() == 1);
      boolean asItIs = isAlone && isAtHand && paths.linear().contains(name);
      (asItIs ? evaluation.changeOf(child) : evaluation.settledChangeOf(child))
          .ifPresent(change -> changes.put(name, change));
    }
    return changes;
  }

  /** Rows that fail their own conditions should not make other tables be read. */
  private RowChange relevant(Session session, String table, RowChange change) {
    Restriction.Part needs = paths.ownNeeds(table);
    if (needs.filters().isEmpty()
        || paths.from(table).isEmpty()
        || !session.isMaterialized(change.rows())) {
      return change;
    }
    String passing = Restriction.ALL.and(needs).filter(change.rows());
    return change.in(passing).held(session);
  }

  /**
   * Nor should those that a small table rules out by a condition of its own, such as the suppliers
   * outside one nation.
   */
  private RowChange pastFilters(
      Evaluation evaluation, String start, RowChange change, Set<String> changed) {
    Session session = evaluation.session();
    List<String> others = paths.from(start);
    if (others.size() < 2 || !session.isMaterialized(change.rows())) {
      return change;
    }
    Map<String, String> filters = new LinkedHashMap<>();
    for (String name : others) {
      Restriction.Part needs = paths.ownNeeds(name);
      if (!needs.filters().isEmpty()
          && !changed.contains(name)
          && paths.isTied(start, name)
          && template.table(name) instanceof ScanNode scan
          && evaluation.input(scan.name()).rowsWithin(List.of(Bounds.ANY))
              < session.count(change.rows())) {
        filters.put(name, fetchNow(evaluation, name, Restriction.ALL.and(needs)));
      }
    }
    return filters.isEmpty()
        ? change
        : change.within(session, paths.joining(session, start, filters));
  }

  private RowChange term(
      Evaluation evaluation,
      String start,
      RowChange own,
      Map<String, Versions> others,
      Set<String> done) {
    Function<String, Versions> rowsOf = name -> requireNonNull(others.get(name));
    Map<String, String> now = new HashMap<>(Map.of(start, own.added()));
    Map<String, String> before = new HashMap<>(Map.of(start, own.removed()));
    for (String name : others.keySet()) {
      Versions rows = rowsOf.apply(name);
      now.put(name, done.contains(name) ? rows.kept() : rows.now());
      before.put(name, done.contains(name) ? rows.kept() : rows.before());
    }
    boolean othersStay =
        others.keySet().stream()
            .allMatch(name -> requireNonNull(now.get(name)).equals(before.get(name)));
    Template fastest = plain.in(evaluation.session());
    Optional<String> both =
        othersStay
                && !template.hasNewValues(evaluation)
                && template.table(start).visibleFields().stream()
                    .noneMatch(field -> field.name().equalsIgnoreCase(Load.COUNT))
            ? signed.of(evaluation.session(), fastest.sql(), start)
            : Optional.empty();
    if (both.isPresent()) {
      now.put(start, own.hasCopies() ? own.oneByOne() : own.rows());
      return template.signed(
          both.get(),
          start,
          name -> requireNonNull(now.get(name)),
          evaluation.valuesNow(template.scalars()));
    }
    return RowChange.between(
        fastest.over(
            name -> requireNonNull(now.get(name)), evaluation.valuesNow(template.scalars())),
        fastest.over(
            name -> requireNonNull(before.get(name)), evaluation.valuesBefore(template.scalars())),
        template.fields());
  }

  /**
   * The rows of each other table that matter to some rows of one. Empty if they give no result.
   *
   * @param done the tables of which only the kept rows count. They are read first, since rows that
   *     come and go together, as an order and its lines do, leave none.
   */
  private Optional<Map<String, Versions>> around(
      Evaluation evaluation,
      String start,
      String rows,
      Map<String, RowChange> changes,
      Set<String> done) {
    Session session = evaluation.session();
    List<String> order = paths.from(start, done);
    boolean isCounted =
        !order.isEmpty() && (session.isMaterialized(rows) || changes.containsKey(start));
    long size = isCounted ? session.count(rows) : 0;
    if (isCounted && size == 0) {
      return Optional.empty();
    }
    boolean isSmall =
        isCounted && session.isMaterialized(rows) && size <= MOST_ROWS_OF_A_SMALL_CHANGE;
    Map<String, String> known = new LinkedHashMap<>(Map.of(start, rows));
    Map<String, Versions> others = new HashMap<>();
    List<String> sought = worthSeeking(evaluation, order, changes.keySet());
    for (String name : sought) {
      ViewNode child = template.table(name);
      Optional<RowChange> change = Optional.ofNullable(changes.get(name));
      boolean leadsOn =
          sought.subList(sought.indexOf(name) + 1, sought.size()).stream()
              .anyMatch(later -> paths.isTied(later, name));
      boolean isPlain = !leadsOn && change.isEmpty() && child instanceof ScanNode;
      if (isPlain && isOutnumbered(evaluation, child, List.of(Bounds.ANY), size)) {
        continue;
      }
      Optional<Versions> near = Optional.empty();
      if (isPlain && template.tables().size() == 2) {
        Lookups lookup = new Lookups(evaluation, paths, start, rows, name, (ScanNode) child);
        if (isSmall) {
          near = Optional.of(lookup.ofFew());
        } else if (template.table(start) instanceof ScanNode) {
          near = lookup.ofMany();
        }
      }
      if (near.isPresent()) {
        others.put(name, near.get());
        continue;
      }
      Restriction wanted = paths.joining(session, name, known);
      if (isSmall || !isPlain) {
        Versions fetched = evaluation.fetch(child, wanted, change).weighed(session);
        if (done.contains(name)) {
          if (fetched.areAllNew()) {
            return Optional.empty();
          }
          fetched = Versions.unchanged(session.materialize("from " + fetched.kept()));
        }
        if (paths.linear().contains(name) && session.count(fetched.either()) == 0) {
          return Optional.empty();
        }
        known.put(name, fetched.either());
        others.put(name, fetched);
      } else {
        others.put(name, evaluation.stream(child, wanted, change));
      }
    }
    template
        .tables()
        .forEach(
            (name, child) -> {
              if (!name.equals(start) && !others.containsKey(name)) {
                Restriction own = Restriction.ALL.and(paths.ownNeeds(name));
                others.put(
                    name, evaluation.stream(child, own, Optional.ofNullable(changes.get(name))));
              }
            });
    return Optional.of(others);
  }

  /** A tiny input is joined as it is, unless the way to a larger one leads through it. */
  private List<String> worthSeeking(
      Evaluation evaluation, List<String> order, Set<String> changed) {
    List<String> sought = new ArrayList<>();
    for (int at = order.size() - 1; at >= 0; at--) {
      String name = order.get(at);
      if (changed.contains(name)
          || sought.stream().anyMatch(later -> paths.isTied(later, name))
          || !(template.table(name) instanceof ScanNode scan
              && evaluation.input(scan.name()).isTiny())) {
        sought.add(0, name);
      }
    }
    return sought;
  }

  /**
   * Finding the bounds of a large change costs more than to read an input of about as many rows.
   */
  static boolean isOutnumbered(
      Evaluation evaluation, ViewNode scan, List<Bounds> within, long changedRows) {
    return changedRows > MOST_ROWS_OF_A_SMALL_CHANGE
        && evaluation.input(scan.name()).rowsWithin(within) <= 2 * changedRows;
  }

  /**
   * By linear table, the rows that a change of another table or of a value may affect. Empty if
   * that is all rows.
   */
  private Optional<Map<String, List<Restriction.Part>>> affected(
      Evaluation evaluation, Map<String, RowChange> changes) {
    Session session = evaluation.session();
    Deque<Reach> open = new ArrayDeque<>();
    if (template.hasNewValues(evaluation)) {
      UnaryOperator<String> before = evaluation.valuesBefore(template.scalars());
      UnaryOperator<String> now = evaluation.valuesNow(template.scalars());
      if (paths.moving().affectAll(session, before, now)) {
        return Optional.empty();
      }
      open.addAll(paths.moving().crossed(session, before, now));
    }
    for (String name : template.tables().keySet()) {
      RowChange change = changes.get(name);
      if (change != null
          && !paths.linear().contains(name)
          && !follow(evaluation, name, change.rows(), open)) {
        return Optional.empty();
      }
    }
    Map<String, List<Restriction.Part>> affected = new LinkedHashMap<>();
    while (!open.isEmpty()) {
      Reach reach = open.remove();
      if (paths.linear().contains(reach.relation())) {
        affected.computeIfAbsent(reach.relation(), name -> new ArrayList<>()).add(reach.rows());
      } else {
        // A row that is gone from this table is in its own change, and is followed from there.
        String rows =
            fetchNow(evaluation, reach.relation(), new Restriction(List.of(reach.rows())));
        if (!follow(evaluation, reach.relation(), rows, open)) {
          return Optional.empty();
        }
      }
    }
    return Optional.of(affected);
  }

  /** Adds what some rows of a table lead to. False if they matter and cannot be followed. */
  private boolean follow(Evaluation evaluation, String name, String rows, Deque<Reach> open) {
    Session session = evaluation.session();
    if (!paths.canTrace(name)) {
      return session.count(Restriction.ALL.and(paths.ownNeeds(name)).filter(rows)) == 0;
    }
    if (session.count(rows) > 0) {
      open.addAll(
          paths.reachedBy(session, name, rows, wanted -> fetchNow(evaluation, name, wanted)));
    }
    return true;
  }

  private String fetchNow(Evaluation evaluation, String name, Restriction wanted) {
    return evaluation.fetch(template.table(name), wanted, Optional.empty()).now();
  }

  /** Adds unchanged rows to a linear table's change, as both removed and added. */
  private void restate(
      Evaluation evaluation, String name, Restriction wanted, Map<String, RowChange> changes) {
    Session session = evaluation.session();
    ViewNode child = template.table(name);
    Optional<RowChange> own = Optional.ofNullable(changes.get(name));
    Versions fetched = evaluation.fetch(child, wanted, own).weighed(session);
    if (fetched.areAllNew()) {
      return;
    }
    String rows = own.isEmpty() ? fetched.now() : session.materialize("from " + fetched.kept());
    evaluation.countRead(rows);
    if (session.count(rows) > 0) {
      List<RowChange> both = new ArrayList<>(own.stream().toList());
      both.add(RowChange.between(rows, rows, child.fields()));
      changes.put(name, RowChange.together(both).held(session));
    }
  }
}
