package dev.freshet.internal.view.node;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.view.prune.Keys;
import dev.freshet.internal.view.prune.Restriction;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Counts, sums and extremes by group. Each group's values are stored, and a change is added to
 * them, so the cost follows the changed rows however large the group. A group is read again only
 * when one of its {@link Measure}s has gone stale.
 *
 * <p>Its columns are the keys, {@link #ROWS}, and each measure's result.
 */
public final class AdditiveNode extends ViewNode {
  /** The number of rows in the group. */
  public static final Field ROWS = new Field("_fr_rows", "BIGINT");

  private final ViewNode child;
  private final List<Field> keys;
  private final List<Measure> measures;
  private final StateTable.Layout layout;

  /**
   * Groups the child's rows.
   *
   * @param keys columns of the child; without any there is one group, even of no rows
   */
  public AdditiveNode(String name, ViewNode child, List<Field> keys, List<Measure> measures) {
    super(
        new Heading(name, columns(keys, measures, measure -> List.of(measure.result())), Set.of()),
        List.of(child),
        Set.of());
    this.child = child;
    this.keys = keys;
    this.measures = measures;
    this.layout = new StateTable.Layout(columns(keys, measures, Measure::fields), keys);
  }

  @Override
  Optional<RowChange> change(Evaluation evaluation) {
    // A row that came and went would pass for an extreme, or move a float sum's last digit.
    Optional<RowChange> below =
        measures.stream().anyMatch(Measure::canGoStale)
            ? evaluation.settledChangeOf(child)
            : evaluation.changeOf(child);
    if (below.isEmpty()) {
      return Optional.empty();
    }
    Session session = evaluation.session();
    String delta =
        session.materialize(
            byGroup("coalesce(sum(_fr_count), 0)", Measure::delta, below.get().oneByOne()));
    if (session.count(delta) == 0) {
      return Optional.empty();
    }
    StateTable state = state(evaluation);
    String stored = state.fetch(groupsOf(session, delta));
    String groups = refreshed(evaluation, state.hold(merged(delta, stored)));
    state.replace(delta, stored, groups);
    return Optional.of(
        RowChange.between(
            RowChange.project(groups, fields()), RowChange.project(stored, fields()), fields()));
  }

  @Override
  String restrict(Evaluation evaluation, Restriction wanted) {
    evaluation.changeOf(this);
    return RowChange.project(state(evaluation).rows(wanted), fields());
  }

  @Override
  public String describe() {
    String stores = measures.isEmpty() ? "a count" : "its counts, sums and extremes";
    return keys.isEmpty()
        ? "total: adds the change; stores " + stores
        : "aggregate: adds the change; stores " + stores + " for each group";
  }

  @Override
  public boolean isStored() {
    return true;
  }

  /** A query of each touched group's new row, and whether it is stale. */
  private String merged(String delta, String stored) {
    List<String> items = new ArrayList<>();
    keys.forEach(
        key -> items.add("coalesce(_fr_o.%1$s, _fr_d.%1$s) as %1$s".formatted(key.quoted())));
    items.add("(coalesce(_fr_o._fr_rows, 0) + _fr_d._fr_rows)::bigint as _fr_rows");
    measures.forEach(measure -> items.addAll(measure.merged()));
    return Sql.of(
            """
            select * from (
              select {items}, coalesce({stale}, false) as _fr_stale
              from {delta} _fr_d left join {stored} _fr_o on {same})
            where _fr_rows > 0 or {always}""")
        .with("items", String.join(", ", items))
        .with(
            "stale",
            measures.stream()
                .map(measure -> " or (" + measure.stale() + ")")
                .collect(joining("", "false", "")))
        .with("delta", delta)
        .with("stored", stored)
        .with(
            "same",
            keys.stream()
                .map(
                    key ->
                        " and _fr_o.%1$s is not distinct from _fr_d.%1$s".formatted(key.quoted()))
                .collect(joining("", "true", "")))
        .with("always", String.valueOf(keys.isEmpty()))
        .build();
  }

  /** The merged groups, with the stale ones computed from their rows. */
  private String refreshed(Evaluation evaluation, String merged) {
    Session session = evaluation.session();
    String stale = "(from " + merged + " where _fr_stale)";
    if (measures.stream().noneMatch(Measure::canGoStale) || session.count(stale) == 0) {
      return merged;
    }
    String rows = evaluation.exactly(child, groupsOf(session, stale));
    return session.materialize(
        "select * exclude (_fr_stale) from %s where not _fr_stale union all %s"
            .formatted(merged, byGroup("count(*)", Measure::whole, rows)));
  }

  private Restriction groupsOf(Session session, String rows) {
    return keys.isEmpty()
        ? Restriction.ALL
        : Restriction.of(List.of(Keys.sameAs(session, rows, keys)));
  }

  private StateTable state(Evaluation evaluation) {
    return evaluation.state(
        this, layout, () -> "(" + byGroup("count(*)", Measure::whole, evaluation.all(child)) + ")");
  }

  private String byGroup(String count, Function<Measure, List<String>> aggregates, String rows) {
    List<String> items = new ArrayList<>(keys.stream().map(Field::quoted).toList());
    items.add(count + " as _fr_rows");
    measures.forEach(measure -> items.addAll(aggregates.apply(measure)));
    return Sql.of("select {items} from {rows} group by ({keys})")
        .with("items", String.join(", ", items))
        .with("rows", rows)
        .with("keys", Sql.each(keys, Field::quoted))
        .build();
  }

  private static List<Field> columns(
      List<Field> keys, List<Measure> measures, Function<Measure, List<Field>> own) {
    List<Field> columns = new ArrayList<>(keys);
    columns.add(ROWS);
    measures.forEach(measure -> columns.addAll(own.apply(measure)));
    return List.copyOf(columns);
  }
}
