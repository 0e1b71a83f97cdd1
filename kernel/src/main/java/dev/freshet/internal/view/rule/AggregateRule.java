package dev.freshet.internal.view.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.sql.Syntax;
import dev.freshet.internal.view.node.ViewNode;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An aggregate is parted into its rows, its groups, and what is computed from the groups.
 *
 * <pre>
 * select k, avg(x * 2) from a join b using (id) group by k having count(*) > 1
 *   => Join: select c0, m0 / m1 from below where rows > 1
 *        Additive by c0: count(*) as rows, sum(c1) as m0, count(c1) as m1
 *          Join: select k as c0, x * 2 as c1 from a join b using (id)
 * </pre>
 *
 * The groups are an Additive node if {@link Measures} can keep every aggregate, and else a Keyed
 * one. Each grouping set has its own, over the same rows.
 */
final class AggregateRule {
  private final TreeBuilder builder;
  private final SelectBlock block;
  private final Lowering lowering;
  private final List<ObjectNode> keyExpressions;
  private final Map<JsonNode, String> keys = new LinkedHashMap<>();

  /** By the identity of each aggregate, the same call over the columns below. */
  private final Map<JsonNode, ObjectNode> calls = new LinkedHashMap<>();

  /** The keys that each GROUPING() asks about. */
  private final List<List<String>> groupings = new ArrayList<>();

  private AggregateRule(TreeBuilder builder, SelectBlock block) {
    this.builder = builder;
    this.block = block;
    this.lowering = new Lowering(block);
    this.keyExpressions = SelectBlock.objects(block.tree().path("group_expressions"));
    keyExpressions.forEach(key -> keys.put(block.identity(key), lowering.name(key)));
  }

  static ViewNode apply(TreeBuilder builder, SelectBlock block, Wanted goal) {
    return EarlyGroups.ofLeftJoin(builder, block)
        .map(select -> builder.node(select, goal))
        .orElseGet(() -> new AggregateRule(builder, block).build(goal));
  }

  private ViewNode build(Wanted goal) {
    List<ObjectNode> late = new ArrayList<>(block.items());
    block.clause("having").ifPresent(late::add);
    late.forEach(expression -> above(expression, Map.of()));
    ViewNode rows =
        builder.cut(
            lowering.into(block.without("group_expressions", "group_sets", "having", "modifiers")));

    List<ObjectNode> lowered = calls.values().stream().distinct().toList();
    Groups groups =
        Measures.of(builder, rows, lowered)
            .orElseGet(() -> new RecomputedGroups(builder, rows, lowered));
    Map<JsonNode, ObjectNode> results = new HashMap<>();
    calls.forEach((identity, call) -> results.put(identity, groups.result(call)));

    ObjectNode top =
        Syntax.select(
            block.items().stream().map(item -> above(item, results)).toList(),
            withKeysByName(Syntax.table(ofAllSets(groups).name()), late));
    block.clause("having").ifPresent(having -> top.set("where_clause", above(having, results)));
    return builder.node(top, goal);
  }

  /** The expression over the groups' columns. It notes each aggregate that has no result yet. */
  private ObjectNode above(ObjectNode expression, Map<JsonNode, ObjectNode> results) {
    return Syntax.replace(
        expression,
        node -> {
          if (!node.has("class")) {
            return Optional.of(node).filter(Syntax::isSubqueryBody);
          }
          JsonNode identity = block.identity(node);
          if (Syntax.isAggregate(node)) {
            calls.computeIfAbsent(identity, key -> lowered(node));
            return Optional.of(results.getOrDefault(identity, node));
          }
          if (Syntax.text(node, "type").equals("GROUPING_FUNCTION")) {
            return Optional.of(grouping(node));
          }
          return Optional.ofNullable(keys.get(identity)).map(Syntax::column);
        });
  }

  /** Constants stay, since many aggregates take one as a setting. */
  private ObjectNode lowered(ObjectNode call) {
    if (call.path("qualified_name").path("path").size() > 1
        || call.path("export_state").asBoolean()) {
      throw new NoFit("an aggregate that is called as a method");
    }
    boolean lowersAll = Measures.mayKeep(call);
    return Syntax.replaceBelow(
        Syntax.unaliased(call),
        node ->
            node.has("class")
                ? Optional.of(!lowersAll && builder.isFixed(node) ? node : lowering.column(node))
                : Optional.empty());
  }

  private ObjectNode grouping(ObjectNode call) {
    List<String> asked = new ArrayList<>();
    for (JsonNode argument : call.path("children")) {
      asked.add(
          Optional.ofNullable(keys.get(block.identity(argument)))
              .orElseThrow(() -> new NoFit("GROUPING() of something that is no key")));
    }
    if (!groupings.contains(asked)) {
      groupings.add(asked);
    }
    return Syntax.column("_fr_grouping" + groupings.indexOf(asked));
  }

  private ViewNode ofAllSets(Groups groups) {
    List<List<String>> sets = new ArrayList<>();
    for (JsonNode set : block.tree().path("group_sets")) {
      sets.add(
          Syntax.texts(set).stream()
              .map(index -> lowering.name(keyExpressions.get(Integer.parseInt(index))))
              .distinct()
              .toList());
    }
    if (sets.size() == 1 && groupings.isEmpty()) {
      return groups.by(sets.get(0));
    }
    List<String> branches = new ArrayList<>();
    for (List<String> set : sets) {
      List<String> items = new ArrayList<>(List.of("*"));
      for (List<String> asked : groupings) {
        long bits = 0;
        for (String key : asked) {
          bits = bits << 1 | (set.contains(key) ? 0 : 1);
        }
        items.add(bits + "::bigint as _fr_grouping" + groupings.indexOf(asked));
      }
      branches.add(
          "select " + String.join(", ", items) + " from " + Sql.name(groups.by(set).name()));
    }
    return builder.cut(
        Syntax.parse(builder.session(), String.join(" union all by name ", branches)));
  }

  /** A correlated subquery above the groups finds their keys under the names that they had. */
  private ObjectNode withKeysByName(ObjectNode groups, List<ObjectNode> late) {
    boolean isCorrelated =
        late.stream()
            .anyMatch(
                expression ->
                    Syntax.hasOwn(
                        expression,
                        node ->
                            Syntax.is(node, "SUBQUERY")
                                && builder
                                    .catalog()
                                    .describe(node.path("subquery").path("node"))
                                    .isEmpty()));
    if (!isCorrelated) {
      return groups;
    }
    Map<String, List<String>> byTable = new LinkedHashMap<>();
    keys.forEach(
        (identity, column) -> {
          List<String> names = Syntax.texts(identity.path("column_names"));
          if (names.size() == 2) {
            byTable
                .computeIfAbsent(names.get(0), table -> new ArrayList<>())
                .add(column + " as " + Sql.name(names.get(1)));
          }
        });
    StringBuilder from = new StringBuilder("from " + Sql.name(Syntax.text(groups, "table_name")));
    byTable.forEach(
        (table, columns) ->
            from.append(
                ", lateral (select %s) %s".formatted(String.join(", ", columns), Sql.name(table))));
    return (ObjectNode) Syntax.parse(builder.session(), from.toString()).path("from_table");
  }
}
