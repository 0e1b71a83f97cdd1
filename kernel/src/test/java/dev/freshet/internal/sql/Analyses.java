package dev.freshet.internal.sql;

import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Settings;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A DuckDB with the big-number functions, and SQL analysed against three fixed inputs. */
public final class Analyses {
  public static final Database DATABASE =
      new Database(new Settings(500_000_000, 1, System.getProperty("java.io.tmpdir")));
  public static final Session SESSION = DATABASE.open();
  public static final Map<String, List<Field>> INPUTS =
      Map.of(
          "source",
              fields(
                  "id INTEGER, token VARCHAR, other VARCHAR, t TIMESTAMPTZ, amount DOUBLE, n BIGINT, raw BLOB, tags VARCHAR[]"),
          "prices", fields("token VARCHAR, hour TIMESTAMPTZ, until TIMESTAMPTZ, price DOUBLE"),
          "tokens", fields("token VARCHAR, canonical VARCHAR, decimals INTEGER"));

  static {
    BigIntegers.install(DATABASE);
  }

  private Analyses() {}

  public static Pipeline.Builder pipeline(String sql) {
    return Pipeline.builder("p").source(Source.delta("s")).target(Target.delta("t")).sql(sql);
  }

  public static Query analyse(String sql) {
    return Query.analyse(SESSION, pipeline(sql).build(), INPUTS);
  }

  public static List<String> rows(String query) {
    return rows(SESSION, query);
  }

  public static List<String> rows(Session session, String query) {
    return session.rows("select columns(*)::varchar from (" + query + ")").stream()
        .map(row -> row.values().stream().map(String::valueOf).collect(Collectors.joining("|")))
        .sorted()
        .toList();
  }

  private static List<Field> fields(String list) {
    return Stream.of(list.split(", "))
        .map(field -> new Field(field.split(" ", 2)[0], field.split(" ", 2)[1]))
        .toList();
  }
}
