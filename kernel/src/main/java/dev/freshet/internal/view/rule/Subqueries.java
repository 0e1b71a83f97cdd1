package dev.freshet.internal.view.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.DuckType;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Syntax;
import dev.freshet.internal.view.node.ViewNode;
import java.util.Optional;

/**
 * Makes nodes of the subqueries that combine rows and are not correlated. The others stay in their
 * SELECT, so that joins and filters at several levels are still one statement.
 *
 * <pre>
 * select * from t join (select k, sum(x) from u group by k) s using (k) where v > (select avg(v) from t)
 *   => select * from t join node1 s using (k) where v > 'the value of node2'::double
 * </pre>
 */
final class Subqueries {
  private final TreeBuilder builder;

  private Subqueries(TreeBuilder builder) {
    this.builder = builder;
  }

  static ObjectNode cut(TreeBuilder builder, ObjectNode query) {
    return Syntax.replaceBelow(query, new Subqueries(builder)::replacement);
  }

  private Optional<ObjectNode> replacement(ObjectNode node) {
    JsonNode body = node.path("subquery").path("node");
    if (Syntax.isOf(node, "SUBQUERY")) {
      boolean isConstant = builder.catalog().tablesOf(body).isEmpty();
      return (staysInline(body) && !isConstant ? Optional.<ViewNode>empty() : cut(body))
          .map(cut -> Syntax.inPlaceOf(node, Syntax.table(cut.name())));
    }
    if (Syntax.isOf(node, "PIVOT")) {
      return PivotRule.apply(builder, node);
    }
    if (Syntax.isOf(node, "TABLE_FUNCTION")) {
      return generator(node);
    }
    if (!Syntax.is(node, "SUBQUERY")) {
      return Optional.empty();
    }
    boolean isValue = Syntax.text(node, "subquery_type").equals("SCALAR") && hasAtMostOneRow(body);
    return (staysInline(body) && !isValue ? Optional.<ViewNode>empty() : cut(body))
        .map(cut -> isValue && isSimple(cut) ? placeholder(cut) : over(node, cut))
        .or(
            () ->
                EarlyGroups.ofSubquery(builder, node)
                    .map(grouped -> Syntax.replaceBelow(grouped, this::replacement)));
  }

  /** A table function that reads no column is a table like any other, which can drive a join. */
  private Optional<ObjectNode> generator(ObjectNode call) {
    JsonNode function = call.path("function");
    if (Syntax.has(
        function, node -> Syntax.is(node, "COLUMN_REF") || Syntax.is(node, "SUBQUERY"))) {
      return Optional.empty();
    }
    String alias = call.has("alias") ? Syntax.text(call, "alias") : Syntax.functionName(function);
    return cut(Syntax.selectAll(call)).map(cut -> Syntax.table(cut.name()).put("alias", alias));
  }

  private Optional<ViewNode> cut(JsonNode body) {
    return Syntax.has(body, Syntax::isRandom) || builder.catalog().describe(body).isEmpty()
        ? Optional.empty()
        : Optional.of(builder.cut(body));
  }

  private ObjectNode over(ObjectNode subquery, ViewNode cut) {
    ObjectNode rest =
        Syntax.replaceBelow(subquery.deepCopy().without("subquery"), this::replacement);
    rest.putObject("subquery").set("node", Syntax.selectAll(Syntax.table(cut.name())));
    return rest;
  }

  private ObjectNode placeholder(ViewNode cut) {
    Field value = cut.fields().get(0);
    return Syntax.fill(
        builder.session(),
        "_0::" + value.type(),
        Syntax.string(builder.placeholders().of(cut.name())));
  }

  private static boolean isSimple(ViewNode node) {
    return node.fields().size() == 1
        && node.plainFields().equals(node.fields())
        && isSimple(node.fields().get(0).duckType());
  }

  private static boolean staysInline(JsonNode query) {
    return Syntax.isOf(query, "SELECT_NODE")
        && !query.path("cte_map").has("map")
        && !SelectBlock.combinesRows(query);
  }

  private static boolean hasAtMostOneRow(JsonNode query) {
    Optional<ObjectNode> limit = SelectBlock.modifier(query, SelectBlock.LIMIT);
    if (limit.isPresent()
        && Syntax.text(limit.get(), "limit_type").equals("ROW_COUNT")
        && limit.get().path("limit").path("literal").path("text").asText().equals("1")) {
      return true;
    }
    if (!Syntax.isOf(query, "SELECT_NODE")
        || Syntax.hasOwn(query.path("select_list"), Syntax::isUnnest)) {
      return false;
    }
    if (SelectBlock.aggregates(query)) {
      return !query.has("group_sets")
          && Syntax.text(query, "aggregate_handling").equals("STANDARD_HANDLING");
    }
    JsonNode from = query.path("from_table");
    return Syntax.isOf(from, "SUBQUERY") && hasAtMostOneRow(from.path("subquery").path("node"));
  }

  /** Its text says all about such a value. */
  private static boolean isSimple(DuckType type) {
    return type.isExactNumber()
        || type.isFloat()
        || type.is("BOOLEAN", "VARCHAR", "DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE");
  }
}
