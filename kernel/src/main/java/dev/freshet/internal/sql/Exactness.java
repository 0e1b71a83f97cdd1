package dev.freshet.internal.sql;

import static dev.freshet.internal.sql.ParseTree.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Session;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Refuses SQL in which DuckDB would pass a {@code BIGNUM} through a float unasked. */
final class Exactness {
  private static final Pattern BIG = Pattern.compile("(?i)int256|bignum|varint");
  private static final Pattern CONVERTED =
      Pattern.compile("(?i)double.*|float.?|real|bignum|varint");
  private static final Set<String> FLOATS = Set.of("DOUBLE", "FLOAT");

  private Exactness() {}

  /**
   * @param query a SELECT that binds as it stands
   */
  static void require(Session session, String query, String subject) {
    if (!BIG.matcher(query).find()) {
      return;
    }
    // A plan does not say who asked for a cast. The user's own are led through text, so any that
    // remain are DuckDB's.
    JsonNode tree = ParseTree.of(session, query, subject);
    List<ObjectNode> casts = new ArrayList<>();
    ParseTree.walk(
        tree,
        node -> {
          if (text(node, "class").equals("CAST")
              && CONVERTED.matcher(text(node.path("type_expr"), "type_name")).matches()) {
            casts.add(node);
          }
        });
    casts.forEach(cast -> cast.set("child", asText(cast.get("child"))));
    JsonNode plan =
        ParseTree.read(
            session
                .rows(
                    "select json_serialize_plan(%s, optimize := false, skip_empty := true, skip_null := true)::varchar"
                        .formatted(ParseTree.printed(tree)))
                .get(0)
                .text(0),
            subject);
    if (plan.path("error").asBoolean()) {
      throw new FreshetException(
          ErrorCode.SQL_INEXACT,
          subject
              + " uses big numbers, and cannot be checked for rounding: "
              + text(plan, "error_message"),
          "Simplify it, or move the arithmetic into a pipeline of its own.");
    }
    ParseTree.walk(plan, node -> check(node, subject));
  }

  private static void check(JsonNode node, String subject) {
    JsonNode operand = node.path("children").path(0);
    if (isCast(node)
        && ((type(operand).equals("BIGNUM") && FLOATS.contains(type(node)))
            || (FLOATS.contains(type(operand)) && type(node).equals("BIGNUM")))) {
      throw new FreshetException(
          ErrorCode.SQL_INEXACT,
          subject
              + " would round a BIGNUM: DuckDB keeps one exact only in +, -, sum, comparisons and casts, and not beside a float.",
          "If about 16 digits are enough, say so with x::double. For up to 38 exact digits, use x::varchar::decimal(38,0).");
    }
    JsonNode path = node.path("qname").path("path");
    if (BigIntegers.ENCODERS.contains(path.path(path.size() - 1).asText())
        && isCast(operand)
        && FLOATS.contains(type(operand.path("children").path(0)))) {
      throw new FreshetException(
          ErrorCode.SQL_INEXACT,
          subject
              + " gives a float to uint256_bytes or int256_bytes, and a float has lost the low digits.",
          "Pass an integer, a decimal or a BIGNUM.");
    }
  }

  private static boolean isCast(JsonNode node) {
    return text(node, "type").equals("OPERATOR_CAST");
  }

  private static String type(JsonNode expression) {
    return text(expression.path("return_type"), "id");
  }

  private static JsonNode asText(JsonNode expression) {
    ObjectNode cast =
        ParseTree.object().put("class", "CAST").put("type", "OPERATOR_CAST").put("try_cast", false);
    cast.set("child", expression);
    cast.putObject("type_expr")
        .put("class", "TYPE")
        .put("type", "TYPE")
        .put("type_name", "VARCHAR")
        .putObject("qualified_name")
        .putArray("path")
        .add("VARCHAR");
    return cast;
  }
}
