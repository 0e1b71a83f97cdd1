package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.StorageHook;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Audit;
import dev.freshet.spi.Binding;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Edit;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Request;
import dev.freshet.spi.Strategy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The usual change of a merge takes a short way, and any other is noticed on it. */
class UpsertTest extends SourceAndTarget {
  /** The changes with their audit, the SQL with its sum, the keys, and the copy. */
  private static final int STATEMENTS = 4;

  @Test
  void aWarmRunWithALookupTakesFewStatements() {
    defineSource("id int, kind int, n int")
        .changeFeed(true)
        .deletionVectors(true)
        .create(commit -> commit.append("select range, range % 3, 1 from range(100)"));
    TestTable prices =
        TestTable.define(folder.resolve("prices"), "kind int, price int")
            .create(commit -> commit.append("(0, 10), (1, 20)"));
    Pipeline.Builder pipeline =
        copy()
            .lookup("prices", Lookup.delta(prices.location()))
            .sql("select s.*, n * price as cost from source s left join prices using (kind)");
    run(pipeline);
    for (int id = 0; id < 2; id++) {
      source.update("n = 2", "id = " + id);
      run(pipeline);
    }
    source.commit(
        commit -> commit.append("(100, 1, 1)").update("n = 3", "id < 2").delete("id = 2"));
    long before = StorageHook.statements(freshet);

    assertThat(counts(run(pipeline))).isEqualTo("+1 ~2 -1");
    assertThat(StorageHook.statements(freshet) - before).isEqualTo(STATEMENTS);
    assertThat(target.rows()).hasSize(100).contains("0|0|3|30", "1|1|3|60", "100|1|1|20");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "['', 'it''s', null, 'NULL'][id % 4 + 1]",
        "timestamptz '2024-01-01 10:00:00.5' + to_hours(id % 3)",
        "['nan', '-0.0', '0', '1.5'][id % 4 + 1]::double",
        "id % 9"
      })
  void manyRowsLandInThePartitionsOfAFirstLoad(String partition) {
    createSource("(0, 'a')");
    String sql = "select id, " + partition + " as p, id % 2 = 0 as q from source";
    Pipeline.Builder pipeline =
        copy().sql(sql).refresh(Refresh.INCREMENTAL).target(target().partitionBy("p", "q"));
    run(pipeline);
    source.append("select range, 'b' from range(1, 100002)");
    TestTable loaded = TestTable.at(folder.resolve("loaded"));

    run(pipeline);
    run(pipeline.target(Target.delta(loaded.location()).partitionBy("p", "q")));

    String byPartition = "select p, q, count(*), sum(id) from %s group by all order by all";
    assertThat(TestSql.rows(byPartition.formatted(target.relation())))
        .isEqualTo(TestSql.rows(byPartition.formatted(loaded.relation())));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "''",
        "null::varchar",
        "'a/b=%20 {uuid} é'",
        "'__HIVE_DEFAULT_PARTITION__'",
        "date '2024-02-29'",
        "date '0001-01-01'",
        "-7",
        "true",
        "1.50",
        "timestamptz '2024-01-01 10:00:00.5'"
      })
  void fewRowsOfOnePartitionLandInThatOfAFirstLoad(String partition) {
    createSource("(0, 'a')");
    Pipeline.Builder pipeline =
        copy()
            .sql("select *, " + partition + " as p from source")
            .key("id", "p")
            .target(target().partitionBy("p"));
    run(pipeline);
    JsonNode loaded = target.actions(0, "add").get(0).path("partitionValues");
    source.append("(1, 'b'), (2, 'b')");

    run(pipeline);

    assertThat(target.actions(1, "add").get(0).path("partitionValues")).isEqualTo(loaded);
    assertThat(target.rows()).hasSize(3);
  }

  @ParameterizedTest(name = "{0} rows")
  @ValueSource(ints = {20_000, 120_000})
  void largePartitionsAreSearchedApartForKeysThatTheyShare(int changed) {
    defineSource("id int, p varchar, v int")
        .deletionVectors(true)
        .create(
            commit ->
                commit.append(
                    "select range // 3, ['it''s', null, 'b'][range % 3 + 1], 0 from range(1500000)"));
    Pipeline.Builder pipeline =
        copy().key("p", "id").target(target().partitionBy("p")).refresh(Refresh.INCREMENTAL);
    run(pipeline);
    String some = "id * 7919::bigint % 500000 < " + changed / 2;
    source.commit(
        commit ->
            commit
                .update("v = 1", "p is distinct from 'b' and " + some)
                .delete("p = 'b' and id = 3")
                .append("(3, 'new', 2), (-1, null, 2)"));

    assertThat(counts(run(pipeline))).isEqualTo("+2 ~" + changed + " -1");
    String sums = "select p, v, count(*), sum(id) from {table} group by all order by all";
    assertThat(TestSql.rows(sums.replace("{table}", target.relation())))
        .isEqualTo(TestSql.rows(sums.replace("{table}", source.relation())));
  }

  @ParameterizedTest(name = "{0} rows")
  @ValueSource(ints = {3000, 60_000})
  void aNullIsFoundAmongManyRandomKeys(int changed) {
    defineSource("id varchar, n int, v int")
        .changeFeed(true)
        .create(
            commit ->
                commit.append(
                    "select if(range > 0, md5(range::varchar), null), range, 0 from range(150000)"));
    Pipeline.Builder pipeline = copy().refresh(Refresh.INCREMENTAL);
    run(pipeline);
    source.update("v = 1", "n * 7919::bigint % 150000 < " + changed);

    assertThat(counts(run(pipeline))).isEqualTo("+0 ~" + changed + " -0");
    assertThat(freshet.verify(pipeline.build()).matches()).isTrue();
  }

  @Test
  void thousandsOfRowsKeepTheirDictionary() {
    createSource("(-1, 'a')");
    run();
    source.append("select range, md5((hash(range) % 1000)::varchar) from range(50000)");

    run(copy().refresh(Refresh.INCREMENTAL));

    String written = target.actions(1, "add").get(0).path("path").asText();
    assertThat(
            TestSql.rows(
                "select encodings from parquet_metadata('%s') where path_in_schema = 'v'"
                    .formatted(target.path().resolve(written))))
        .singleElement()
        .asString()
        .contains("DICTIONARY");
  }

  @Test
  void onlyASmallRunOverTablesDoesWithoutWorkerThreads() throws IOException {
    createSource("(0, 'a')");
    Path names = Files.writeString(folder.resolve("names.csv"), "id,name\n0,zero\n");
    try (Freshet instance = Freshet.builder().threads(2).open()) {
      instance.run(copy().build());
      instance.run(copy().build());
      assertThat(StorageHook.threads(instance)).isEqualTo(1);

      source.append("select range, md5(range::varchar) from range(1, 100000)");
      instance.run(copy().build());
      assertThat(StorageHook.threads(instance)).isEqualTo(2);

      instance.run(
          Pipeline.builder("names")
              .source(Source.of(Extract.files(names.toString())))
              .key("id")
              .target(Target.delta(folder.resolve("names").toString()))
              .build());
      assertThat(StorageHook.threads(instance)).isEqualTo(2);
    }
  }

  @Test
  void rowsThatARunWroteAreFoundWithoutReadingTheirFile() throws IOException {
    defineSource("id int, v varchar").changeFeed(true).create(commit -> commit.append("(-1, 'a')"));
    Pipeline.Builder pipeline =
        copy().option("delete_when", "v = 'gone'").target(target().changeFeed(true));
    run(pipeline);
    source.commit(
        commit ->
            commit
                .update("v = 'b'", "id = -1")
                .append(
                    "select range * 7 % 2000, if(range % 3 = 0, 'gone', 'a') from range(2000)"));
    run(pipeline);
    Path written = target.files().get(0);
    byte[] bytes = Files.readAllBytes(written);
    Files.write(written, new byte[bytes.length]);
    source.update("v = 'c'", "id in (7, 1993)");

    assertThat(counts(run(pipeline))).isEqualTo("+0 ~2 -0");

    Files.write(written, bytes);
    assertThat(freshet.verify(pipeline.build()).matches()).isTrue();
  }

  @ParameterizedTest(name = "change feed {0}")
  @ValueSource(booleans = {false, true})
  void theRunAfterACompactionReadsNoStoredRow(boolean hasFeed) {
    defineSource("id int, v varchar").changeFeed(true).create(commit -> commit.append("(0, 'a')"));
    Pipeline.Builder pipeline =
        copy().target(target().changeFeed(hasFeed)).refresh(Refresh.INCREMENTAL);
    run(pipeline);
    for (int id = 1; id < 8; id++) {
      String rows = "(%s, 'a'), (-%<s, 'a')".formatted(id);
      source.commit(commit -> commit.append(rows));
      run(pipeline);
    }
    assertThat(target.files()).hasSize(1);
    source.update("v = 'b'", "id in (3, -6)");
    long before = StorageHook.statements(freshet);

    assertThat(counts(run(pipeline))).isEqualTo("+0 ~2 -0");
    assertThat(StorageHook.statements(freshet) - before).isEqualTo(STATEMENTS + (hasFeed ? 2 : 0));
    assertThat(freshet.verify(pipeline.build()).matches()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"n", "RowId"})
  void theChangeFeedPairsRowsWhateverTheirColumnsAreCalled(String name) {
    createSource("(1, 'a'), (2, 'a'), (3, 'a')");
    Pipeline.Builder pipeline =
        copy()
            .sql("select *, 7 as " + name + " from source")
            .target(target().changeFeed(true))
            .refresh(Refresh.INCREMENTAL);
    run(pipeline);
    source.commit(commit -> commit.delete("id = 1").update("v = 'b'", "id = 2").append("(4, 'c')"));

    run(pipeline);

    String changes = relation(freshet.changes(target.location(), 1, 1));
    assertThat(TestSql.rows("select _change_type, id, v from " + changes))
        .containsExactlyInAnyOrder(
            "delete|1|a", "update_preimage|2|a", "update_postimage|2|b", "insert|4|c");
  }

  @ParameterizedTest(name = "{0} new rows")
  @ValueSource(ints = {10, 3000, 100_001})
  void fewAndManyRowsAreCountedAndGuardedAlike(int rows) {
    createSource("(-1, 'a'), (-2, 'a'), (-3, 'a'), (null, 'a')");
    Pipeline.Builder pipeline =
        copy().option("delete_when", "v = 'gone'").refresh(Refresh.INCREMENTAL);
    run(pipeline);
    source
        .update("v = 'b'", "id = -1 or id is null")
        .update("v = 'gone'", "id = -2")
        .append("select range, 'c' from range(" + rows + ")");

    source.append("(0, 'twice')");
    assertRefused(ErrorCode.DUPLICATE_KEY, () -> run(pipeline));
    source.update("id = -3", "v = 'twice'");
    assertRefused(ErrorCode.DUPLICATE_KEY, () -> run(pipeline));
    source.delete("v = 'twice'");

    assertThat(counts(run(pipeline))).isEqualTo("+" + rows + " ~2 -1");
    assertThat(freshet.verify(pipeline.build()).matches()).isTrue();
  }

  @Test
  void theChangeFeedShowsTheStoredRowAlsoWhereTheSqlNowGivesAnother() {
    createSource("select range, 'a' from range(20000)");
    TestTable names =
        TestTable.define(folder.resolve("names"), "id int, name varchar")
            .create(commit -> commit.append("(1, 'old'), (2, 'old')"));
    Pipeline.Builder pipeline =
        copy()
            .lookup("names", Lookup.delta(names.location()).restate(false))
            .sql("select id, v, name from source left join names using (id)")
            .target(target().changeFeed(true));
    run(pipeline);
    source.update("v = 'b'", "id in (1, 19999)").delete("id = 3").append("(-1, 'c')");
    run(pipeline);
    assertThat(newestChanges())
        .containsExactlyInAnyOrder(
            "update_preimage|1|a|old",
            "update_postimage|1|b|old",
            "update_preimage|19999|a|-",
            "update_postimage|19999|b|-",
            "delete|3|a|-",
            "insert|-1|c|-");

    names.update("name = 'new'", "id = 2");
    source.update("v = 'b'", "id = 2");
    run(pipeline);

    assertThat(newestChanges())
        .containsExactlyInAnyOrder("update_preimage|2|a|old", "update_postimage|2|b|new");
  }

  @Test
  void theChangeFeedReadsAStoredRowGroupOnlyOnce() {
    defineSource("id int, v varchar")
        .changeFeed(true)
        .create(commit -> commit.append("select range, sha256(range::varchar) from range(8000)"));
    Pipeline.Builder pipeline = copy().target(target().changeFeed(true));
    run(pipeline);
    source.update("v = 'b'", "id = 1");
    long first = run(pipeline).bytesRead();
    source.update("v = 'b'", "id = 2");

    assertThat(run(pipeline).bytesRead()).isLessThan(first / 5);
  }

  private List<String> newestChanges() {
    return TestSql.rows(
        "select _change_type, id, v, coalesce(name, '-') from "
            + relation(freshet.changes(target.location(), target.version(), target.version())));
  }

  @Test
  void aPluginCanBuildOnAnUpsert() {
    createSource("select range, 'a' from range(3000)");
    Pipeline pipeline = copy().strategy("without-zero").build();
    try (Freshet own = Freshet.builder().strategy(new WithoutZero()).open()) {
      own.run(pipeline);
      source.update("v = 'b'", "id > 1");

      RunReport report = own.run(pipeline);

      assertThat(counts(report)).isEqualTo("+0 ~2998 -1");
      assertThat(target.rows()).hasSize(2999).contains("1|a", "2|b", "2999|b");
    }
  }

  /** Any change also removes the row whose id is zero. */
  private static final class WithoutZero implements Strategy {
    @Override
    public String name() {
      return "without-zero";
    }

    @Override
    public String description() {
      return "For a test.";
    }

    @Override
    public Binding bind(Request request) {
      return new Binding() {
        @Override
        public Contract contract() {
          return Contract.of(Feed.SUMMED, request.output())
              .withUnit(request.key())
              .with(Contract.Trait.ONE_ROW_PER_UNIT);
        }

        @Override
        public Plan plan(Load load) {
          return Plan.of(
              load.upsert("false", true)
                  .map(
                      edit ->
                          edit.removing(
                              "select _fr_row from " + load.target().find("(select 0 as id)")))
                  .orElseGet(() -> Edit.none().adding("from " + load.rows())));
        }

        @Override
        public Audit audit(Load whole) {
          return Audit.comparing("from " + whole.rows(), "from " + whole.target().all());
        }
      };
    }
  }
}
