package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.bench.workload.TpchLake;
import dev.freshet.bench.workload.TpchQueries;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Inputs of an awkward shape cost no more than their size asks for. */
class GrowthTest {
  @TempDir Path folder;

  @Test
  void wideRowsAreCopied() {
    TestTable source =
        TestTable.create(folder.resolve("source"), "id int").append("from range(60000)");
    Pipeline copy =
        pipeline(source)
            .sql("select id, repeat(md5(id::varchar), 300) as text from source")
            .build();

    try (Freshet freshet = Freshet.builder().memory("400MB").open()) {
      assertThat(freshet.run(copy).rowsInserted()).isEqualTo(60_000);
    }
  }

  @Test
  @Tag("slow")
  void aMillionEventsOfOneKeyAreCorrectedInOneCommit() {
    TestTable source =
        TestTable.define(folder.resolve("source"), "id bigint, seq bigint, v varchar")
            .changeFeed(true)
            .create()
            .append("select 1, range, 'a' || range from range(1000000)");
    Pipeline latest = pipeline(source).option("sequence_by", "seq").build();

    try (Freshet freshet = Freshet.builder().memory("256MB").open()) {
      freshet.run(latest);
      source.update("v = 'b' || seq", "true");
      freshet.run(latest);
    }

    assertThat(TestTable.at(folder.resolve("target")).rows()).containsExactly("1|999999|b999999");
  }

  @Test
  void morePartitionsThanOneScanTakesKeepTheirValues() {
    TestTable source =
        TestTable.create(folder.resolve("source"), "id int, k int")
            .append("select range, 7 * range from range(600)");
    TestTable parted = TestTable.at(folder.resolve("parted"));

    try (Freshet freshet = Freshet.open()) {
      freshet.run(
          pipeline(source).target(Target.delta(parted.location()).partitionBy("k")).build());
      freshet.run(pipeline(parted).build());
    }

    assertThat(TestTable.at(folder.resolve("target")).rows()).isEqualTo(source.rows());
  }

  @Test
  @Tag("slow")
  void morePartitionsThanOneCopyTakesGetOneFileEach() {
    TestTable source =
        TestTable.define(folder.resolve("source"), "id int, k varchar, v int")
            .changeFeed(true)
            .create()
            .append("select range, nullif(range, 0), 0 from range(5000)");
    TestTable parted = TestTable.at(folder.resolve("parted"));
    Target target =
        Target.delta(parted.location())
            .partitionBy("k")
            .property("delta.enableChangeDataFeed", "true");
    Pipeline copy = pipeline(source).target(target).refresh(Refresh.INCREMENTAL).build();

    try (Freshet freshet = Freshet.open()) {
      freshet.run(copy);
      assertThat(parted.files()).hasSize(5000);
      source.update("v = 1", "true");
      freshet.run(copy);
    }

    assertThat(parted.rows()).isEqualTo(source.rows());
    assertThat(parted.changes(parted.version())).isEqualTo(source.changes(source.version()));
    assertThat(parted.path().resolve("_freshet/staging")).isEmptyDirectory();
  }

  @Test
  @Tag("slow")
  void thousandsOfFilesAreLoadedInTheirOrder() {
    TestTable source =
        TestTable.create(folder.resolve("source"), "id int")
            .commit(
                commit ->
                    IntStream.range(0, 2100).forEach(id -> commit.append("values (" + id + ")")));
    TestTable target = TestTable.at(folder.resolve("target"));

    try (Freshet freshet = Freshet.open()) {
      freshet.run(pipeline(source).build());
    }

    assertThat(target.files()).hasSize(1);
    assertThat(
            target.query(
                "select count(*) from read_parquet('%s') where id = file_row_number"
                    .formatted(target.files().get(0))))
        .containsExactly("2100");
  }

  @Test
  void recomputedGroupsOfASmallSourceReadItsLargeLookupsAboutOnce() {
    Path tables = folder.resolve("lake");
    TpchLake lake = TpchLake.link(0.02, folder.resolve("cache"), tables);
    Pipeline.Builder q5 =
        Pipeline.builder("q5")
            .source(Source.delta(tables.resolve("nation").toString()))
            .sql(TpchQueries.sql(5).replaceAll("\\bnation\\b", "source"))
            .strategy("recompute")
            .option("group_by", "n_name")
            .target(Target.delta(folder.resolve("target").toString()));
    for (String name : List.of("customer", "orders", "lineitem", "supplier", "region")) {
      q5.lookup(name, Lookup.delta(tables.resolve(name).toString()));
    }

    long whole = coldBytes(q5.build());
    lake.moveOrders(lake.orders() * 3 / 1000);

    assertThat(coldBytes(q5.build())).isBetween(1L, whole * 3 / 2);
  }

  private static long coldBytes(Pipeline pipeline) {
    try (Freshet freshet = Freshet.open()) {
      return freshet.run(pipeline).bytesRead();
    }
  }

  private Pipeline.Builder pipeline(TestTable source) {
    return Pipeline.builder("p")
        .source(Source.delta(source.location()))
        .target(Target.delta(folder.resolve("target").toString()))
        .key("id");
  }
}
