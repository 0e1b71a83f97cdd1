package dev.freshet.internal.view.node;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Names;
import dev.freshet.internal.sql.Syntax;
import dev.freshet.spi.Load;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A SELECT that passes on the count of one linear table's rows, so that added and removed rows go
 * through it together. Thread-safe.
 *
 * <pre>
 * select s.*, p.price from source s left join prices p on …
 *   => select s.* exclude (_fr_count), p.price, s._fr_count from source s left join prices p on …
 * </pre>
 */
public final class SignedSql {
  private final Map<List<String>, Optional<String>> known = new ConcurrentHashMap<>();

  /** Empty if the table lies in a subquery, or if the SQL might notice one more column in it. */
  Optional<String> of(Session session, String sql, String table) {
    return known.computeIfAbsent(
        List.of(sql, table),
        any ->
            withCount(Syntax.parse(session, sql), table).map(tree -> Syntax.print(session, tree)));
  }

  private static Optional<ObjectNode> withCount(ObjectNode select, String table) {
    Optional<String> found = aliasOf(select.path("from_table"), table);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    String alias = found.get();
    if (Syntax.has(select.deepCopy().without("select_list"), node -> mayTakeRow(node, alias))) {
      return Optional.empty();
    }
    ArrayNode items = (ArrayNode) select.path("select_list");
    for (JsonNode item : items) {
      boolean isStar = Syntax.is(item, "STAR") && !item.path("columns").asBoolean();
      // What a star replaces lies below it.
      for (JsonNode part : isStar ? item : items.arrayNode().add(item)) {
        if (Syntax.has(part, node -> mayTakeRow(node, alias))) {
          return Optional.empty();
        }
      }
      String relation = Syntax.text(item, "relation_name");
      if (isStar && (relation.isEmpty() || Names.same(relation, alias))) {
        ((ObjectNode) item).withArrayProperty("exclude_list").add(Load.COUNT);
      }
    }
    items.add(Syntax.column(alias, Load.COUNT));
    return Optional.of(select);
  }

  /** The name by which the select list knows the table, if it sees the table's own columns. */
  private static Optional<String> aliasOf(JsonNode from, String table) {
    if (from.has("column_name_alias") || from.has("sample")) {
      return Optional.empty();
    }
    if (Syntax.isOf(from, "JOIN") && !from.has("alias")) {
      return aliasOf(from.path("left"), table).or(() -> aliasOf(from.path("right"), table));
    }
    return Optional.of(Syntax.text(from, "alias"))
        .filter(alias -> !alias.isEmpty() && Syntax.text(from, "table_name").equals(table));
  }

  /** A star, a column by its place, the table as a struct, or a call in the form {@code s.f()}. */
  private static boolean mayTakeRow(JsonNode node, String alias) {
    JsonNode names = node.path("column_names");
    return Syntax.is(node, "STAR")
        || Syntax.is(node, "POSITIONAL_REFERENCE")
        || names.path(names.size() - 1).asText().equalsIgnoreCase(alias)
        || Syntax.texts(node.path("qualified_name").path("path")).stream()
            .anyMatch(alias::equalsIgnoreCase);
  }
}
