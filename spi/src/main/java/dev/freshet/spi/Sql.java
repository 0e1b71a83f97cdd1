package dev.freshet.spi;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Builds DuckDB SQL. Names, values and paths from users reach SQL only through this class. */
public final class Sql {
  private static final Pattern PART = Pattern.compile("\\{([a-z_]+)}");

  private final String template;
  private final Map<String, String> parts;

  private Sql(String template, Map<String, String> parts) {
    this.template = template;
    this.parts = parts;
  }

  /** Starts from SQL with named parts, such as {@code select {columns} from {rows}}. */
  public static Sql of(String template) {
    return new Sql(template, Map.of());
  }

  /** Gives a part its SQL, which is inserted as it is and never searched for further parts. */
  public Sql with(String part, String sql) {
    Map<String, String> more = new HashMap<>(parts);
    more.put(part, sql);
    return new Sql(template, more);
  }

  /** The finished SQL. */
  public String build() {
    // A replacement would be escaped and read again letter by letter, at each level of a query.
    StringBuilder built = new StringBuilder();
    int done = 0;
    for (Matcher match = PART.matcher(template); match.find(); done = match.end()) {
      String sql = parts.get(match.group(1));
      if (sql == null) {
        throw new IllegalStateException("no SQL for " + match.group() + " in " + template);
      }
      built.append(template, done, match.start()).append(sql);
    }
    return built.append(template, done, template.length()).toString();
  }

  /** Quotes an identifier. */
  public static String name(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  /** Quotes a string value. */
  public static String text(String value) {
    String quoted = "'" + value.replace("'", "''") + "'";
    // The parser would take a NUL for the end of the statement.
    return value.indexOf(0) < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
  }

  /** The columns' quoted names, separated by commas. */
  public static String names(Collection<Column> columns) {
    return each(columns, Column::quoted);
  }

  /** The columns' quoted names after a table alias, separated by commas. */
  public static String names(String alias, Collection<Column> columns) {
    return each(columns, column -> alias + "." + column.quoted());
  }

  /** A piece of SQL for each item, separated by commas. */
  public static <T> String each(Collection<T> items, Function<? super T, String> sql) {
    StringJoiner all = new StringJoiner(", ");
    for (T item : items) {
      all.add(sql.apply(item));
    }
    return all.toString();
  }

  /** A condition: the two aliases agree on all the columns, where a null equals a null. */
  public static String same(String left, String right, Collection<Column> columns) {
    return columns.isEmpty()
        ? "true"
        : columns.stream()
            .map(c -> left + "." + c.quoted() + " is not distinct from " + right + "." + c.quoted())
            .collect(joining(" and "));
  }
}
