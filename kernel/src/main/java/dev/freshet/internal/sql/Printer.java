package dev.freshet.internal.sql;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Writes terms as SQL. */
public final class Printer {
  private Printer() {}

  /** Whether the term can be written, and can stand inside {@code try}. */
  public static boolean canPrint(Term term) {
    return Terms.isPlain(term)
        && Terms.closure(List.of(term)).stream()
            .noneMatch(
                part -> part instanceof Term.Call call && Functions.RAISING.contains(call.name()));
  }

  /** The SQL of each term, with each column after its use's alias. Runs at most one statement. */
  public static Map<Term, String> print(
      Session session, Collection<Term> terms, Function<Use, String> alias) {
    Map<Term, String> printed = new HashMap<>();
    List<Term> calls = new ArrayList<>();
    for (Term term : new LinkedHashSet<>(terms)) {
      if (term instanceof Term.Leaf leaf) {
        printed.put(term, alias.apply(leaf.use()) + "." + leaf.field().quoted());
      } else {
        calls.add(term);
      }
    }
    if (!calls.isEmpty()) {
      Row texts =
          session
              .rows(
                  "select " + Sql.each(calls, call -> ParseTree.printed(select(tree(call, alias)))))
              .get(0);
      for (int i = 0; i < calls.size(); i++) {
        printed.put(calls.get(i), "(" + texts.text(i).substring("SELECT ".length()) + ")");
      }
    }
    return printed;
  }

  private static JsonNode select(JsonNode expression) {
    ObjectNode select =
        ParseTree.object()
            .put("type", "SELECT_NODE")
            .put("aggregate_handling", "STANDARD_HANDLING");
    select.putObject("cte_map");
    select.putArray("select_list").add(expression);
    select.putObject("from_table").put("type", "EMPTY");
    return select;
  }

  private static ObjectNode tree(Term term, Function<Use, String> alias) {
    if (term instanceof Term.Leaf leaf) {
      return ParseTree.columnReference(List.of(alias.apply(leaf.use()), leaf.field().name()));
    }
    ObjectNode tree = ((Term.Call) term).shape().deepCopy();
    List<ObjectNode> holes = new ArrayList<>();
    ParseTree.walk(
        tree,
        node -> {
          if (node.has("hole")) {
            holes.add(node);
          }
        });
    holes.forEach(hole -> hole.setAll(tree(term.inputs().get(hole.remove("hole").asInt()), alias)));
    return tree;
  }
}
