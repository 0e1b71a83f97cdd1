package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.freshet.Cursor;
import dev.freshet.Extract;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.ZoneId;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Real databases through their own drivers, from a JVM in a zone of its own. The servers come from
 * {@code .ci/databases}, and their tests are skipped without it.
 */
class DatabasesTest extends ExtractLoads {
  private static final TimeZone ZONE = TimeZone.getDefault();

  private String url;
  private String password = System.getenv("FRESHET_TEST_PASSWORD");

  @BeforeAll
  static void leaveUtc() {
    TimeZone.setDefault(TimeZone.getTimeZone("America/Los_Angeles"));
  }

  @AfterAll
  static void restoreZone() {
    TimeZone.setDefault(ZONE);
  }

  private void use(String driver, String... statements) throws SQLException {
    if (driver.equals("sqlite")) {
      url = "jdbc:sqlite:" + dir.resolve("a.db");
    } else {
      String server =
          System.getenv(
              driver.equals("postgresql") ? "FRESHET_TEST_POSTGRESQL" : "FRESHET_TEST_MARIADB");
      assumeTrue(server != null, "no server was given");
      url =
          "jdbc:" + driver + "://" + server + (driver.equals("mariadb") ? "?sslMode=disable" : "");
    }
    execute("drop table if exists t");
    execute(statements);
  }

  private void execute(String... statements) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url, "freshet", password);
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  private Extract query(String sql) {
    return Extract.jdbc(url, "freshet", password, sql);
  }

  @Test
  void sqliteGivesWhatItStores() throws SQLException {
    use(
        "sqlite",
        "create table t (i integer, r real, ts datetime, d date, ok boolean, p decimal(10,2), n numeric, s text, b blob)",
        "insert into t values (1, 7654321.12, '2024-05-06 10:30', '2024-05-06', 1, 19.99, 3, '007', x'00ff')");
    assertThat(load(query("select * from t"))).isEmpty();
    assertThat(rows("*"))
        .containsExactly(
            "1|7654321.12|2024-05-06 10:30:00|2024-05-06|true|19.99|3.000000000000000000|007|\\x00\\xFF");
  }

  @Test
  void sqliteIntegersHave64BitsFromTheStart() throws SQLException {
    use("sqlite", "create table t (i integer)", "insert into t values (1)");
    load(query("select i, i + 1 as next from t"));
    execute("insert into t values (6000000000)");
    loadAgain(query("select i, i + 1 as next from t"));

    assertThat(rows("i, next")).containsExactly("1|2", "6000000000|6000000001");
  }

  @ParameterizedTest
  @CsvSource({
    "integer, 1.5",
    "real, n/a",
    "date, 2024-05-06 10:30",
    "datetime, 1714991400",
    "boolean, 5"
  })
  void sqliteValuesOfAnotherTypeAreNamed(String type, String value) throws SQLException {
    use(
        "sqlite",
        "create table t (v " + type + ")",
        "insert into t values (null), ('" + value + "')");
    assertRefused(
        () -> load(query("select v from t")), "row 2", "'" + value + "' does not fit column 'v'");
  }

  @Test
  void postgresqlTypes() throws SQLException {
    use(
        "postgresql",
        "create table t (i int2, l int8, r real, p numeric(12,2), ok bool, b bytea, d date, ts timestamp, tz timestamptz, tm time, v interval, j jsonb, a numeric[], m money)",
        "insert into t values (1, 9007199254740993, 0.1, 19.99, true, '\\x00ff', '1500-01-01', '2024-03-10 02:30', '2024-11-03 01:30-05', '10:30', '1 day', '{\"k\":1}', '{1.5,null}', 2.5)");

    assertThat(
            load(
                query(
                    "select * from t where j ? 'k' and j ?| array['k'] and j ?? 'k' and '?' = chr(63)")))
        .isEmpty();
    assertThat(rows("*"))
        .containsExactly(
            "1|9007199254740993|0.1|19.99|true|\\x00\\xFF|1500-01-01|2024-03-10 02:30:00|2024-11-03 06:30:00+00|10:30:00|1 day|{\"k\": 1}|[1.500000000000000000, NULL]|$2.50");
  }

  @Test
  void postgresqlInfinitiesAndEndlessFractions() throws SQLException {
    use("postgresql");
    Extract extract =
        query(
            "select 'infinity'::date as d, '-infinity'::timestamp as ts, array['infinity'::timestamptz] as tz, 2 / 3.0 as n");

    assertThat(load(extract))
        .contains(
            "end of Delta's range in column 'd'",
            "column 'ts'",
            "column 'tz'",
            "rounded to fit column 'n'");
    assertThat(rows("d, ts, tz[1], n"))
        .containsExactly(
            "9999-12-31|0001-01-01 00:00:00|9999-12-31 23:59:59.999999+00|0.666666666666666667");
    load(extract.column("d", "varchar").column("ts", "varchar").column("n", "varchar"));
    assertThat(rows("d, ts, n")).containsExactly("infinity|-infinity|0.66666666666666666667");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "mysql"})
  void mariadbTypes(String driver) throws SQLException {
    use(
        driver,
        "set time_zone = '-05:00'",
        "create table t (ts timestamp(3) null, dt datetime(6), d date, y year, flag tinyint(1), bit1 bit(1), u bigint unsigned, f float, p decimal(12,2), tm time, e enum('a'), b blob, s text)",
        "insert into t values ('2024-05-06 10:30:00.25', '2024-03-10 02:30:00.000001', '1500-01-01', 2024, 5, 1, 18446744073709551615, 1234567.9, 19.99, '100:30:00', 'a', x'00ff', 'é'), (null, null, null, null, null, null, null, null, null, null, null, null, null)");

    assertThat(load(query("select * from t"))).isEmpty();
    assertThat(rows("*"))
        .containsExactlyInAnyOrder(
            "2024-05-06 15:30:00.25+00|2024-03-10 02:30:00.000001|1500-01-01|2024|5|true|18446744073709551615|1234567.9|19.99|100:30:00|a|\\x00\\xFF|é",
            "null" + "|null".repeat(12));
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "mysql"})
  void mariadbZeroDatesAreNullWithAWarning(String driver) throws SQLException {
    use(
        driver,
        "set sql_mode = ''",
        "create table t (d date, part date, dt datetime, ts timestamp null, day datetime)",
        "insert into t values ('0000-00-00', '2024-00-00', '0000-00-00', '0000-00-00', '2024-05-00 10:00')");

    assertThat(load(query("select * from t")))
        .contains(
            "column 'd' has dates with a zero", "column 'part'", "column 'dt'", "column 'ts'");
    assertThat(rows("*")).containsExactly("null|null|null|null|null");
    load(query("select d from t").column("d", "varchar"));
    assertThat(rows("d")).containsExactly("0000-00-00");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mariadb", "mysql"})
  void aResultSetOfMariadbSaysThatItsZoneIsUnknown(String driver) throws SQLException {
    use(
        driver,
        "create table t (ts timestamp null, flag tinyint(1))",
        "insert into t values ('2024-05-06 10:30', 5)");
    try (Connection connection = DriverManager.getConnection(url, "freshet", password);
        Statement statement = connection.createStatement()) {
      assertThat(
              load(
                  Extract.resultSet(statement.executeQuery("select * from t"))
                      .column("flag", "smallint")))
          .contains("column 'ts' has wall times");
    }
    assertThat(rows("*")).containsExactly("2024-05-06 10:30:00|5");
  }

  /** The servers are five hours behind UTC in January, and the day runs from 23:00 to 23:00 UTC. */
  @ParameterizedTest
  @CsvSource({
    "mariadb, timestamp, 2024-01-14 18:00:00, 2024-01-15 17:59:59, 2024-01-15 18:00:00",
    "mysql, timestamp, 2024-01-14 18:00:00, 2024-01-15 17:59:59, 2024-01-15 18:00:00",
    "mysql, datetime, 2024-01-15 00:00:00, 2024-01-15 23:59:59, 2024-01-16 00:00:00",
    "postgresql, timestamptz, 2024-01-14 18:00-05, 2024-01-15 17:59-05, 2024-01-15 18:00-05",
    "sqlite, datetime, 2024-01-15 00:00:00, 2024-01-15T23:59:59, 2024-01-16 00:00:00"
  })
  void anIntervalGetsItsOwnRows(String driver, String type, String first, String last, String next)
      throws SQLException {
    use(
        driver,
        "create table t (id int, org int, ts " + type + ")",
        "insert into t values (1, 7, '%s'), (2, 7, '%s'), (3, 7, '%s'), (4, 8, '%s')"
            .formatted(first, last, next, first));
    Intervals day =
        Intervals.builder("ts")
            .zone(ZoneId.of("Europe/Oslo"))
            .from("2024-01-15")
            .until("2024-01-16")
            .chunk("1d")
            .scope("org", List.of("7"))
            .build();

    assertThat(
            run(
                define(query("select * from t where ts >= :from and ts < :until and org = :org"))
                    .strategy("replace")
                    .intervals(day)
                    .build()))
        .isEmpty();
    assertThat(rows("id")).containsExactly("1", "2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mariadb", "mysql"})
  void aWrongLoginIsNotRetried(String driver) throws SQLException {
    use(driver);
    assertRefused(
        () -> load(Extract.jdbc(url, "freshet", "not-the-password", "select 1")),
        "freshet",
        "login");
    assertRefused(() -> load(Extract.jdbc(url, "freshet", null, "select 1")), "login");
  }

  /** Declaring the first release's types leaves the target and the record that it wrote. */
  @ParameterizedTest
  @CsvSource({
    "sqlite, integer, 7, integer, 7",
    "sqlite, smallint, 7, smallint, 7",
    "sqlite, 'decimal(10,2)', 7, integer, 7",
    "sqlite, real, 0.5, float, 0.5",
    "mariadb, timestamp null, 2024-05-06 10:30, timestamp, 2024-05-06 10:30:00",
    "mysql, timestamp null, 2024-05-06 10:30, timestamp, 2024-05-06 10:30:00",
    "mariadb, tinyint(1), 5, boolean, true",
    "mysql, tinyint(1), 5, boolean, true",
    "mysql, year, 2024, date, 2024-01-01"
  })
  void aColumnKeepsTheTypeThatTheFirstReleaseGaveIt(
      String driver, String type, String value, String former, String stored) throws SQLException {
    use(
        driver,
        "create table t (id bigint, v " + type + ")",
        "insert into t values (1, '" + value + "')");
    run(define(query("select * from t").column("v", former)).strategy("scd2").key("id").build());
    execute("insert into t values (2, '" + value + "')");

    run(define(query("select * from t")).strategy("scd2").key("id").build());
    assertThat(rows("id, v, _valid_to"))
        .containsExactly("1|" + stored + "|null", "2|" + stored + "|null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgresql", "mariadb", "mysql", "sqlite"})
  void aQueryMayEndInASemicolonAndComments(String driver) throws SQLException {
    use(driver, "create table t (id int)", "insert into t values (1)");
    for (String end : List.of(" -- all", "; -- that's all;", ";\n/* isn't it? */ ;\n-- :from\n")) {
      Extract extract = query("select id, '; --' as s from t" + end);
      load(extract);
      Pipeline following =
          define(extract).source(Source.of(extract).cursor(Cursor.on("id"))).key("id").build();
      freshet.rebuild(following);
      execute("insert into t select max(id) + 1 from t");
      assertThat(freshet.run(following).rowsInserted()).isEqualTo(1);
      assertThat(rows("s")).containsOnly("; --");
    }
  }

  @Test
  void aWrongQueryWithNoStandardStateIsNotRetried() throws SQLException {
    use("sqlite");
    assertRefused(() -> load(query("select * from missing")), "no such table");
  }

  @Test
  void aDriverThatWasNeverTriedGetsAWarning() {
    assertThat(
            load(
                Extract.jdbc(
                    "jdbc:duckdb:", "select '2024-06-30 23:59:59.999999999'::timestamp_ns as t")))
        .contains("DRIVER_UNTRIED", "DuckDB", "cut to microseconds");
    assertThat(rows("t")).containsExactly("2024-06-30 23:59:59.999999");
  }

  @Test
  void aDriverNeedNotGiveJavaTime() throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:");
        Statement statement = connection.createStatement()) {
      ResultSet real =
          statement.executeQuery(
              "select date '2024-05-06' d, timestamp '2024-05-06 01:30:00.5' ts, timestamp with time zone '2024-05-06 01:30:00+02' tz");
      Object old =
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {ResultSet.class},
              (proxy, method, arguments) -> {
                if (method.getName().equals("getObject") && arguments.length == 2) {
                  throw new SQLFeatureNotSupportedException();
                }
                return method.getName().equals("getStatement")
                    ? null
                    : method.invoke(real, arguments);
              });
      load(Extract.resultSet((ResultSet) old));
    }
    assertThat(rows("*"))
        .containsExactly("2024-05-06|2024-05-06 01:30:00.5|2024-05-05 23:30:00+00");
  }
}
