package dev.freshet.internal.input.extract.jdbc;

import dev.freshet.Interval;
import dev.freshet.internal.input.extract.spec.CursorValue;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.ExtractSpec.Setting;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.intervals.Times;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A query whose {@code :from}, {@code :until} and scope parameters have become question marks.
 *
 * @param names the parameter behind each mark, in lower case
 */
record NamedQuery(String sql, List<String> names, FetchRequest request, Dialect dialect) {
  /** What must be stepped over whole, or a parameter. Possessive, so long text needs no stack. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "'[^']*+'|\"[^\"]*+\"|`[^`]*+`|--[^\\n]*+|/\\*.*?\\*/|(\\$\\w*+\\$).*?\\1|::|\\?\\??|:([\\p{L}_][\\p{L}\\p{N}_]*+)",
          Pattern.DOTALL);

  static NamedQuery parse(String query, FetchRequest request, Dialect dialect) {
    Set<String> valid = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    valid.addAll(List.of("from", "until"));
    request.interval().ifPresent(interval -> valid.addAll(interval.scope().keySet()));
    List<String> names = new ArrayList<>();
    StringBuilder sql = new StringBuilder();
    Matcher token = TOKEN.matcher(query);
    while (token.find()) {
      String name = token.group(2);
      if (name != null && valid.contains(name)) {
        if (request.interval().isEmpty()) {
          throw ExtractErrors.misuse(
              "'jdbc.query' uses :" + name + ", but the pipeline has no intervals.",
              "Add 'intervals', or remove the parameter.");
        }
        names.add(name.toLowerCase(Locale.ROOT));
        token.appendReplacement(sql, "?");
      } else if (token.group().equals("?") && dialect == Dialect.POSTGRESQL) {
        // It is an operator on JSON, which the driver leaves alone if it is doubled.
        token.appendReplacement(sql, "??");
      }
    }
    return new NamedQuery(unterminated(token.appendTail(sql).toString()), names, request, dialect);
  }

  /** This query, cut to the rows from a cursor's value on if one is given. */
  NamedQuery since(Connection connection) throws SQLException {
    Optional<String> column = request.spec().get(Setting.CURSOR);
    if (column.isEmpty()) {
      return this;
    }
    String quote = connection.getMetaData().getIdentifierQuoteString().strip();
    String recent =
        "select * from (\n%s\n) freshet_rows where %s >= ?"
            .formatted(sql, quote + column.get().replace(quote, quote + quote) + quote);
    return new NamedQuery(recent, names, request, dialect);
  }

  void bind(PreparedStatement statement, Typing typing) throws SQLException {
    if (request.interval().isPresent()) {
      bindInterval(statement, typing, request.interval().get());
    }
    bindSince(statement, typing);
  }

  private void bindSince(PreparedStatement statement, Typing typing) throws SQLException {
    CursorValue since = request.spec().get(Setting.SINCE).map(CursorValue::new).orElse(null);
    if (since == null) {
      return;
    }
    if (!since.isNumber()) {
      statement.setObject(
          1,
          edge(
              since.time(),
              typeOf(statement, typing, 1, request.spec().get(Setting.CURSOR).orElseThrow())));
    } else if (since.text().matches("-?[0-9]{1,18}")) {
      // Against a decimal, an index of whole numbers would go unused.
      statement.setLong(1, since.number().longValueExact());
    } else {
      statement.setBigDecimal(1, since.number());
    }
  }

  /** Without a closing semicolon. A driver may take the comments after one for a second query. */
  private static String unterminated(String sql) {
    Matcher token = TOKEN.matcher(sql);
    StringBuilder bare = new StringBuilder(sql);
    while (token.find()) {
      if (token.group().startsWith("--") || token.group().startsWith("/*")) {
        bare.replace(token.start(), token.end(), " ".repeat(token.group().length()));
      }
    }
    int end = bare.length();
    int cut = end;
    for (; end > 0 && (bare.charAt(end - 1) == ';' || bare.charAt(end - 1) <= ' '); end--) {
      cut = bare.charAt(end - 1) == ';' ? end - 1 : cut;
    }
    return sql.substring(0, cut);
  }

  private void bindInterval(PreparedStatement statement, Typing typing, Interval interval)
      throws SQLException {
    Map<String, String> scope = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    scope.putAll(interval.scope());
    for (int mark = 1; mark <= names.size(); mark++) {
      String name = names.get(mark - 1);
      String value = scope.get(name);
      ColumnType type =
          typeOf(statement, typing, mark, value == null ? request.timeColumn() : name);
      if (value == null) {
        statement.setObject(
            mark, edge(name.equals("from") ? interval.from() : interval.until(), type));
      } else if (dialect == Dialect.POSTGRESQL) {
        // It compares a UUID, an enum or anything else with untyped text, but not with a varchar.
        statement.setObject(mark, value, java.sql.Types.OTHER);
      } else {
        statement.setObject(mark, scopeValue(name, value, type));
      }
    }
  }

  private Object edge(Instant instant, ColumnType type) {
    if (type == Primitive.DATE) {
      return Times.dateEdge(instant, request.zone());
    } else if (type == Primitive.TIMESTAMP) {
      // MySQL's drivers would move an offset into the JVM's zone, and the session is in UTC.
      return dialect == Dialect.MYSQL
          ? LocalDateTime.ofInstant(instant, ZoneOffset.UTC)
          : instant.atOffset(ZoneOffset.UTC);
    }
    LocalDateTime local = Times.localEdge(instant, request.zone());
    // SQLite compares text. A bare date sorts before that day's times, with a space or a T.
    return dialect == Dialect.SQLITE
        ? local.toString().replaceFirst("T00:00$", "").replace('T', ' ')
        : local;
  }

  private static Object scopeValue(String name, String value, ColumnType type) {
    try {
      return switch (type.sql().replaceFirst("\\(.*", "")) {
        case "TINYINT", "SMALLINT", "INTEGER", "BIGINT" -> new BigDecimal(value).longValueExact();
        case "DECIMAL", "FLOAT", "DOUBLE" -> new BigDecimal(value);
        case "BOOLEAN" -> value.matches("(?i)true|false") ? Boolean.valueOf(value) : value;
        case "DATE" -> LocalDate.parse(value);
        default -> value;
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw ExtractErrors.misuse(
          "the scope value '%s' does not fit '%s' of type %s.".formatted(value, name, type.sql()),
          "Correct 'intervals.scope'.");
    }
  }

  /** What the database expects at the mark, else the type of the column that it stands for. */
  private ColumnType typeOf(PreparedStatement statement, Typing typing, int mark, String column) {
    try {
      ParameterMetaData marks = statement.getParameterMetaData();
      ColumnType type =
          dialect.typeOf(marks.getParameterType(mark), marks.getParameterTypeName(mark), 0, 0);
      return type == Primitive.STRING || dialect == Dialect.MYSQL
          ? typeOfColumn(statement, typing, column)
          : type;
    } catch (SQLException | RuntimeException e) {
      return typeOfColumn(statement, typing, column);
    }
  }

  private ColumnType typeOfColumn(PreparedStatement statement, Typing typing, String column) {
    try {
      ResultSetMetaData meta = statement.getMetaData();
      for (int i = 1; meta != null && i <= meta.getColumnCount(); i++) {
        if (meta.getColumnLabel(i).equalsIgnoreCase(column)) {
          return typing.typeOf(meta, i);
        }
      }
      return Primitive.STRING;
    } catch (SQLException | RuntimeException e) {
      // Some drivers describe nothing before the query has run.
      return Primitive.STRING;
    }
  }
}
