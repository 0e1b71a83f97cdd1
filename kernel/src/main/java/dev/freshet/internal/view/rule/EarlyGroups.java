package dev.freshet.internal.view.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.DuckType;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Names;
import dev.freshet.internal.sql.Syntax;
import dev.freshet.internal.view.node.ScanNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Groups a table before it is joined, where its rows are only counted, summed or found to exist. A
 * change then meets one stored row for each key, instead of all rows that have it.
 *
 * <pre>
 * select c.id, count(o.x) from c left join o on o.c = c.id and o.y > 0 group by c.id
 *   => select c.id, coalesce(sum(p0), 0)
 *      from c left join (select c, count(x) as p0 from o where o.y > 0 group by c) o on o.c = c.id
 *      group by c.id
 * </pre>
 *
 * Likewise for the one table of an EXISTS, an IN or an aggregate subquery. It costs a state, so it
 * is done only for the {@link TreeOptions#grouped} keys.
 */
final class EarlyGroups {
  private static final Set<String> UNFIT =
      Set.of("SUBQUERY", "STAR", "POSITIONAL_REFERENCE", "LAMBDA", "WINDOW");

  private final TreeBuilder builder;
  private final JsonNode table;
  private final ScanNode input;
  private final String alias;
  private final List<JsonNode> filters = new ArrayList<>();
  private final Set<Field> equated = new LinkedHashSet<>();
  private final Set<Field> merged = new LinkedHashSet<>();
  private final Map<ObjectNode, String> parts = new LinkedHashMap<>();
  private boolean fits = true;

  private EarlyGroups(TreeBuilder builder, JsonNode table, ScanNode input) {
    this.builder = builder;
    this.table = table;
    this.input = input;
    this.alias = Syntax.text(table, table.has("alias") ? "alias" : "table_name");
  }

  /** An aggregate whose last join is a LEFT JOIN, with that table in groups. */
  static Optional<ObjectNode> ofLeftJoin(TreeBuilder builder, SelectBlock block) {
    JsonNode join = block.tree().path("from_table");
    boolean isLeft =
        Syntax.text(join, "join_type").equals("LEFT")
            && Syntax.text(join, "ref_type").equals("REGULAR");
    return of(builder, join.path("right"))
        .filter(any -> isLeft)
        .flatMap(rule -> rule.leftJoin(block.without("from_table"), join.deepCopy()));
  }

  /** A subquery expression, with its one table in groups. */
  static Optional<ObjectNode> ofSubquery(TreeBuilder builder, ObjectNode subquery) {
    ObjectNode copy = subquery.deepCopy();
    JsonNode body = copy.path("subquery").path("node");
    return of(builder, body.path("from_table"))
        .filter(any -> !body.has("modifiers") && !body.path("cte_map").has("map"))
        .flatMap(rule -> rule.body(copy, (ObjectNode) body))
        .map(select -> copy.set("subquery", copy.objectNode().set("node", select)));
  }

  private static Optional<EarlyGroups> of(TreeBuilder builder, JsonNode table) {
    return builder
        .catalog()
        .named(table)
        .filter(node -> node instanceof ScanNode && builder.mayStore(node.inputs(), List.of()))
        .filter(any -> Stream.of("column_name_alias", "sample").noneMatch(table::has))
        .map(node -> new EarlyGroups(builder, table, (ScanNode) node));
  }

  private Optional<ObjectNode> leftJoin(ObjectNode select, ObjectNode join) {
    Syntax.texts(join.path("using_columns")).forEach(name -> field(name).ifPresent(merged::add));
    equated.addAll(merged);
    split(join, "condition");
    ObjectNode rest = overParts(select);
    return groups(List.of(rest, join.path("condition")))
        .map(groups -> rest.set("from_table", join.set("right", groups)));
  }

  private Optional<ObjectNode> body(JsonNode subquery, ObjectNode select) {
    select.remove("from_table");
    List<ObjectNode> items = SelectBlock.objects(select.path("select_list"));
    String kind = Syntax.text(subquery, "subquery_type");
    if (!SelectBlock.aggregates(select)) {
      if (kind.equals("EXISTS") && items.stream().noneMatch(item -> item.has("alias"))) {
        select.putArray("select_list").add(Syntax.integer(1));
      } else if (kind.equals("ANY") && items.size() == 1) {
        own(items.get(0)).ifPresent(equated::add);
      } else {
        return Optional.empty();
      }
    }
    split(select, "where_clause");
    ObjectNode rest = overParts(select);
    return groups(List.of(rest)).map(groups -> rest.set("from_table", groups));
  }

  /** Moves the conditions on the table alone out of a clause, and notes what the rest equate. */
  private void split(ObjectNode parent, String clause) {
    List<JsonNode> staying = new ArrayList<>();
    Infallible infallible = new Infallible(builder, this::own);
    for (JsonNode condition : conjuncts(parent.path(clause))) {
      fits &= isPlain(condition);
      (infallible.test(condition) ? filters : staying).add(condition);
      if (Syntax.is(condition, "COMPARISON")
          && Syntax.text(condition, "type").equals("COMPARE_EQUAL")) {
        equate(condition.path("left"), condition.path("right"));
        equate(condition.path("right"), condition.path("left"));
      }
    }
    parent.remove(clause);
    allOf(staying).ifPresent(all -> parent.set(clause, all));
  }

  private void equate(JsonNode mine, JsonNode theirs) {
    if (!builder.isFixed(theirs) && !Syntax.has(theirs, this::mayBeOwn)) {
      own(mine).ifPresent(equated::add);
    }
  }

  /** The SELECT with each aggregate taken over the groups' own. */
  private ObjectNode overParts(ObjectNode select) {
    fits &= isPlain(select);
    return Syntax.replace(
        select, node -> Syntax.isAggregate(node) ? Optional.of(total(node)) : Optional.empty());
  }

  private ObjectNode total(ObjectNode call) {
    String function = Syntax.functionName(call);
    if (function.matches("min|max") && !Syntax.has(call, this::mayBeOwn)) {
      return call;
    }
    List<ObjectNode> arguments = Syntax.arguments(call);
    fits &=
        Measures.mayKeep(call)
            && !call.has("filter")
            && !call.path("distinct").asBoolean()
            && !call.path("export_state").asBoolean()
            && call.path("qualified_name").path("path").size() <= 1;
    if (arguments.isEmpty()) {
      // A row that joins nothing counts too.
      return fill("coalesce(sum(coalesce(_0, 1)), 0)::bigint", part(fill("count(*)")));
    }
    Optional<Field> column =
        own(arguments.get(0))
            .filter(field -> !merged.contains(field) && Infallible.isPlain(field.duckType()));
    Optional<ObjectNode> total = column.flatMap(field -> total(function, field));
    fits &= total.isPresent();
    return total.orElse(call);
  }

  private Optional<ObjectNode> total(String function, Field column) {
    ObjectNode value = Syntax.column(column.name());
    DuckType type = column.duckType();
    if (function.equals("count")) {
      return Optional.of(fill("coalesce(sum(_0), 0)::bigint", part(fill("count(_0)", value))));
    }
    if (function.matches("min|max") || (function.equals("sum") && type.isExactNumber())) {
      return Optional.of(fill(function + "(_0)", part(fill(function + "(_0)", value))));
    }
    return Optional.of(function)
        .filter(name -> name.equals("avg") && type.isExactNumber())
        .map(
            any ->
                Measures.average(
                    builder.session(),
                    total("sum", column).orElseThrow(),
                    total("count", column).orElseThrow(),
                    type));
  }

  private ObjectNode part(ObjectNode call) {
    return Syntax.column(parts.computeIfAbsent(call, any -> "_fr_p" + parts.size()));
  }

  /** The table in groups. Empty unless the rest of the SQL needs only its equated columns. */
  private Optional<ObjectNode> groups(List<JsonNode> rest) {
    boolean needsMore =
        rest.stream()
            .anyMatch(
                some ->
                    Syntax.has(
                        some,
                        node -> mayBeOwn(node) && own(node).filter(equated::contains).isEmpty()));
    if (!fits
        || needsMore
        || equated.isEmpty()
        || !equated.stream().allMatch(field -> Infallible.isPlain(field.duckType()))
        || !builder.groupsBy(
            new JoinKey(
                input.name(), equated.stream().map(Field::name).collect(Collectors.toSet())))) {
      return Optional.empty();
    }
    List<ObjectNode> keys = equated.stream().map(field -> Syntax.column(field.name())).toList();
    List<ObjectNode> items = new ArrayList<>();
    equated.forEach(field -> items.add(Syntax.aliased(Syntax.column(field.name()), field.name())));
    parts.forEach((call, name) -> items.add(Syntax.aliased(call, name)));
    ObjectNode select = Syntax.select(items, table);
    allOf(filters).ifPresent(all -> select.set("where_clause", all));
    select.putArray("group_expressions").addAll(keys);
    ArrayNode set = select.putArray("group_sets").addArray();
    keys.forEach(key -> set.add(set.size()));
    return Optional.of(Syntax.derivedTable(select).put("alias", alias));
  }

  /** The table's column that the node is, and nothing more. */
  private Optional<Field> own(JsonNode node) {
    List<String> names = Syntax.texts(node.path("column_names"));
    boolean isOwn = names.size() == 1 || (names.size() == 2 && Names.same(names.get(0), alias));
    return isOwn ? field(names.get(names.size() - 1)) : Optional.empty();
  }

  /** Also true for the whole row, and for a member of a column. */
  private boolean mayBeOwn(JsonNode node) {
    List<String> names = Syntax.texts(node.path("column_names"));
    return !names.isEmpty()
        && (field(names.get(0)).isPresent()
            || names.stream().anyMatch(name -> Names.same(name, alias)));
  }

  private Optional<Field> field(String name) {
    return input.visibleFields().stream().filter(one -> Names.same(one.name(), name)).findFirst();
  }

  private ObjectNode fill(String pattern, JsonNode... values) {
    return Syntax.fill(builder.session(), pattern, values);
  }

  private Optional<JsonNode> allOf(List<JsonNode> conditions) {
    return conditions.stream().reduce((first, second) -> fill("_0 and _1", first, second));
  }

  private static boolean isPlain(JsonNode sql) {
    return !Syntax.has(
        sql,
        node ->
            UNFIT.contains(Syntax.text(node, "class"))
                || Syntax.isRandom(node)
                || Syntax.isUnnest(node));
  }

  private static List<JsonNode> conjuncts(JsonNode condition) {
    if (!Syntax.text(condition, "type").equals("CONJUNCTION_AND")) {
      return condition.isMissingNode() ? List.of() : List.of(condition);
    }
    return SelectBlock.objects(condition.path("children")).stream()
        .flatMap(child -> conjuncts(child).stream())
        .toList();
  }
}
