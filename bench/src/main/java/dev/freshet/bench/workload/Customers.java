package dev.freshet.bench.workload;

import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.bench.files.Trees;
import dev.freshet.fixtures.TestSql;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Repeated full extracts of a customer table. Each load changes one row in 1,000, and a fifth of
 * those go back to the state that they had two loads before.
 */
public final class Customers {
  /** The extracts' columns. */
  public static final List<Column> COLUMNS =
      List.of(
          new Column("id", Primitive.LONG),
          new Column("name", Primitive.STRING),
          new Column("email", Primitive.STRING),
          new Column("city", Primitive.STRING),
          new Column("country", Primitive.STRING),
          new Column("status", Primitive.STRING),
          new Column("born", Primitive.DATE),
          new Column("joined_at", Primitive.TIMESTAMP_NTZ),
          new Column("balance", new ColumnType.Decimal(12, 2)),
          new Column("score", Primitive.DOUBLE),
          new Column("subscribed", Primitive.BOOLEAN),
          new Column("orders", Primitive.INTEGER));

  private static final Instant FIRST_LOAD = Instant.parse("2025-01-01T00:00:00Z");

  private final Cache cache;
  private final long rows;
  private final long seed;

  Customers(Cache cache, long rows, long seed) {
    this.cache = cache;
    this.rows = rows;
    this.seed = seed;
  }

  /** The extract of a load, counted from 1, in the format {@code parquet} or {@code csv}. */
  public Path extract(int load, String format) {
    return cache.get(
        "customers-" + rows + "-load-" + load + "." + format, file -> write(load, file));
  }

  /** The rows that differ from the load before. */
  public long changedRows(int load) {
    return LongStream.range(0, rows)
        .filter(id -> isRevised(id, load) != isRevised(id, load - 1))
        .count();
  }

  /** The pipeline that logs each state of each customer. */
  public static Pipeline pipeline(Path extract, Path target) {
    return Pipeline.builder("customers")
        .source(Source.of(Extract.files(extract.toString())))
        .target(Target.delta(target.toString()))
        .strategy("insert-only")
        .option("comparison_window", "previous_load")
        .build();
  }

  /** Gives a load its time. */
  public static RunOptions asOf(int load) {
    return RunOptions.defaults().asOf(FIRST_LOAD.plus(load, ChronoUnit.HOURS));
  }

  /** The cached log after loads 1 to the given one. Copy it before writing to it. */
  public Path logAfter(int loads, String format) {
    return cache.get(
        "targets/customers-" + rows + "-" + format + "-after-" + loads,
        target -> {
          try (Freshet freshet = Freshet.builder().memory(Lake.MEMORY).open()) {
            freshet.run(pipeline(extract(1, format), target), asOf(1));
            for (int load = 2; load <= loads; load++) {
              Path file = target.resolveSibling(load + "." + format);
              write(load, file);
              freshet.run(pipeline(file, target), asOf(load));
              Trees.delete(file);
            }
          }
        });
  }

  /** Of each 5,000 rows, every load revises four, and the next load takes one of them back. */
  private static boolean isRevised(long id, int load) {
    long revisedIn = id % 5000 / 4 + 2;
    return revisedIn == load || (revisedIn < load && id % 4 != 0);
  }

  private void write(int load, Path file) {
    TestSql.execute(
        Sql.of(
                """
                copy (
                  select * exclude (revised_in, revised)
                    replace (if(revised, 'suspended', status) as status)
                  from (select *, id % 5000 // 4 + 2 as revised_in,
                      revised_in = {load} or (revised_in < {load} and id % 4 <> 0) as revised
                    from read_parquet({first}))
                ) to {file}""")
            .with("load", String.valueOf(load))
            .with("first", Sql.text(firstState().toString()))
            .with("file", Sql.text(file.toString()))
            .build());
  }

  private Path firstState() {
    return cache.get(
        "customers-" + rows + ".parquet",
        file ->
            TestSql.execute(
                Sql.of(
                        """
                        copy (
                          select id, 'Customer ' || dice[1:10] as name, dice[11:22] || '@example.com' as email,
                            'City ' || a % 3000 as city, ['DE', 'FR', 'GB', 'JP', 'US'][b % 5 + 1] as country,
                            ['active', 'trial', 'closed'][a % 3 + 1] as status,
                            date '1950-01-01' + a % 20000 as born,
                            timestamp '2015-01-01' + to_seconds(b) as joined_at,
                            (b % 1000000 / 100)::decimal(12, 2) as balance, a % 10000 / 10000 as score,
                            b % 7 = 0 as subscribed, if(a % 4 = 0, null, b % 500) as orders
                          from (select range as id, md5('{seed}:' || range) as dice,
                              ('0x' || dice[19:25])::int as a, ('0x' || dice[26:32])::int as b
                            from range({rows}))
                        ) to {file}""")
                    .with("seed", String.valueOf(seed))
                    .with("rows", String.valueOf(rows))
                    .with("file", Sql.text(file.toString()))
                    .build()));
  }
}
