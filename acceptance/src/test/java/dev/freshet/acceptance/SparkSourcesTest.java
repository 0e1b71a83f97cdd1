package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.RunReport.Mode;
import dev.freshet.bench.peers.Spark;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Freshet follows sources that Spark writes, and Spark agrees with the result. */
class SparkSourcesTest extends WithSpark {
  @Test
  void mergeUpdateAndDeleteReachTheTargetAndItsChangeFeed() {
    spark(
        """
        create table $source using delta partitioned by (p)
        tblproperties (delta.enableChangeDataFeed = true, delta.enableDeletionVectors = true)
        as select id, 'a' as v, id % 2 as p from range(1, 11)""");
    Pipeline.Builder pipeline = copy().target(target().partitionBy("p").changeFeed(true));
    run(pipeline);
    spark(
        """
        merge into $source t using (select * from values (1, 'm', 0), (2, 'gone', 0), (11, 'new', 1) v(id, v, p)) s
        on t.id = s.id
        when matched and s.v = 'gone' then delete
        when matched then update set *
        when not matched then insert *""",
        "update $source set v = 'u' where id = 3",
        "delete from $source where id = 4");

    assertThat(counts(run(pipeline))).isEqualTo("+1 ~2 -2");

    assertSparkSeesEqualTables();
    assertThat(sparkRows("select id, _change_type, v, p from table_changes('$target', 1)"))
        .containsExactly(
            "11|insert|new|1",
            "1|update_postimage|m|0",
            "1|update_preimage|a|1",
            "2|delete|a|0",
            "3|update_postimage|u|1",
            "3|update_preimage|a|1",
            "4|delete|a|0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"name", "id"})
  void mappedColumnsAreFollowedThroughRenamesDropsAndWidening(String mode) {
    spark(
        """
        create table $source using delta partitioned by (p)
        tblproperties (delta.columnMapping.mode = '%s', delta.enableTypeWidening = true)
        as select int(id) as id, named_struct('n', int(id), 'list', array(named_struct('x', 1))) as s,
          'x' as note, 'y' as junk, 'p' as p from range(4)"""
            .formatted(mode));
    Pipeline.Builder pipeline =
        copy()
            .sql("select id, s, p from source")
            .target(target().property("delta.enableTypeWidening", "true"));
    run(pipeline);
    spark(
        "alter table $source set tblproperties (delta.enableChangeDataFeed = true)",
        "update $source set s.n = 7 where id = 1",
        "alter table $source rename column note to remark",
        "alter table $source drop column junk",
        "alter table $source alter column id type bigint",
        "alter table $source add column s.later string",
        "insert into $source values (5000000000, named_struct('n', 1, 'list', null, 'later', 'z'), 'r', 'q')");

    run(pipeline);

    assertSparkSeesEqualTables("id, s, p");
  }

  @Test
  void aColumnThatIsDroppedAndAddedAgainLosesItsValues() {
    spark(
        "create table $source using delta tblproperties (delta.columnMapping.mode = 'name') as select 1 as id, 'a' as v");
    run();
    spark("alter table $source drop column v", "alter table $source add column v string");

    run();

    assertThat(target.rows()).containsExactly("1|null");
  }

  @Test
  void aReplacedTableAndAShallowCloneAreFollowed() {
    TestTable original =
        TestTable.define(folder.resolve("the original"), "id int, v varchar")
            .deletionVectors(true)
            .create(commit -> commit.append("(1, 'a'), (2, 'b'), (3, 'c')"))
            .delete("id = 3");
    spark("create table $source shallow clone " + Spark.table(original.path()));
    run();
    spark("delete from $source where id = 2");
    assertThat(counts(run())).isEqualTo("+0 ~0 -1");

    spark(
        "replace table $source using delta partitioned by (v) as select * from values (1, 'a'), (4, 'd') t(id, v)");

    assertThat(counts(run())).isEqualTo("+1 ~0 -0");
    assertThat(target.rows()).containsExactly("1|a", "4|d");
  }

  @ParameterizedTest
  @ValueSource(strings = {"multi-part", "v2", "struct statistics"})
  void aLogThatStartsAtACheckpointIsFollowed(String kind) throws IOException {
    String property =
        switch (kind) {
          case "v2" -> ", delta.checkpointPolicy = 'v2'";
          case "struct statistics" -> ", delta.checkpoint.writeStatsAsJson = false";
          default -> "";
        };
    spark(
        "set spark.databricks.delta.checkpoint.partSize = "
            + (kind.equals("multi-part") ? 2 : 1000));
    try {
      spark(
          "create table $source using delta tblproperties (delta.checkpointInterval = 2"
              + property
              + ") as select 1 as id",
          "insert into $source values (2)",
          "insert into $source values (3)");
    } finally {
      spark("reset spark.databricks.delta.checkpoint.partSize");
    }
    Files.delete(entry(source, 0));
    Files.delete(entry(source, 1));
    run();
    spark("insert overwrite $source values (3), (4)");

    RunReport report = run();

    assertThat(report.mode()).hasValue(Mode.CHANGES);
    assertThat(counts(report)).isEqualTo("+1 ~0 -2");
    assertThat(target.rows()).containsExactly("3", "4");
  }

  @Test
  void changesCarryTheInCommitTimestamp() throws IOException {
    spark(
        "create table $source using delta tblproperties (delta.enableInCommitTimestamps = true) as select 1 as id");
    Files.setLastModifiedTime(entry(source, 0), FileTime.fromMillis(0));

    assertThat(
            TestSql.rows(
                "select epoch_ms(_commit_timestamp) from "
                    + relation(freshet.changes(source.location(), 0, 0))))
        .containsExactly(source.actions(0, "commitInfo").get(0).path("inCommitTimestamp").asText());
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT96", "TIMESTAMP_MICROS"})
  void timesInTheLegacyCalendarKeepTheirDay(String encoding) {
    List<String> settings = List.of("datetimeRebaseModeInWrite", "int96RebaseModeInWrite");
    settings.forEach(name -> spark("set spark.sql.parquet." + name + " = LEGACY"));
    spark("set spark.sql.parquet.outputTimestampType = " + encoding);
    try {
      spark(
          """
          create table $source using delta as
          select day as id, date(day) as d, array(timestamp(day || ' 12:00:00')) as t
          from values '0001-01-01', '1000-01-01', '1500-02-28', '1500-03-01', '1582-10-04', '1582-10-15', '1969-12-31' days(day)""");
    } finally {
      settings.forEach(name -> spark("reset spark.sql.parquet." + name));
      spark("reset spark.sql.parquet.outputTimestampType");
    }

    run();

    assertThat(target.rows("id = d::varchar and t[1] = d + interval 12 hours"))
        .hasSize(7)
        .containsOnly("true");
  }
}
