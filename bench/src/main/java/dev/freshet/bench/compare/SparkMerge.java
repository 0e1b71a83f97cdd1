package dev.freshet.bench.compare;

import dev.freshet.bench.peers.Spark;
import dev.freshet.bench.workload.Lake;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Spark reads the change feed, keeps the latest change of each key, joins the prices and merges.
 */
final class SparkMerge implements Contender {
  static final String NAME = "Spark";

  private static final String MERGE =
      """
      merge into {target} t
      using (
        with source as ({rows}),
          prices as (select * from {prices} where hour between date_trunc('hour', timestamp '{first}') and '{last}')
        select {hint} * from ({sql}) enriched) s
      on t.block_month in ({months}) and t.block_month = s.block_month and t.unique_key = s.unique_key
      {deletes}
      when matched then update set *
      when not matched {inserts} then insert *""";

  private final Spark spark;
  private final @Nullable LocalDateTime lookbackStart;

  SparkMerge(Spark spark) {
    this(spark, null);
  }

  /** With a start, it ignores the change feed and merges all source rows from that time on. */
  SparkMerge(Spark spark, @Nullable LocalDateTime lookbackStart) {
    this.spark = spark;
    this.lookbackStart = lookbackStart;
  }

  /** Spark on all local cores, with no memory limit to speak of. */
  static Spark local() {
    int cores = Runtime.getRuntime().availableProcessors();
    return Spark.start(
        List.of("-Xmx8g", "-XX:+UseParallelGC"), settings("local[" + cores + "]", cores));
  }

  static Map<String, String> settings(String master, int cores) {
    return Map.of(
        "spark.master",
        master,
        "spark.sql.shuffle.partitions",
        String.valueOf(cores),
        "spark.databricks.delta.snapshotPartitions",
        String.valueOf(cores),
        "spark.sql.parquet.outputTimestampType",
        "TIMESTAMP_MICROS");
  }

  @Override
  public String name() {
    return lookbackStart == null ? NAME : NAME + " lookback";
  }

  @Override
  public ProcessHandle process() {
    return spark.handle();
  }

  @Override
  public void open(Lake lake) {
    for (Path table : List.of(lake.source(), lake.prices(), lake.target())) {
      spark.sql("describe detail " + Spark.table(table));
    }
  }

  @Override
  public void catchUp(Lake lake, long after) {
    if (lookbackStart != null) {
      String rows =
          "select * from %s where block_month >= '%s' and block_time >= '%s'"
              .formatted(
                  Spark.table(lake.source()),
                  lookbackStart.toLocalDate().withDayOfMonth(1),
                  lookbackStart);
      spark.sql(
          merge(lake, rows, rows).with("hint", "").with("deletes", "").with("inserts", "").build());
      return;
    }
    String changes =
        "select * from table_changes(%s, %s, %s) where _change_type <> 'update_preimage'"
            .formatted(Sql.text(Spark.table(lake.source())), after + 1, lake.version());
    String latest =
        """
        select * except (newest, _commit_version, _commit_timestamp)
        from (select *, row_number() over (partition by block_month, unique_key order by _commit_version desc) as newest
          from (%s))
        where newest = 1"""
            .formatted(changes);
    spark.sql(
        merge(lake, changes, latest)
            .with("hint", "/*+ broadcast(enriched) */")
            .with("deletes", "when matched and s._change_type = 'delete' then delete")
            .with("inserts", "and s._change_type <> 'delete'")
            .build());
  }

  /** Looks up the partitions and hours that are touched, so that the MERGE can name them. */
  private Sql merge(Lake lake, String touched, String rows) {
    List<String> bounds =
        spark
            .sql(
                """
            select array_join(collect_set(concat("date '", block_month, "'")), ', '), min(block_time), max(block_time)
            from (%s)"""
                    .formatted(touched))
            .get(0);
    return Sql.of(MERGE)
        .with("target", Spark.table(lake.target()))
        .with("prices", Spark.table(lake.prices()))
        .with("rows", rows)
        .with("sql", Lake.SQL)
        .with("months", bounds.get(0))
        .with("first", bounds.get(1))
        .with("last", bounds.get(2));
  }

  @Override
  public void close() {
    spark.close();
  }
}
