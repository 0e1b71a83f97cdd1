package dev.freshet.internal.input.extract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.freshet.Extract;
import dev.freshet.spi.FreshetException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JdbcTest extends Fetching {
  private static final String PASSWORD = "hunter2";
  private static final String ENDLESS =
      "select sum(a.\"X\" * b.\"X\") as n from system_range(1, 1000000) a, system_range(1, 1000000) b";

  private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DATABASE_TO_LOWER=true";
  private Connection database;

  @BeforeEach
  void create() throws SQLException {
    database = DriverManager.getConnection(url, "app", PASSWORD);
  }

  @AfterEach
  void drop() throws SQLException {
    database.close();
  }

  private Extract query(String sql) {
    return Extract.jdbc(url, "app", PASSWORD, sql);
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = database.createStatement()) {
      statement.execute(sql);
    }
  }

  @Test
  void readsEachTypeTheSameInAnyZone() throws SQLException {
    execute(
        """
        create table t (i int, l bigint, d decimal(30,4), r real, ok boolean, s clob, b varbinary, u uuid,
          dt date, tm time, ts timestamp, tz timestamp with time zone, a int array);
        insert into t values (1, 9007199254740993, 12345678901234567890.5, 0.5, true, 'é', X'00ff',
          '00000000-0000-0000-0000-00000000000a', '1500-01-01', '02:30:00', '2024-03-10 02:30:00.123456',
          '2024-11-03 01:30:00-05', array[1, null]);
        insert into t (i) values (2)""");
    TimeZone before = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    try {
      assertThat(rows(fetch(query("select * from t"))))
          .containsExactly(
              "1|9007199254740993|12345678901234567890.5000|0.5|true|é|\\x00\\xFF|00000000-0000-0000-0000-00000000000a"
                  + "|1500-01-01|02:30:00|2024-03-10 02:30:00.123456|2024-11-03 06:30:00+00|[1, NULL]",
              "2" + "|null".repeat(12));
    } finally {
      TimeZone.setDefault(before);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "date, 2024-01-01, 2024-01-02",
    "timestamp, 2024-01-01 00:00:00, 2024-01-02 00:00:00",
    "timestamp with time zone, 2024-01-01 00:00:00+09, 2024-01-02 00:00:00+09"
  })
  void bindsTheIntervalInTheColumnsOwnType(String type, String first, String after)
      throws SQLException {
    execute(
        "create table t (id int, org int, at %s); insert into t values (1, 7, '%s'), (2, 7, '%s'), (3, 8, '%s')"
            .formatted(type, first, after, first));
    Extract extract =
        query(
            "select id, org, at, ':from' as s, id::int as i /* :until's */ from t where at >= :from and at < :until and org = :ORG");
    Delivery delivery =
        fetch(extract, window("2024-01-01", "2024-01-02", "Asia/Tokyo", Map.of("org", "7")));

    assertThat(rows(delivery)).singleElement().asString().startsWith("1|7|").endsWith("|:from|1");
    assertThat(delivery.warnings()).isEmpty();
    assertRefused(extract, "INVALID_PIPELINE", "uses :from");
  }

  @Test
  void roundsADecimalOnlyToAScaleThatNobodyStated() {
    Extract extract = query("select cast('0.1234567890123456789' as decfloat) as n");

    assertThat(fetch(extract).warnings())
        .singleElement()
        .asString()
        .contains("row 1", "was rounded", "'columns'");
    assertRefused(
        extract.column("n", "decimal(38,18)"), "row 1", "does not fit column 'n'", "'columns'");
    assertThat(rows(fetch(extract.column("n", "varchar"))))
        .containsExactly("0.1234567890123456789");
  }

  @Test
  void aQueryThatFailsMidStreamIsNotAShorterExtract() {
    assertRefused(
        Extract.jdbc(
            url + ";LAZY_QUERY_EXECUTION=true",
            "app",
            PASSWORD,
            "select 1 / (9000 - \"X\") as n from system_range(1, 10000)"),
        "Division by zero");
  }

  /** SQL Server's driver has states of its own, as for a missing table or a wrong login. */
  @ParameterizedTest
  @CsvSource({
    "S0002, EXTRACT_INVALID",
    "S0001, EXTRACT_INVALID",
    "08S01, EXTRACT_FAILED",
    "40001, EXTRACT_FAILED"
  })
  void theStateSaysWhetherAFailureMayPass(String state, String code) {
    FreshetException failure =
        catchThrowableOfType(
            FreshetException.class,
            () -> fetch(query("select signal('" + state + "', 'connection lost') as n")));
    assertThat(failure.code().name()).isEqualTo(code);
  }

  @Test
  void noMessageHoldsThePassword() {
    for (Extract extract :
        List.of(
            query("select " + PASSWORD),
            Extract.jdbc(url + ";PASSWORD=" + PASSWORD + ";oops", "select 1"),
            Extract.jdbc("jdbc:nothing://app:" + PASSWORD + "@localhost/db", "select 1"))) {
      StringWriter trace = new StringWriter();
      catchThrowableOfType(FreshetException.class, () -> fetch(extract))
          .printStackTrace(new PrintWriter(trace));
      assertThat(trace + " " + extract).doesNotContain(PASSWORD);
    }
  }

  @Test
  void aSilentDatabaseIsGivenUp() {
    assertRefused(
        query(ENDLESS).timeout(Duration.ofMillis(300)), "EXTRACT_FAILED", "0.3 s of silence");
  }

  @Test
  void anInterruptStopsTheQuery() {
    Thread caller = Thread.currentThread();
    CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS).execute(caller::interrupt);

    assertRefused(query(ENDLESS), "INTERRUPTED");
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aResultSetServesOneLoad() throws SQLException {
    try (Statement statement = database.createStatement();
        ResultSet result = statement.executeQuery("select 1 as id")) {
      Extract extract = Extract.resultSet(result);

      assertThat(rows(fetch(extract))).containsExactly("1");
      assertRefused(extract, "has already been read");
    }
  }
}
