package dev.freshet.internal.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Session;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** DuckDB's parse tree, as JSON. */
final class ParseTree {
  private static final int MOST_LEVELS = 900;
  private static final ObjectMapper JSON = new ObjectMapper();

  private ParseTree() {}

  /** The query node of SQL that must be exactly one SELECT. Nothing is bound or run. */
  static JsonNode of(Session session, String sql, String subject) {
    JsonNode result =
        read(
            session
                .rows(
                    "select json_serialize_sql(%s, skip_empty := true, skip_null := true)::varchar"
                        .formatted(Sql.text(sql)))
                .get(0)
                .text(0),
            subject);
    if (result.path("error_type").asText().equals("parser")) {
      throw new FreshetException(
          ErrorCode.SQL_INVALID,
          subject
              + " does not parse"
              + place(sql, result.path("position").asInt(-1))
              + ": "
              + result.path("error_message").asText()
              + ".",
          "Write it in DuckDB's dialect, and put double quotes around names that are keywords.");
    }
    JsonNode statements = result.path("statements");
    if (statements.size() != 1) {
      boolean pivot = sql.matches("(?is).*\\bpivot\\b.*");
      throw new FreshetException(
          ErrorCode.SQL_INVALID,
          subject + " is not exactly one SELECT statement.",
          "Write one SELECT; name its steps with WITH."
              + (pivot ? " A PIVOT must list its values with IN (...)." : ""));
    }
    return statements.get(0).path("node");
  }

  static JsonNode read(String json, String subject) {
    try {
      JsonNode tree = JSON.readTree(json);
      if (isDeeperThan(tree, MOST_LEVELS)) {
        throw tooComplex(subject);
      }
      return tree;
    } catch (JsonProcessingException e) {
      // The JSON is DuckDB's, so only Jackson's own limit on nesting can fail it.
      throw tooComplex(subject);
    }
  }

  static FreshetException tooComplex(String subject) {
    return new FreshetException(
        ErrorCode.LIMIT_EXCEEDED,
        subject + " is nested too deeply, or expands to too many subqueries.",
        "Split it into a chain of pipelines.");
  }

  /** A SQL expression that gives the text of a query node. */
  static String printed(JsonNode query) {
    ObjectNode root = JSON.createObjectNode().put("error", false);
    root.putArray("statements").addObject().set("node", query);
    return "json_deserialize_sql(" + Sql.text(root.toString()) + ")";
  }

  static ObjectNode object() {
    return JSON.createObjectNode();
  }

  static ObjectNode columnReference(List<String> names) {
    ObjectNode reference = object().put("class", "COLUMN_REF").put("type", "COLUMN_REF");
    names.forEach(reference.putArray("column_names")::add);
    return reference;
  }

  static List<String> texts(JsonNode array) {
    List<String> texts = new ArrayList<>();
    array.forEach(item -> texts.add(item.asText()));
    return texts;
  }

  static String text(JsonNode node, String field) {
    return node.path(field).asText();
  }

  static String functionName(JsonNode call) {
    return text(call, "function_name").toLowerCase(Locale.ROOT);
  }

  /** Visits every object of the tree, parents first. */
  static void walk(JsonNode node, Consumer<ObjectNode> visitor) {
    if (node instanceof ObjectNode object) {
      visitor.accept(object);
    }
    node.forEach(child -> walk(child, visitor));
  }

  private static boolean isDeeperThan(JsonNode node, int levels) {
    for (JsonNode child : node) {
      if (levels == 0 || isDeeperThan(child, levels - 1)) {
        return true;
      }
    }
    return false;
  }

  private static String place(String sql, int position) {
    return position < 0 || sql.indexOf('\n') < 0
        ? ""
        : " at its line " + (1 + sql.codePoints().limit(position).filter(c -> c == '\n').count());
  }
}
