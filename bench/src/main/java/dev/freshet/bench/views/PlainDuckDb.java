package dev.freshet.bench.views;

import dev.freshet.fixtures.TestTable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** DuckDB as it comes, with all cores and its file cache: the baseline, and the judge. */
final class PlainDuckDb implements AutoCloseable {
  private static final String DIFFERENCES =
      """
      with expected as (%s
      ), found as (from %s)
      select count(*) from ((from expected except all from found) union all (from found except all from expected))""";

  private final Connection connection;

  PlainDuckDb() throws SQLException {
    connection = DriverManager.getConnection("jdbc:duckdb:");
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Keeps the query's rows as {@code answer}, and returns how many milliseconds that took. */
  double answer(String query) throws SQLException {
    long start = System.nanoTime();
    execute("create or replace table answer as " + query);
    return (System.nanoTime() - start) / 1e6;
  }

  /** Fails unless the table holds the last answer. An average's last digit follows the plan. */
  void check(TestTable table) throws SQLException {
    String sql = DIFFERENCES.formatted(rounded("answer"), "(" + rounded(table.relation()) + ")");
    try (Statement statement = connection.createStatement();
        ResultSet count = statement.executeQuery(sql)) {
      if (count.next() && count.getLong(1) != 0) {
        throw new IllegalStateException(table.path() + " has " + count.getLong(1) + " wrong rows");
      }
    }
  }

  private static String rounded(String relation) {
    return """
        select if(typeof(columns(*)) = 'DOUBLE', printf('%%.12g', try_cast(columns(*)::varchar as double)),
          columns(*)::varchar)
        from %s"""
        .formatted(relation);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
