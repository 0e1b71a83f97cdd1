package dev.freshet.internal.view.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.DuckType;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Syntax;
import dev.freshet.internal.view.node.AdditiveNode;
import dev.freshet.internal.view.node.Measure;
import dev.freshet.internal.view.node.Measure.Kind;
import dev.freshet.internal.view.node.ViewNode;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps aggregates that come down to counts, sums and extremes.
 *
 * <p>A distinct aggregate is the plain one over the distinct values, which are rows of their own:
 *
 * <pre>
 * select k, sum(x), count(distinct y) from t group by k
 *   => select k, sum(x), count(d) from (
 *        select k, x from t union all by name select distinct k, y as d from t) group by k
 * </pre>
 */
final class Measures implements Groups {
  private static final Set<String> KEPT =
      Set.of(
          "count",
          "count_star",
          "count_if",
          "countif",
          "sum",
          "avg",
          "mean",
          "min",
          "max",
          "bool_and",
          "bool_or");

  private static final String OWN_ROW = "_fr_own";

  private final TreeBuilder builder;
  private final ViewNode rows;
  private final boolean hasDistinct;
  private final List<Measure> measures = new ArrayList<>();
  private final Map<ObjectNode, ObjectNode> results = new HashMap<>();

  /** The name of the column for each expression whose distinct values are needed. */
  private final Map<String, String> distinctValues = new LinkedHashMap<>();

  private Measures(TreeBuilder builder, ViewNode rows, boolean hasDistinct) {
    this.builder = builder;
    this.rows = rows;
    this.hasDistinct = hasDistinct;
  }

  /**
   * Empty unless all the aggregates can be kept so.
   *
   * @param calls over columns of the rows
   */
  static Optional<Groups> of(TreeBuilder builder, ViewNode rows, List<ObjectNode> calls) {
    boolean fits =
        calls.stream().allMatch(Measures::mayKeep)
            && rows.plainFields().equals(rows.fields())
            && builder.mayStore(rows.inputs(), rows.fields());
    Measures all = new Measures(builder, rows, calls.stream().anyMatch(Measures::countsValuesOnce));
    return fits && calls.stream().allMatch(all::add) ? Optional.of(all) : Optional.empty();
  }

  /** Whether the call is of such an aggregate, types aside. */
  static boolean mayKeep(JsonNode call) {
    return (KEPT.contains(Syntax.functionName(call))
            || Spread.FUNCTIONS.contains(Syntax.functionName(call)))
        && call.path("arguments").size() <= 1
        && !call.path("order_bys").has("orders");
  }

  @Override
  public ViewNode by(List<String> keys) {
    ViewNode child = hasDistinct ? withDistinctValues(keys) : rows;
    List<Field> fields = keys.stream().map(this::field).toList();
    String name = builder.catalog().nameFor(child.name() + keys + measures);
    return builder.catalog().add(new AdditiveNode(name, child, fields, List.copyOf(measures)));
  }

  @Override
  public ObjectNode result(ObjectNode call) {
    return Optional.ofNullable(results.get(call)).orElseThrow();
  }

  /** False if the argument's type does not allow it. */
  private boolean add(ObjectNode call) {
    Optional<Field> argument = Syntax.arguments(call).stream().map(this::field).findFirst();
    DuckType type = argument.map(Field::duckType).orElse(new DuckType("BOOLEAN"));
    String value = argument.map(Field::quoted).orElse(hasDistinct ? OWN_ROW : "true");
    if (call.has("filter")) {
      value = "case when " + field(call.path("filter")).quoted() + " then " + value + " end";
    }
    if (countsValuesOnce(call)) {
      value = distinctValues.computeIfAbsent(value, key -> "_fr_d" + distinctValues.size());
    }
    boolean isNested = type.is("LIST", "STRUCT", "MAP");
    Optional<ObjectNode> result =
        switch (Syntax.functionName(call)) {
          case "count", "count_star" ->
              Optional.of(
                  value.equals("true")
                      ? Syntax.column(AdditiveNode.ROWS.name())
                      : measure(Kind.COUNT, value, "BIGINT"));
          case "sum" -> sum(value, type);
          case "count_if", "countif" -> type.is("BOOLEAN") ? sum(value, type) : Optional.empty();
          case "avg", "mean" -> average(value, type);
          case "min", "bool_and" ->
              isNested ? Optional.empty() : Optional.of(measure(Kind.MIN, value, type.sql()));
          case "max", "bool_or" ->
              isNested ? Optional.empty() : Optional.of(measure(Kind.MAX, value, type.sql()));
          default -> spread(Syntax.functionName(call), value, type);
        };
    result.ifPresent(found -> results.put(call, found));
    return result.isPresent();
  }

  private Optional<ObjectNode> sum(String value, DuckType type) {
    if (type.isFloat()) {
      return Optional.of(measure(Kind.FLOAT_SUM, value, "DOUBLE"));
    }
    if ((type.isWholeNumber() && !type.is("UHUGEINT")) || type.is("BOOLEAN")) {
      return Optional.of(measure(Kind.EXACT_SUM, value, "HUGEINT"));
    }
    if (type.is("DECIMAL")) {
      return Optional.of(measure(Kind.EXACT_SUM, value, "DECIMAL(38," + type.scale() + ")"));
    }
    return type.is("BIGNUM")
        ? Optional.of(measure(Kind.EXACT_SUM, value, type.sql()))
        : Optional.empty();
  }

  private Optional<ObjectNode> average(String value, DuckType type) {
    Optional<ObjectNode> sum = type.is("BOOLEAN", "BIGNUM") ? Optional.empty() : sum(value, type);
    return sum.map(
        total -> average(builder.session(), total, measure(Kind.COUNT, value, "BIGINT"), type));
  }

  /** DuckDB divides an exact sum with more bits than a double has, so its own last step is used. */
  static ObjectNode average(Session session, ObjectNode sum, ObjectNode count, DuckType type) {
    if (type.isFloat() || type.is("TINYINT", "UTINYINT", "SMALLINT")) {
      return Syntax.fill(session, "_0::double / _1", sum, count);
    }
    return Syntax.fill(
        session,
        """
        finalize(to_aggregate_state(
          {'count': _1::ubigint, 'value': replace(_0::varchar, '.', '')::hugeint}, 'avg', [_2]))""",
        sum,
        count,
        Syntax.string(type.is("DECIMAL") ? type.sql() : "HUGEINT"));
  }

  private Optional<ObjectNode> spread(String function, String value, DuckType type) {
    return Spread.of(function, type)
        .map(
            spread -> {
              String whole = spread.asWholeNumber(value);
              return Syntax.fill(
                  builder.session(),
                  spread.formula(),
                  measure(Kind.COUNT, value, "BIGINT"),
                  measure(Kind.EXACT_SUM, whole, "HUGEINT"),
                  measure(Kind.EXACT_SUM, whole + " * " + whole, "HUGEINT"));
            });
  }

  private ObjectNode measure(Kind kind, String value, String type) {
    Measure measure =
        measures.stream()
            .filter(known -> known.kind() == kind && known.argument().equals(value))
            .findFirst()
            .orElseGet(() -> new Measure(kind, value, new Field("_fr_m" + measures.size(), type)));
    if (!measures.contains(measure)) {
      measures.add(measure);
    }
    return Syntax.column(measure.result().name());
  }

  private ViewNode withDistinctValues(List<String> keys) {
    String table = Sql.name(rows.name());
    List<String> branches =
        new ArrayList<>(List.of("select *, true as " + OWN_ROW + " from " + table));
    distinctValues.forEach(
        (value, name) -> {
          List<String> items = new ArrayList<>(keys);
          items.add(value + " as " + name);
          branches.add("select distinct " + String.join(", ", items) + " from " + table);
        });
    return builder.cut(
        Syntax.parse(builder.session(), String.join(" union all by name ", branches)));
  }

  private static boolean countsValuesOnce(JsonNode call) {
    return call.path("distinct").asBoolean()
        && !Syntax.functionName(call).matches("min|max|bool_.*");
  }

  private Field field(JsonNode column) {
    return field(column.path("column_names").path(0).asText());
  }

  private Field field(String name) {
    return rows.fields().stream()
        .filter(field -> field.name().equals(name))
        .findFirst()
        .orElseThrow();
  }
}
