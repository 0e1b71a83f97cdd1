package dev.freshet.internal.input.extract.jdbc;

import dev.freshet.Warning;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.extract.convert.RowSink;
import dev.freshet.internal.input.extract.convert.TypedRows;
import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.internal.input.extract.spec.Fields;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.GregorianCalendar;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Streams a JDBC result. The JVM's zone plays no part in its times. */
public final class ResultSets {
  private static final Map<Object, String> INFINITIES =
      Map.of(
          LocalDate.MAX,
          "infinity",
          LocalDateTime.MAX,
          "infinity",
          OffsetDateTime.MAX,
          "infinity",
          LocalDate.MIN,
          "-infinity",
          LocalDateTime.MIN,
          "-infinity",
          OffsetDateTime.MIN,
          "-infinity");
  private static final Pattern ZERO_DATE = Pattern.compile("\\d{4}-(00-\\d\\d|\\d\\d-00)");
  private static final String ZERO_DATES =
      "has dates with a zero month or day, which became null. To keep them, give it the type varchar in 'columns'.";
  private static final String WALL_TIMES =
      "has wall times of the session's zone. For instants, read it with Extract.jdbc or 'jdbc', as a timestamptz.";
  private static final String FLAGS =
      "is a boolean, and has numbers other than 0 and 1, which became true. To keep them, select it a second time under another name.";

  private final FetchRequest request;
  private final Dialect dialect;
  private final Typing typing;

  /** What has become of some values, by their column. */
  private final Map<Integer, String> changes = new TreeMap<>();

  private final Set<Integer> flags = new HashSet<>();
  private boolean hasJavaTime = true;

  ResultSets(Typing typing) {
    this.request = typing.request();
    this.dialect = typing.dialect();
    this.typing = typing;
  }

  public static TypedRows read(FetchRequest request, Origin.Result origin) {
    ResultSet result = origin.result().take(origin);
    try {
      Statement statement = result.getStatement();
      Dialect dialect = Dialect.of(statement == null ? null : statement.getConnection(), request);
      return new ResultSets(new Typing(request, dialect, false)).copy(result, () -> {});
    } catch (SQLException e) {
      throw ExtractErrors.thrownBy(origin, e);
    }
  }

  TypedRows copy(ResultSet result, Runnable afterEachRow) throws SQLException {
    ResultSetMetaData meta = result.getMetaData();
    List<ColumnType> types = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    Set<String> assumed = new HashSet<>();
    for (int column = 1; column <= meta.getColumnCount(); column++) {
      String name = meta.getColumnLabel(column);
      ColumnType type = typing.typeOf(meta, column);
      if (type == Primitive.TIMESTAMP_NTZ && dialect.typeOf(meta, column) == Primitive.TIMESTAMP) {
        changes.put(column, WALL_TIMES);
      } else if (type == Primitive.BOOLEAN && dialect.typeOf(meta, column) == Primitive.SHORT) {
        flags.add(column);
      }
      if (type.sql().startsWith(Dialect.ANY_NUMBER.sql())) {
        assumed.add(name);
      }
      fields.add(new Field(name, type.sql()));
      boolean asText =
          Fields.find(request.declared(), name)
              .filter(field -> field.type().equals("VARCHAR"))
              .isPresent();
      types.add(asText ? Primitive.STRING : type);
    }
    try (RowSink sink = new RowSink(request, request.retype(fields))) {
      List<@Nullable Object> row = new ArrayList<>();
      while (result.next()) {
        row.clear();
        for (ColumnType type : types) {
          row.add(value(result, row.size() + 1, type));
        }
        sink.add(row);
        afterEachRow.run();
      }
      changes.forEach(
          (column, change) ->
              request.warn(
                  new Warning(
                      "VALUE_CHANGED",
                      "column '" + fields.get(column - 1).name() + "' " + change)));
      return sink.finish(assumed);
    }
  }

  private @Nullable Object value(ResultSet result, int column, ColumnType type)
      throws SQLException {
    if (dialect == Dialect.SQLITE) {
      // A column can hold anything, and all other getters convert it without a word.
      return result.getObject(column);
    } else if (type instanceof ColumnType.ArrayOf list) {
      java.sql.Array array = result.getArray(column);
      return array == null ? null : items(array, list.element());
    } else if (type == Primitive.STRING) {
      return result.getString(column);
    } else if (type == Primitive.BINARY) {
      return result.getBytes(column);
    } else if (type == Primitive.DATE
        || type == Primitive.TIMESTAMP_NTZ
        || type == Primitive.TIMESTAMP) {
      return dialect == Dialect.MYSQL
          ? mysqlTime(result, column, type)
          : time(result, column, type);
    } else if (dialect == Dialect.MYSQL && (type == Primitive.SHORT || type == Primitive.BOOLEAN)) {
      // As objects, a tinyint(1) is a flag and a year is a date.
      short number = result.getShort(column);
      if (flags.contains(column) && number != 0 && number != 1) {
        changes.put(column, FLAGS);
        return true;
      }
      return result.wasNull() ? null : number;
    }
    return result.getObject(column);
  }

  private List<@Nullable Object> items(java.sql.Array array, ColumnType element)
      throws SQLException {
    List<@Nullable Object> items = new ArrayList<>();
    try (ResultSet indexed = array.getResultSet()) {
      while (indexed.next()) {
        items.add(value(indexed, 2, element));
      }
    }
    return items;
  }

  /** Only the text shows a zero date, which one driver takes for null and the other refuses. */
  private @Nullable Object mysqlTime(ResultSet result, int column, ColumnType type)
      throws SQLException {
    String text;
    try {
      text = result.getString(column);
    } catch (SQLException e) {
      // MariaDB's driver has no text for a date that is zero in part, but quotes it.
      text = e.getMessage();
    }
    if (text != null && ZERO_DATE.matcher(text).find()) {
      changes.put(column, ZERO_DATES);
      return null;
    }
    Object time = time(result, column, type == Primitive.DATE ? type : Primitive.TIMESTAMP_NTZ);
    return type == Primitive.TIMESTAMP && time instanceof LocalDateTime utc
        ? utc.toInstant(ZoneOffset.UTC)
        : time;
  }

  @SuppressWarnings("JavaUtilDate") // Some drivers have nothing newer.
  private @Nullable Object time(ResultSet result, int column, ColumnType type) throws SQLException {
    Class<?> timed = type == Primitive.TIMESTAMP ? OffsetDateTime.class : LocalDateTime.class;
    Class<?> wanted = type == Primitive.DATE ? LocalDate.class : timed;
    if (hasJavaTime) {
      try {
        Object time = result.getObject(column, wanted);
        return time != null && INFINITIES.containsKey(time) ? INFINITIES.get(time) : time;
      } catch (SQLException e) {
        if (dialect != Dialect.UNTRIED) {
          throw e;
        }
        hasJavaTime = false;
      }
    }
    GregorianCalendar utc = GregorianCalendar.from(Instant.EPOCH.atZone(ZoneOffset.UTC));
    java.util.Date time =
        type == Primitive.DATE ? result.getDate(column, utc) : result.getTimestamp(column, utc);
    if (time == null || type == Primitive.TIMESTAMP) {
      return time;
    }
    return type == Primitive.DATE
        ? LocalDate.ofInstant(Instant.ofEpochMilli(time.getTime()), ZoneOffset.UTC)
        : LocalDateTime.ofInstant(time.toInstant(), ZoneOffset.UTC);
  }
}
