package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Cursor;
import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cursors on real databases. The servers come from {@code .ci/databases}. */
class CursorTest extends ExtractLoads {
  private static final Cursor CURSOR = Cursor.on("Changed").overlap(Duration.ofMinutes(10));

  private final String password = System.getenv("FRESHET_TEST_PASSWORD");
  private String url;

  private void use(String driver, String type) throws SQLException {
    String server = System.getenv("FRESHET_TEST_" + driver.toUpperCase(Locale.ROOT));
    Assumptions.assumeTrue(server != null || driver.equals("sqlite"), "no server was given");
    url =
        driver.equals("sqlite")
            ? "jdbc:sqlite:" + dir.resolve("a.db")
            : "jdbc:"
                + driver
                + "://"
                + server
                + (driver.equals("mariadb") ? "?sslMode=disable" : "");
    execute(
        "drop table if exists people",
        "create table people (id integer, v varchar(9), changed " + type + ")");
  }

  private Connection connect() throws SQLException {
    return DriverManager.getConnection(url, "freshet", password);
  }

  private void execute(String... statements) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  private Pipeline.Builder replica(Cursor cursor) {
    Extract people = Extract.jdbc(url, "freshet", password, "select * from people -- all\n;");
    return define(people).source(Source.of(people).cursor(cursor)).key("id");
  }

  @Test
  void equalTimesSlowTransactionsAndDeletesAreAllHealed() throws SQLException {
    use("postgresql", "timestamptz");
    Pipeline replica = replica(CURSOR).build();
    execute(
        "insert into people values (1, 'old', '2024-05-01 08:00Z'), (2, 'newest', '2024-05-01 12:00Z')");
    try (Connection slow = connect();
        Statement statement = slow.createStatement()) {
      slow.setAutoCommit(false);
      statement.execute(
          "insert into people values (3, 'slow', '2024-05-01 11:50Z'), (4, 'slower', '2024-05-01 11:49Z')");
      run(replica);
      slow.commit();
    }
    Instant first = freshet.status(replica).lastFullRead().orElseThrow();
    execute(
        "insert into people values (5, 'equal', '2024-05-01 12:00Z')",
        "delete from people where id = 1");

    assertThat(freshet.run(replica).rowsRead()).isEqualTo(3);
    assertThat(rows("id")).containsExactly("1", "2", "3", "5");
    assertThat(freshet.status(replica).lastFullRead()).contains(first);
    Verification check = freshet.verify(replica);
    assertThat(List.of(check.missingRows(), check.extraRows())).containsExactly(1L, 1L);
    assertThat(check.unchecked()).anyMatch(note -> note.contains("deletes or slow transactions"));

    Instant nextDay = first.plus(Duration.ofDays(1));
    freshet.run(replica, RunOptions.defaults().asOf(nextDay));
    assertThat(rows("id")).containsExactly("2", "3", "4", "5");
    assertThat(freshet.status(replica).lastFullRead()).contains(nextDay);
    assertThat(freshet.verify(replica).matches()).isTrue();
  }

  @Test
  void aStoredRowIsReadWholeOnlyIfItsTimeIsUnchanged() throws SQLException {
    use("sqlite", "datetime");
    execute(
        """
        with recursive n(i) as (select 1 union all select i + 1 from n where i < 5000)
        insert into people select i, hex(randomblob(200)), datetime('2024-01-01', i || ' seconds') from n""");
    Pipeline replica = replica(Cursor.on("changed")).build();
    long written = freshet.run(replica).bytesWritten();
    execute("update people set v = 'moved', changed = '2024-06-01 00:00:00' where id in (1, 5000)");

    RunReport moved = freshet.run(replica);
    execute("update people set v = 'same time' where id = 1");
    RunReport edited = freshet.run(replica);

    assertThat(moved.bytesRead()).isLessThan(written / 4);
    assertThat(List.of(moved.rowsUpdated(), edited.rowsUpdated())).containsExactly(2L, 1L);
    assertThat(freshet.verify(replica).matches()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "postgresql, timestamp, 2024-05-01 10:00:00.000001, 2024-05-01 10:00:00.000002",
    "postgresql, date, 2024-05-01, 2024-05-02",
    "postgresql, bigint, 9007199254740992, 9007199254740993",
    "mariadb, timestamp(6) null, 2024-05-01 10:00:00.000001, 2024-05-01 10:00:00.000002",
    "mariadb, 'decimal(5,2)', 1.25, 1.26",
    "sqlite, datetime, 2024-05-01 10:00:00, 2024-05-01 10:00:01"
  })
  void aReadBeginsExactlyAtTheMaximum(String driver, String type, String low, String high)
      throws SQLException {
    use(driver, type);
    Pipeline replica = replica(Cursor.on("changed")).build();
    execute(
        "insert into people values (1, 'a', '%s'), (2, 'b', '%s'), (3, 'c', null)"
            .formatted(low, high));
    assertThat(run(replica)).contains("CURSOR_UNUSABLE");
    execute("insert into people values (4, 'd', '" + high + "')");
    assertThat(freshet.run(replica).rowsRead()).isEqualTo(2);
    assertThat(rows("id")).containsExactly("1", "2", "3", "4");
  }

  @ParameterizedTest
  @CsvSource({"merge, 1|b 2|a", "scd2, 1|a 1|b 2|a 3|a", "insert-only, 1|a 1|b 2|a 3|a 3|a"})
  void aFullReadAfterPartialOnesAddsOnlyTheDeletes(String strategy, String expected)
      throws SQLException {
    use("sqlite", "datetime");
    Pipeline.Builder builder = replica(CURSOR).strategy(strategy);
    if (strategy.equals("insert-only")) {
      builder.option("comparison_window", "previous_load").option("record_deletes", true);
    }
    Pipeline replica = builder.build();
    execute(
        "insert into people values (1, 'a', '2024-01-03'), (2, 'a', '2024-01-01'), (3, 'a', '2024-01-01')");
    run(replica);
    execute(
        "update people set v = 'b', changed = '2024-01-04' where id = 1",
        "delete from people where id = 3");
    assertThat(freshet.run(replica).rowsRead()).isOne();
    assertThat(freshet.run(replica).rowsInserted()).isZero();
    assertThat(freshet.run(replica, RunOptions.defaults().full()).rowsRead()).isEqualTo(2);

    assertThat(rows("id, v")).containsExactly(expected.split(" ", -1));
    assertThat(freshet.verify(replica).matches()).isTrue();
    execute("delete from people");
    run(replica);
    assertThatThrownBy(() -> freshet.run(replica, RunOptions.defaults().full()))
        .hasMessageStartingWith("SOURCE_SHRANK");
  }

  @Test
  void theMaximumMovesOnlyWithItsRows() throws SQLException {
    use("sqlite", "datetime");
    Pipeline replica = replica(CURSOR).build();
    execute("insert into people values (1, 'a', '2024-01-01'), (9, 'typo', '2924-01-01')");
    run(replica);
    execute("insert into people values (2, 'b', '2024-01-02'), (3, 'c', '2024-01-03')");
    freshet.plan(replica);
    freshet.rebuild(replica, "id = 1");
    WatchedStorage storage = new WatchedStorage();
    try (Freshet dying = storage.attachTo(Freshet.builder()).open()) {
      WatchedStorage.Watcher kill =
          operation -> {
            if (operation.isCommit()) {
              throw new IOException("killed");
            }
          };
      assertThatThrownBy(() -> storage.during(kill, () -> dying.run(replica)))
          .hasMessageContaining("killed");
    }
    assertThat(freshet.run(replica).rowsInserted()).isEqualTo(2);
  }

  @Test
  void aRunThatLosesARaceStillLoadsItsNewerRows() throws SQLException {
    use("sqlite", "datetime");
    Pipeline replica = replica(CURSOR).build();
    execute("insert into people values (1, 'a', '2024-01-01')");
    run(replica);
    RunOptions earlier = RunOptions.defaults().asOf(Instant.now().plusSeconds(1));
    RunOptions later = RunOptions.defaults().asOf(Instant.now().plusSeconds(2));
    execute("insert into people values (2, 'b', '2024-01-02'), (3, 'c', '2024-01-03')");
    Extract older = Extract.jdbc(url, "select * from people where id < 3");
    Pipeline rival = replica(CURSOR).source(Source.of(older).cursor(CURSOR)).build();
    AtomicBoolean raced = new AtomicBoolean();
    WatchedStorage storage = new WatchedStorage();
    try (Freshet slow = storage.attachTo(Freshet.builder()).open()) {
      WatchedStorage.Watcher race =
          operation -> {
            if (operation.isCommit() && !raced.getAndSet(true)) {
              freshet.run(rival, earlier);
            }
          };
      assertThat(storage.during(race, () -> slow.run(replica, later)).rowsInserted()).isOne();
    }
    assertThat(rows("id")).containsExactly("1", "2", "3");
  }

  @Test
  void aCommandIsToldSinceWhen() throws IOException {
    file(
        "fetch.sh",
        "echo \"${FRESHET_SINCE-unset}\" >> calls\nif [ -f rows.csv ]; then mv rows.csv \"$FRESHET_OUT\"; fi\n");
    file(
        "p.yaml",
        "{name: p, source: {command: [sh, fetch.sh], cursor: {column: at, overlap: 1h, full_every: 7d}}, target: {delta: target0}, key: id}");
    Pipeline pipeline = Pipeline.read(dir.resolve("p.yaml"));
    file("rows.csv", "id,at\n1,2024-05-01T12:00:00+02:00\n");
    run(pipeline);
    run(pipeline);
    file("rows.csv", "id,at\n2,2024-05-02T00:00:00Z\n");
    run(pipeline);
    run(pipeline);
    assertThat(Files.readAllLines(dir.resolve("calls")))
        .containsExactly(
            "unset", "2024-05-01T09:00:00Z", "2024-05-01T09:00:00Z", "2024-05-01T23:00:00Z");
    assertThat(rows("id")).containsExactly("1", "2");
  }

  @Test
  void whatACursorCannotServeIsRefused() throws SQLException {
    use("sqlite", "datetime");
    execute("insert into people values (1, 'a', '2024-01-01')");
    for (String strategy : List.of("append", "replace", "view", "recompute")) {
      assertThatThrownBy(() -> run(replica(CURSOR).strategy(strategy).build()))
          .hasMessageContaining("has a cursor");
    }
    assertThatThrownBy(() -> run(replica(CURSOR).sql("select max(id) as id from source").build()))
        .hasMessageStartingWith("SQL_NOT_ROW_WISE");
    assertThatThrownBy(() -> run(replica(Cursor.on("v")).build()))
        .hasMessageContaining("has the type VARCHAR");
    assertThatThrownBy(() -> run(replica(Cursor.on("chagned")).build()))
        .hasMessageStartingWith("COLUMN_NOT_FOUND");
    assertThatThrownBy(() -> Source.of(Extract.files("*.csv")).cursor(CURSOR))
        .hasMessageContaining("only_new");
  }
}
