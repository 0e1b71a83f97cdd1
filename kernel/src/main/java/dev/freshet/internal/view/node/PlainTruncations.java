package dev.freshet.internal.view.node;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Names;
import dev.freshet.internal.sql.Syntax;
import dev.freshet.internal.sql.Truncation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts {@link Truncation#inUtc} into a template wherever that surely fits. Thread-safe. */
public final class PlainTruncations {
  private static final String PLAIN = Truncation.inUtc("_0", "_1");
  private static final Pattern CALL = Pattern.compile("(?i)date_?trunc");

  private final Template template;
  private final Map<String, List<Field>> columnsByAlias = new HashMap<>();
  private @Nullable Template plain;

  /** For a SELECT that combines no rows. */
  PlainTruncations(Template template) {
    this.template = template;
  }

  /** The template to use. Few rows would not repay the planning of the longer SQL. */
  synchronized Template in(Session session) {
    if (session.isSmall()) {
      return template;
    }
    if (plain == null) {
      plain = CALL.matcher(template.sql()).find() ? rewritten(session) : template;
    }
    return plain;
  }

  /** Filters stay as they are, since DuckDB turns a truncation there into a range. */
  private Template rewritten(Session session) {
    ObjectNode select = Syntax.parse(session, template.sql());
    columnsByAlias.clear();
    if (!declare(select.path("from_table"))) {
      return template;
    }
    ObjectNode all = Syntax.replace(select, node -> replacement(session, node));
    List.of("select_list", "from_table").forEach(clause -> select.set(clause, all.get(clause)));
    return template.withSql(Syntax.print(session, select));
  }

  /**
   * False unless the clause only joins whole tables, so that the type behind each name is known.
   */
  private boolean declare(JsonNode from) {
    if (from.has("column_name_alias")) {
      return false;
    }
    if (Syntax.isOf(from, "JOIN")) {
      return !from.has("alias")
          && !Syntax.text(from, "join_type").matches(".*(SEMI|ANTI)")
          && declare(from.path("left"))
          && declare(from.path("right"));
    }
    return Optional.ofNullable(template.tables().get(Syntax.text(from, "table_name")))
        .filter(
            table ->
                columnsByAlias.put(Names.folded(Syntax.text(from, "alias")), table.visibleFields())
                    == null)
        .isPresent();
  }

  private Optional<ObjectNode> replacement(Session session, ObjectNode node) {
    // These may give a name another meaning.
    if (Syntax.isSubqueryBody(node) || Syntax.is(node, "LAMBDA")) {
      return Optional.of(node);
    }
    List<ObjectNode> arguments = Syntax.arguments(node);
    return Truncation.FUNCTIONS.contains(Syntax.functionName(node))
            && arguments.size() == 2
            && Truncation.Unit.named(arguments.get(0).path("literal").path("text").asText())
                .isPresent()
            && isZoned(Syntax.texts(arguments.get(1).path("column_names")))
        ? Optional.of(Syntax.fill(session, PLAIN, arguments.get(0), arguments.get(1)))
        : Optional.empty();
  }

  /** Whether all that a column reference can mean is a time with a zone. */
  private boolean isZoned(List<String> path) {
    if (path.isEmpty() || path.size() > 2) {
      return false;
    }
    List<Field> meant =
        columnsByAlias.entrySet().stream()
            .filter(table -> path.size() == 1 || Names.same(table.getKey(), path.get(0)))
            .flatMap(table -> table.getValue().stream())
            .filter(field -> Names.same(field.name(), path.get(path.size() - 1)))
            .toList();
    return !meant.isEmpty()
        && meant.stream().allMatch(field -> field.type().matches("TIMESTAMP(TZ| WITH TIME ZONE)"));
  }
}
