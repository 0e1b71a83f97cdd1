package dev.freshet.bench.ingest;

import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.bench.files.Trees;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;

/** A first load of one text file, against DuckDB's copy of it into Parquet. Both infer types. */
record TextContest(Freshet instance, Path file, String reader, long rows) implements Contest {
  static final String FLAT = "*";
  static final String NESTED =
      "id, ts, {name: name, email: email} as customer,"
          + " {amount: amount, paid: paid, quantities: [quantity, quantity + 1]} as basket";

  /**
   * Writes the file.
   *
   * @param format {@code json} or {@code csv}
   */
  static TextContest of(Freshet freshet, Path folder, String format, String columns, long rows)
      throws SQLException {
    Path file = folder.resolve("orders." + format);
    inDuckDb(
        Sql.of(
                """
                copy (select {columns} from (
                  select i as id, 'user' || hash(i) % 100000 as name, md5(i::varchar) || '@example.com' as email,
                    (hash(i, 1) % 1000000) / 100 as amount, hash(i, 2) % 50 as quantity, i % 3 = 0 as paid,
                    date '2024-01-01' + (i % 365)::integer as day,
                    strftime(timestamp '2024-01-01' + to_seconds(7 * i), '%Y-%m-%dT%H:%M:%SZ') as ts
                  from range({rows}) r(i))) to {file}""")
            .with("columns", columns)
            .with("rows", Long.toString(rows))
            .with("file", Sql.text(file.toString()))
            .build());
    return new TextContest(freshet, file, "read_" + format, rows);
  }

  @Override
  public String title() {
    return String.format(Locale.ROOT, "%,d rows, against %s", rows, reader);
  }

  @Override
  public Cost baseline() throws Exception {
    return Cost.of(
        () ->
            inDuckDb(
                "copy (from %s(%s)) to %s (compression zstd, compression_level -3)"
                    .formatted(reader, Sql.text(file.toString()), Sql.text(file + ".parquet"))));
  }

  @Override
  public Cost freshet() throws Exception {
    Path target = file.resolveSibling("target-" + System.nanoTime());
    Pipeline pipeline =
        Pipeline.builder("orders")
            .source(Source.of(Extract.files(file.toString())))
            .target(Target.delta(target.toString()))
            .strategy("append")
            .build();
    Cost cost = Cost.of(() -> Contest.require(instance.run(pipeline), rows, 0));
    Trees.delete(target);
    return cost;
  }

  private static void inDuckDb(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
