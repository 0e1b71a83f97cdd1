package dev.freshet.bench.ingest;

import dev.freshet.Cursor;
import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.Source;
import dev.freshet.Target;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.UUID;

/**
 * A cursor's run against a full extract, each after 400 rows have changed all over a table in
 * PostgreSQL. The server's CPU time is in neither.
 */
final class CursorContest implements Contest {
  /** Host, port and database, as {@code .ci/databases} sets them. */
  static final String SERVER = "FRESHET_TEST_POSTGRESQL";

  private static final int CHANGED = 400;
  private static final String USER = "freshet";

  private final String url = "jdbc:postgresql://" + System.getenv(SERVER);
  private final String password = System.getenv().getOrDefault("FRESHET_TEST_PASSWORD", "");
  private final String table = "customers_" + UUID.randomUUID().toString().replace("-", "");
  private final Freshet freshet;
  private final long rows;
  private final Pipeline pipeline;
  private long changes;

  CursorContest(Freshet freshet, Path folder, long wanted) {
    this.freshet = freshet;
    this.rows = Math.max(1, wanted / CHANGED) * CHANGED;
    execute(
        """
        create unlogged table %1$s as
          select i::bigint as id, 'user' || i as name, md5(i::text) || '@example.com' as email,
            (i %% 100000 / 100.0)::numeric(12, 2) as balance,
            timestamptz '2024-01-01Z' + i * interval '1 second' as updated_at
          from generate_series(0, %2$s - 1) i;
        alter table %1$s add primary key (id);
        create index on %1$s (updated_at);
        analyze %1$s"""
            .formatted(table, rows));
    this.pipeline =
        Pipeline.builder("customers")
            .source(
                Source.of(Extract.jdbc(url, USER, password, "select * from " + table))
                    .cursor(Cursor.on("updated_at")))
            .target(Target.delta(folder.resolve("customers").toString()))
            .key("id")
            .build();
    Contest.require(freshet.run(pipeline), rows, 0);
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT, "%d changed rows of %,d, against a full extract", CHANGED, rows);
  }

  @Override
  public Cost baseline() throws Exception {
    return changeAndRun(RunOptions.defaults().full());
  }

  @Override
  public Cost freshet() throws Exception {
    return changeAndRun(RunOptions.defaults());
  }

  @Override
  public void close() {
    execute("drop table " + table);
  }

  private Cost changeAndRun(RunOptions options) throws Exception {
    long step = rows / CHANGED;
    execute(
        "update %s set balance = balance + 1, updated_at = now() where id in (select generate_series(%s, %s, %s))"
            .formatted(table, changes++ % step, rows - 1, step));
    return Cost.of(() -> Contest.require(freshet.run(pipeline, options), 0, CHANGED));
  }

  private void execute(String sql) {
    try (Connection connection = DriverManager.getConnection(url, USER, password);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
