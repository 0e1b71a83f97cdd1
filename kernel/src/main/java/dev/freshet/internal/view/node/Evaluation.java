package dev.freshet.internal.view.node;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.view.prune.Restriction;
import dev.freshet.spi.Sql;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * One step of a tree of nodes, from one moment to the next. It remembers what each node gave, so
 * that a shared node is computed once, and it takes the states along.
 */
public final class Evaluation {
  /** At least the rows that were asked for, and about how many that makes. */
  private record Read(String rows, long size) {}

  private final Session session;
  private final Query query;
  private final Moment now;
  private final Instant timeBefore;
  private final Map<String, RowChange> inputChanges;
  private final States states;
  private final ReadBudget budget;
  private final Map<ViewNode, Optional<RowChange>> changes = new HashMap<>();
  private final Map<ViewNode, Optional<RowChange>> settled = new HashMap<>();
  private final Map<ViewNode, String> valuesNow = new HashMap<>();
  private final Map<ViewNode, String> valuesBefore = new HashMap<>();
  private long rowsRead;

  /**
   * A step that ends at {@code now}.
   *
   * @param inputChanges what has changed in each input since the states were last brought along
   */
  public Evaluation(
      Session session,
      Query query,
      Moment now,
      Instant timeBefore,
      Map<String, RowChange> inputChanges,
      States states,
      ReadBudget budget) {
    this.session = session;
    this.query = query;
    this.now = now;
    this.timeBefore = timeBefore;
    this.inputChanges = inputChanges;
    this.states = states;
    this.budget = budget;
  }

  /**
   * A step in which nothing changes. It can give rows, and it fills the states that are missing.
   */
  public static Evaluation at(Session session, Query query, Moment moment, States states) {
    return new Evaluation(
        session, query, moment, moment.time(), Map.of(), states, ReadBudget.unlimited());
  }

  /** The node's change. For most nodes it is SQL that has yet to run. */
  public Optional<RowChange> changeOf(ViewNode node) {
    return once(changes, node, () -> node.change(this));
  }

  /** The node's change, summed into a table. */
  public Optional<RowChange> settledChangeOf(ViewNode node) {
    return once(
        settled,
        node,
        () ->
            changeOf(node)
                .map(change -> change.summed(session, query.mayCollate()))
                .filter(change -> session.count(change.rows()) > 0));
  }

  /** A relation of all the node's rows. */
  public String all(ViewNode node) {
    return node.restrict(this, Restriction.ALL);
  }

  /** A relation of exactly the node's rows that the restriction asks for. */
  public String exactly(ViewNode node, Restriction wanted) {
    Read read = read(node, wanted);
    return wanted.filter(session, read.rows(), node.fields().size(), read.size());
  }

  /** See {@link ViewNode#linearOver}. */
  public UnaryOperator<String> linearOver(ViewNode node, String input, String rows) {
    return node.linearOver(this, input, rows);
  }

  /** See {@link ViewNode#touched}. */
  public Optional<String> touched(ViewNode node, List<Field> columns) {
    return node.touched(this, columns);
  }

  /**
   * The rows that were read again although they did not change: to restate them, or their groups.
   */
  public long rowsRead() {
    return rowsRead;
  }

  Session session() {
    return session;
  }

  boolean mayCollate() {
    return query.mayCollate();
  }

  void countRead(String table) {
    rowsRead += session.count(table);
  }

  Input input(String name) {
    return now.input(name);
  }

  String read(String input, List<Bounds> anyOf) {
    budget.spend(input, input(input), anyOf);
    return input(input).within(anyOf);
  }

  Optional<RowChange> changeOfInput(String name) {
    return Optional.ofNullable(inputChanges.get(name));
  }

  boolean isStep() {
    return !inputChanges.isEmpty() || !timeBefore.equals(now.time());
  }

  /**
   * A stored node's state, which the node must bring along in its {@link ViewNode#change}.
   *
   * @param fill a relation of its rows, in case it is missing
   */
  StateTable state(ViewNode node, StateTable.Layout layout, Supplier<String> fill) {
    return states.of(node.name(), layout, fill);
  }

  /** The rows that the restriction asks for, with the change among them, read once into a table. */
  Versions fetch(ViewNode node, Restriction wanted, Optional<RowChange> change) {
    if (change.isEmpty()) {
      return Versions.unchanged(session.materialize("from " + exactly(node, wanted)));
    }
    Read read = read(node, wanted);
    String changed = change.get().rows();
    long size =
        session.isMaterialized(changed)
            ? Math.max(read.size(), session.count(changed))
            : Restriction.UNCOUNTED;
    String both =
        Sql.of(
                "(select {columns}, 0::bigint as _fr_count from {now} union all select {columns}, _fr_count from {change})")
            .with("columns", Sql.each(node.fields(), Field::quoted))
            .with("now", read.rows())
            .with("change", changed)
            .build();
    String table =
        session.materialize("from " + wanted.filter(session, both, node.fields().size() + 1, size));
    return new Versions(
        RowChange.project(table + " where _fr_count = 0", node.fields()),
        table,
        Optional.of(change.get().in(table)),
        query.mayCollate());
  }

  /** At least the rows that the restriction asks for, as SQL that reads them each time. */
  Versions stream(ViewNode node, Restriction wanted, Optional<RowChange> change) {
    String rows = node.restrict(this, wanted.onColumns());
    return new Versions(rows, rows, change, query.mayCollate());
  }

  /** Puts this moment's values into SQL. */
  UnaryOperator<String> valuesNow(Map<String, ViewNode> scalars) {
    return values(
        scalars, now.time(), node -> once(valuesNow, node, () -> literal(node, all(node))));
  }

  /** Puts the values from before the step into SQL. */
  UnaryOperator<String> valuesBefore(Map<String, ViewNode> scalars) {
    return values(scalars, timeBefore, node -> once(valuesBefore, node, () -> valueBefore(node)));
  }

  private Read read(ViewNode node, Restriction wanted) {
    if (node instanceof ScanNode scan) {
      List<Bounds> anyOf = wanted.onColumns().bounds(session);
      return new Read(scan.within(this, anyOf), input(scan.name()).rowsWithin(anyOf));
    }
    return new Read(node.restrict(this, wanted.onColumns()), Restriction.UNCOUNTED);
  }

  private String valueBefore(ViewNode node) {
    Optional<RowChange> change = settledChangeOf(node);
    return change.isPresent()
        ? literal(node, change.get().removed())
        : once(valuesNow, node, () -> literal(node, all(node)));
  }

  private UnaryOperator<String> values(
      Map<String, ViewNode> scalars, Instant time, Function<ViewNode, String> literalOf) {
    return sql ->
        query
            .placeholders()
            .fill(
                sql,
                name ->
                    name.equals(Placeholders.CLOCK)
                        ? Placeholders.literal(time)
                        : literalOf.apply(requireNonNull(scalars.get(name), name)));
  }

  /** The one value of a relation of at most one row. */
  private String literal(ViewNode node, String rows) {
    String value = node.fields().get(0).quoted();
    return session.rows("select " + value + "::varchar from " + rows).stream()
        .flatMap(row -> Optional.ofNullable(row.textOrNull(0)).stream())
        .map(Sql::text)
        .findFirst()
        .orElse("null");
  }

  /** A node asks for its children's results meanwhile, which computeIfAbsent does not allow. */
  private static <T> T once(Map<ViewNode, T> known, ViewNode node, Supplier<T> compute) {
    T value = known.get(node);
    if (value == null) {
      value = compute.get();
      known.put(node, value);
    }
    return value;
  }
}
