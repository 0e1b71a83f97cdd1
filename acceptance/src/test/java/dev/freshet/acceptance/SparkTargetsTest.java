package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import dev.freshet.Target;
import dev.freshet.bench.peers.Spark;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Freshet writes targets that Spark makes, reads, compacts, restores and replaces. */
class SparkTargetsTest extends WithSpark {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      mapped by name       | partitioned by (v) tblproperties (delta.columnMapping.mode = 'name', delta.enableChangeDataFeed = true)
      mapped by id         | tblproperties (delta.columnMapping.mode = 'id', delta.enableDeletionVectors = true)
      timed, v2, clustered | cluster by (id) tblproperties (delta.enableInCommitTimestamps = true, delta.checkpointPolicy = 'v2')
      """)
  void aTargetThatSparkMadeIsWritable(String kind, String settings) {
    defineSource("id int, v varchar, s struct(n int, list struct(x int)[])")
        .create(
            commit -> commit.append("select range, 'a', {n: range, list: [{x: 1}]} from range(9)"));
    spark(
        "create table $target (id int, v string, s struct<n: int, list: array<struct<x: int>>>) using delta "
            + settings);
    run();
    source.update("v = 'b'", "id = 1").addColumn("later int").append("(9, 'c', null, 1)");

    run();
    freshet.maintain(copy().build());

    assertSparkSeesEqualTables();
    assertThat(freshet.verify(copy().build()).matches()).as(kind).isTrue();
  }

  @Test
  void notNullIsHonouredAtAnyDepth() {
    defineSource("id int, v varchar, s struct(n int)")
        .create(commit -> commit.append("(1, 'a', {n: 1})"));
    spark(
        "create table $target (id int, v string not null, s struct<n: int not null> not null) using delta");
    run();

    source.update("v = null", "true");
    assertRefused(ErrorCode.CONSTRAINT_VIOLATED, this::run).hasMessageContaining("v");
    source.update("v = 'a', s = {n: null}", "true");
    assertRefused(ErrorCode.CONSTRAINT_VIOLATED, this::run);
  }

  @Test
  void constraintsAndLengthsAreEnforced() {
    defineSource("id int, v varchar, s struct(a varchar, b varchar[]), c varchar")
        .create(commit -> commit.append("(1, 'äöü', {a: 'any length', b: ['ab']}, 'xy')"));
    spark(
        "create table $target (id int, v varchar(3), s struct<a: string, b: array<varchar(2)>>, c char(2)) using delta",
        "alter table $target add constraint sane check (`id` between 1 and 9 and upper(v) not in (\"NO\", 'NEVER') and nullif(s.a, '') is not null)");
    run();
    for (String edit :
        List.of(
            "v = 'four'",
            "v = 'no'",
            "v = null",
            "id = 10",
            "c = 'x'",
            "s = {a: 'a', b: ['abc']}",
            "s = {a: null, b: []}")) {
      source.update(edit, "true");
      assertRefused(ErrorCode.CONSTRAINT_VIOLATED, this::run);
      source.restore(0);
    }
    source.update("v = 'yes'", "true");
    assertThat(counts(run())).isEqualTo("+0 ~1 -0");
    assertSparkSeesEqualTables();

    source.update("v = 'aß'", "true");
    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run).hasMessageContaining("'sane'");
  }

  @Test
  void generatedColumnsHaveTheValuesThatSparkComputes() {
    List<String> expressions =
        List.of(
            "date|cast(ts as date)",
            "int|year(ts) * 100 + month(ts)",
            "string|date_format(ts, 'yyyy-MM-dd-HH')",
            "timestamp|date_trunc('WEEK', ts)",
            "string|concat(lower(trim(v)), '-', string(id))",
            "string|substring(v, 2, 2)",
            "int|length(v) - id % 3",
            "boolean|f > 0.1 or v <=> null",
            "string|concat(upper(ltrim(v)), rtrim(v), string(to_date(ts)))",
            "int|quarter(ts) + 10 * day(ts) + 1000 * dayofyear(ts)",
            "int|hour(ts) * 100 + minute(ts)",
            "string|concat(date_format(ts, 'yyyy'), date_format(ts, 'yyyy-MM'), date_format(ts, 'yyyyMM'), date_format(ts, 'yyyy-MM-dd'), date_format(ts, 'yyyyMMdd'))",
            "string|coalesce(v, nvl(v, 'none'))",
            "int|if(isnull(v) or not isnotnull(ts), 1, 0)",
            "bigint|case when v like 'A%' then bigint(id) else abs(id) end");
    List<String> columns = new ArrayList<>();
    List<String> agreements = new ArrayList<>();
    for (String expression : expressions) {
      String[] parts = expression.split("\\|", -1);
      agreements.add("g%d <=> (%s)".formatted(columns.size(), parts[1]));
      columns.add("g%d %s generated always as (%s)".formatted(columns.size(), parts[0], parts[1]));
    }
    defineSource("id int, v varchar, ts timestamptz, f float")
        .create(
            commit ->
                commit.append(
                    "(-4, ' Äb' || chr(160), '2024-12-31 23:30:00Z', 0.1), (2, null, null, 'nan'::float), (3, 'A😀c', '1969-12-31 23:59:59Z', 0)"));
    spark(
        "create table $target (id int, v string, ts timestamp, f float, %s) using delta partitioned by (g0) tblproperties (delta.enableChangeDataFeed = true)"
            .formatted(String.join(", ", columns)));
    run();
    source.update("ts = '2025-01-01 00:00:00Z'", "id = 2");
    run();
    assertThat(sparkRows("select count(*) from $target where " + String.join(" and ", agreements)))
        .containsExactly("3");
    assertThat(TestSql.rows("select g1 from " + target.changeRelation(target.version())))
        .containsExactly("202501", "null");
    assertRefused(
            ErrorCode.CONSTRAINT_VIOLATED,
            () -> freshet.rebuild(copy().sql("select *, 7 as g1 from source").build()))
        .hasMessageContaining("generated column 'g1'");
  }

  @Test
  void anIdentityColumnIsRefusedByName() {
    defineSource("id int, n bigint").create(commit -> commit.append("(1, 7)"));
    spark("create table $target (id int, n bigint generated always as identity) using delta");
    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run).hasMessageContaining("identityColumns");
  }

  @ParameterizedTest(name = "masks: {0}")
  @ValueSource(booleans = {true, false})
  void rowsKeepTheirIdsThroughUpdatesAndCompaction(boolean masks) {
    String tracked = "select id, _metadata.row_id, _metadata.row_commit_version from $target";
    createSource("select range, 'a' from range(4)");
    spark(
        "create table $target (id int, v string) using delta tblproperties (delta.enableRowTracking = true, delta.enableChangeDataFeed = true, delta.enableDeletionVectors = %s%s)"
            .formatted(masks, masks ? ", delta.columnMapping.mode = 'name'" : ""));
    run();
    source.commit(commit -> commit.update("v = 'b'", "id = 1").delete("id = 2"));
    run();
    source.update("v = 'c'", "id = 1");
    run();
    freshet.maintain(copy().build());
    source.append("(7, 'd')");
    run();
    long last = target.version();
    assertThat(target.files()).hasSize(2);
    assertThat(sparkRows(tracked + " where id < 7")).containsExactly("0|0|1", "1|1|3", "3|3|1");

    spark("insert into $target values (8, 'e')");
    assertThat(
            sparkRows(
                "select count(distinct _metadata.row_id), max(if(id = 7, _metadata.row_commit_version, 0)) from $target"))
        .containsExactly("5|" + last);
    if (masks) {
      assertThat(sparkRows("select id, _change_type, v from table_changes('$target', 2, 2)"))
          .containsExactly("1|update_postimage|b", "1|update_preimage|a", "2|delete|a");
      spark(
          "update $target set v = 'x' where id = 3",
          "optimize $target",
          "vacuum $target retain 0 hours");
      freshet.rebuild(copy().build());
      assertThat(sparkRows("select id, v, _metadata.row_id from $target where id < 7"))
          .containsExactly("0|a|0", "1|c|1", "3|a|3");
    }
  }

  @Test
  void aTargetThatDroppedAFeatureIsWritable() {
    createSource("(1, 'a'), (2, 'b')");
    run();
    spark("alter table $target drop feature deletionVectors");
    assertThat(target.properties()).containsKey("delta.requireCheckpointProtectionBeforeVersion");
    source.update("v = 'c'", "id = 1");
    run();
    freshet.maintain(copy().build());
    assertSparkSeesEqualTables();
  }

  @Test
  void namesThatNeedColumnMappingGetIt() {
    defineSource("id int, v varchar, n int")
        .create(commit -> commit.append("(1, 'a', 1), (2, 'b', 2)"));
    Pipeline.Builder named =
        copy()
            .sql("select id, v as \"Customer ID\", {'sum(x)': n} as s from source")
            .target(target().partitionBy("Customer ID").changeFeed(true));
    run(named);
    source.update("n = 3", "id = 2");
    run(named);
    assertThat(sparkRows("select id, `Customer ID`, s.`sum(x)` from $target"))
        .containsExactly("1|a|1", "2|b|3");
  }

  @Test
  void aTargetEvolvesUnderSparksEyes() {
    defineSource("id int, n int").columnMapping().create(commit -> commit.append("(1, 1), (2, 2)"));
    Pipeline.Builder evolving =
        copy().target(target().deletionVectors(false).onSchemaChange(Target.SchemaChange.EVOLVE));
    run(evolving);
    source
        .commit(commit -> commit.widenColumn("n", "bigint"))
        .addColumn("\"Seen At\" timestamp")
        .append("(3, 5000000000, '2024-01-01')");
    run(evolving);
    assertThat(sparkRows("select id, n, year(`Seen At`) from $target"))
        .containsExactly("1|1|null", "2|2|null", "3|5000000000|2024");
  }

  @Test
  void sparksUpkeepAndRestoreAreSurvivedAndItsEditsAreNoticed() {
    createSource("select range, 'a' from range(10)");
    run();
    source.update("v = 'b'", "id = 1");
    run();
    source.delete("id = 2");
    run();

    spark("restore table $target to version as of 1");
    assertThat(counts(run())).isEqualTo("+0 ~0 -1");

    spark("optimize $target");
    source.update("v = 'c'", "id = 1");
    assertThat(counts(run())).isEqualTo("+0 ~1 -0");
    assertSparkSeesEqualTables();

    spark("insert overwrite $target values (1, 'x')");
    assertRefused(ErrorCode.TARGET_CHANGED, this::run);

    spark("replace table $target using delta as select 1 as id, 'y' as v");
    assertRefused(ErrorCode.TARGET_NOT_EMPTY, this::run);
    freshet.rebuild(copy().build());
    assertSparkSeesEqualTables();
  }

  @Test
  void aCloneOfTheTargetDoesNotInheritItsProgress() {
    createSource("(1, 'a')");
    run();
    TestTable original = target;
    target = TestTable.at(folder.resolve("clone"));
    spark("create table $target shallow clone " + Spark.table(original.path()));

    assertRefused(ErrorCode.TARGET_NOT_EMPTY, this::run);
    source.append("(2, 'b')");
    freshet.rebuild(copy().build());
    assertSparkSeesEqualTables();
    assertThat(original.rows()).containsExactly("1|a");
  }
}
