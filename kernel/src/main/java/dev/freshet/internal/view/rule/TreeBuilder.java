package dev.freshet.internal.view.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.sql.Syntax;
import dev.freshet.internal.view.node.StateTable;
import dev.freshet.internal.view.node.Template;
import dev.freshet.internal.view.node.ViewNode;
import dev.freshet.internal.view.node.WholeNode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Applies the rules to a query, from its last operator down to its inputs. It reads no rows. */
public final class TreeBuilder {
  private final Session session;
  private final Query query;
  private final TreeOptions options;
  private final Catalog catalog;
  private final Consumer<JoinKey> groupable;

  private TreeBuilder(
      Session session, Query query, TreeOptions options, Consumer<JoinKey> groupable) {
    this.groupable = groupable;
    this.session = session;
    this.query = query;
    this.options = options;
    this.catalog = new Catalog(session, query);
  }

  /**
   * The root of the query's tree.
   *
   * @param groupable hears of each key that could be among the {@link TreeOptions#grouped}
   */
  public static ViewNode build(
      Session session, Query query, TreeOptions options, Consumer<JoinKey> groupable) {
    TreeBuilder builder = new TreeBuilder(session, query, options, groupable);
    Wanted goal = new Wanted(builder.catalog.nameFor("result"), query.output(), options.ignored());
    try {
      return builder.node(CteInlining.apply(query.tree()), goal);
    } catch (NoFit e) {
      return builder.asWritten(goal, String.valueOf(e.getMessage()));
    }
  }

  /** The node for a query that binds by itself. Other SQL can then name it as a table. */
  ViewNode cut(JsonNode select) {
    if (Syntax.has(select, Syntax::isRandom)) {
      throw new NoFit("a random value below a part that combines rows");
    }
    return branch(select);
  }

  /** As {@link #cut}, for a node whose rows are only passed on. */
  ViewNode branch(JsonNode select) {
    String name = catalog.nameFor(select);
    return catalog
        .find(name)
        .orElseGet(
            () ->
                catalog.add(
                    node(
                        (ObjectNode) select, new Wanted(name, catalog.require(select), Set.of()))));
  }

  ViewNode node(ObjectNode select, Wanted goal) {
    try {
      return byRule(select, goal).orElseGet(() -> JoinRule.apply(this, select, goal));
    } catch (NoFit e) {
      return Part.of(this, select, goal).whole(String.valueOf(e.getMessage()));
    }
  }

  private Optional<ViewNode> byRule(ObjectNode select, Wanted goal) {
    if (Syntax.isOf(select, "SET_OPERATION_NODE")) {
      return Optional.of(SetOperationRule.apply(this, select, goal));
    }
    if (!SelectBlock.combinesRows(select)) {
      return Optional.empty();
    }
    SelectBlock block = Normalization.of(this, select, goal.fields().size());
    if (block.limit().isPresent()) {
      return Optional.of(LimitRule.apply(this, block, goal));
    }
    if (block.distinct().isPresent()) {
      return Optional.of(DistinctRule.apply(this, block, goal));
    }
    return Optional.of(
        block.hasWindows()
            ? WindowRule.apply(this, block, goal)
            : AggregateRule.apply(this, block, goal));
  }

  /** Whether state may be kept for these columns of rows that come from these inputs. */
  boolean mayStore(Set<String> inputs, List<Field> fields) {
    return options.retracts()
        && Collections.disjoint(inputs, options.unfollowed())
        && StateTable.Layout.canHold(fields);
  }

  /** Whether to store an input in groups, where that could be done. */
  boolean groupsBy(JoinKey key) {
    groupable.accept(key);
    return options.grouped().contains(key);
  }

  /** Whether the expression has one value for all rows and all runs. */
  boolean isFixed(JsonNode expression) {
    return !Syntax.has(
        expression,
        node ->
            Syntax.is(node, "COLUMN_REF")
                || Syntax.is(node, "SUBQUERY")
                || Syntax.is(node, "STAR")
                || Syntax.is(node, "POSITIONAL_REFERENCE")
                || placeholders().nameIn(node.path("literal").path("text").asText()).isPresent());
  }

  Session session() {
    return session;
  }

  Catalog catalog() {
    return catalog;
  }

  TreeOptions options() {
    return options;
  }

  Placeholders placeholders() {
    return query.placeholders();
  }

  private ViewNode asWritten(Wanted goal, String reason) {
    Map<String, ViewNode> tables = new LinkedHashMap<>();
    query.inputs().forEach(input -> tables.put(input, catalog.find(input).orElseThrow()));
    boolean readsClock = query.text().contains(placeholders().of(Placeholders.CLOCK));
    return new WholeNode(
        new ViewNode.Heading(goal.name(), goal.fields(), Set.of()),
        new Template(query.text(), tables, Map.of(), readsClock, goal.fields()),
        reason,
        false);
  }
}
