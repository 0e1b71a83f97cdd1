package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.bench.peers.Spark;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
  void aCheckConstraintIsRefusedByName() {
    createSource("(1, 'a')");
    run();
    spark("alter table $target add constraint positive check (id > 0)");
    source.append("(-1, 'b')");

    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run)
        .hasMessageContaining("checkConstraints");
  }

  @Test
  void aLengthLimitIsRefused() {
    createSource("(1, 'too long')");
    spark("create table $target (id int, v varchar(3)) using delta");

    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run).hasMessageContaining("varchar");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      generatedColumns | n bigint generated always as (bigint(id))
      identityColumns  | n bigint generated always as identity
      """)
  void aComputedColumnIsRefusedByName(String feature, String column) {
    defineSource("id int, n bigint").create(commit -> commit.append("(1, 7)"));
    spark("create table $target (id int, " + column + ") using delta");

    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run).hasMessageContaining(feature);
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
  }
}
