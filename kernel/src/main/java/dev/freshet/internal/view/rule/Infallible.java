package dev.freshet.internal.view.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.DuckType;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Knows conditions that no row can make fail, so that they may meet rows which the SQL would never
 * have shown them.
 *
 * @param columnOf the column of the one table that a node names
 */
record Infallible(TreeBuilder builder, Function<JsonNode, Optional<Field>> columnOf) {
  private static final Set<String> LOGIC =
      Set.of("CONJUNCTION_AND", "CONJUNCTION_OR", "OPERATOR_NOT");
  private static final Set<String> NULL_TESTS = Set.of("OPERATOR_IS_NULL", "OPERATOR_IS_NOT_NULL");
  private static final Set<String> LIKE = Set.of("~~", "!~~", "~~*", "!~~*");

  /** Whether values of the type are equal only if they are the same, and add up in any order. */
  static boolean isPlain(DuckType type) {
    return type.isExactNumber() || type.isDateOrTimestamp() || type.is("VARCHAR", "BOOLEAN");
  }

  boolean test(JsonNode condition) {
    String type = Syntax.text(condition, "type");
    List<JsonNode> operands = operands(condition);
    if (LOGIC.contains(type)) {
      return operands.stream().allMatch(this::test);
    }
    if (NULL_TESTS.contains(type)) {
      return columnOf.apply(operands.get(0)).isPresent();
    }
    if (Syntax.is(condition, "COLUMN_REF")) {
      return columnOf.apply(condition).filter(field -> field.duckType().is("BOOLEAN")).isPresent();
    }
    boolean compares = type.startsWith("COMPARE_") || LIKE.contains(Syntax.functionName(condition));
    return compares && needNoCast(operands);
  }

  /** Text is parsed where it meets anything else, and that is the cast that fails. */
  private boolean needNoCast(List<JsonNode> operands) {
    List<Field> columns = operands.stream().flatMap(one -> columnOf.apply(one).stream()).toList();
    List<JsonNode> others = operands.stream().filter(one -> columnOf.apply(one).isEmpty()).toList();
    if (columns.stream().map(Field::type).distinct().count() != 1
        || !isPlain(columns.get(0).duckType())) {
      return false;
    }
    boolean isText = columns.get(0).duckType().is("VARCHAR");
    return others.stream()
        .allMatch(
            other ->
                builder.isFixed(other)
                    && (!isText || Syntax.text(other.path("literal"), "kind").equals("STRING")));
  }

  private static List<JsonNode> operands(JsonNode expression) {
    List<JsonNode> operands = new ArrayList<>();
    Syntax.replaceBelow(
        expression,
        node -> {
          Optional<ObjectNode> operand = Optional.of(node).filter(any -> node.has("class"));
          operand.ifPresent(operands::add);
          return operand;
        });
    return operands;
  }
}
