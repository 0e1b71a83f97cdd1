package dev.freshet.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Check;
import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Intervals;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Rows;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.Warning;
import dev.freshet.fixtures.TestTable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShardingTest {
  private static final Freshet EMBEDDED = Freshet.open();
  private static final Freshet SPARK = LocalSpark.FRESHET;
  private static final String ENRICH =
      "select s.*, v * price as worth from source s join prices using (token) where v % 7 <> 0";

  @TempDir Path folder;

  @BeforeEach
  void cutIntoShards() {
    LocalSpark.cut(3000, 1);
  }

  @AfterAll
  static void close() {
    EMBEDDED.close();
  }

  static Stream<Arguments> pipelines() {
    return Stream.of(
        Arguments.of("merge", ENRICH, Map.of()),
        Arguments.of("merge", ENRICH, Map.of("sequence_by", "_commit_version")),
        Arguments.of("scd2", ENRICH, Map.of()),
        Arguments.of(
            "replace", "select p, token, price from source join prices using (token)", Map.of()),
        Arguments.of(
            "view", "select p, token, price from source join prices using (token)", Map.of()),
        Arguments.of(
            "view",
            "select p, avg(v * price) as worth from source join prices using (token) group by p",
            Map.of()),
        Arguments.of(
            "recompute",
            "select p, token, sum(v * price) as worth from source join prices using (token) group by all",
            Map.of("group_by", List.of("p", "token"))));
  }

  @ParameterizedTest(name = "{0} {2}")
  @MethodSource("pipelines")
  void alternatingWithEmbeddedRunsGivesWhatEmbeddedRunsGive(
      String strategy, String sql, Map<String, Object> options) {
    Random random = new Random(strategy.hashCode());
    TestTable source =
        TestTable.define(folder.resolve("s"), "id int, p int, token int, v int")
            .partitionBy("p")
            .changeFeed(true)
            .deletionVectors(true)
            .create()
            .append("select range, range % 2, range % 5, range from range(60)");
    TestTable prices =
        TestTable.create(folder.resolve("prices"), "token int, price int")
            .append("select range, range + 1 from range(5)");
    List<Pipeline> pair =
        Stream.of("mixed", "embedded")
            .map(
                name -> {
                  Pipeline.Builder builder =
                      Pipeline.builder(name)
                          .source(Source.delta(source.location()))
                          .lookup("prices", Lookup.delta(prices.location()))
                          .sql(sql)
                          .strategy(strategy)
                          .target(
                              Target.delta(folder.resolve(name).toString())
                                  .partitionBy("p")
                                  .changeFeed(true)
                                  .deletionVectors(!strategy.equals("replace")));
                  options.forEach(builder::option);
                  return (sql.equals(ENRICH) ? builder.key("id") : builder).build();
                })
            .toList();
    TestTable mixed = TestTable.at(folder.resolve("mixed"));
    TestTable embedded = TestTable.at(folder.resolve("embedded"));

    for (int round = 0; round < (Boolean.getBoolean("freshet.long") ? 60 : 6); round++) {
      LocalSpark.cut(3000, random.nextBoolean() ? 1 : 100);
      RunReport report = (round % 4 == 3 ? EMBEDDED : SPARK).run(pair.get(0));
      RunReport expected = EMBEDDED.run(pair.get(1));

      assertThat(mixed.rows()).isEqualTo(embedded.rows());
      assertThat(mixed.changes(report.targetVersion().orElseThrow()))
          .isEqualTo(embedded.changes(expected.targetVersion().orElseThrow()));
      assertThat(List.of(report.rowsInserted(), report.rowsUpdated(), report.rowsDeleted()))
          .isEqualTo(
              List.of(expected.rowsInserted(), expected.rowsUpdated(), expected.rowsDeleted()));

      source.update("v = v + 1, p = " + random.nextInt(2), "id % 9 = " + random.nextInt(9));
      if (round % 3 > 0) {
        source.delete("id = " + random.nextInt(60)).append("(%s, 0, 1, 1)".formatted(100 + round));
      }
      if (round % 3 == 1) {
        prices.update("price = price + 1", "token = " + random.nextInt(5));
      }
    }
    assertThat(SPARK.verify(pair.get(0)).matches()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "scd2", "view"})
  void aTargetEvolvesAsItDoesEmbedded(String strategy) {
    TestTable source =
        TestTable.define(folder.resolve("s"), "id int, n int, note varchar")
            .columnMapping()
            .create()
            .append("select range, range, 'a' from range(60)");
    Runnable runBoth = onBoth(strategy, source, "from source");
    runBoth.run();
    source.commit(commit -> commit.widenColumn("n", "bigint")).update("n = 5000000000", "id = 1");
    runBoth.run();
    source
        .commit(commit -> commit.dropColumn("note"))
        .addColumn("\"Seen At\" timestamp")
        .append("(60, 1, '2024-01-01')");
    runBoth.run();

    assertThat(TestTable.at(folder.resolve("spark")).rows("n, \"Seen At\""))
        .contains("5000000000|null", "1|2024-01-01 00:00:00");
  }

  @Test
  void variantsKeepTheirValuesAndMeetTheirEqualsInAShard() {
    TestTable source =
        TestTable.create(folder.resolve("s"), "id int, v variant")
            .append("select range, {a: range, b: 'x'}::variant from range(60)");
    Runnable runBoth =
        onBoth("view", source, "select *, map {'k': [v]} as m, {x: v, y: id} as s from source");
    runBoth.run();
    source.update("v = {b: 'x', a: if(id = 1, 0.5, id)}::variant", "true");
    runBoth.run();

    assertThat(query("spark", "select id, m['k'][1].a::double, s.x.b::varchar from t order by id"))
        .hasSize(61)
        .contains("1,0.5,x", "2,2.0,x");
  }

  private List<String> query(String table, String sql) {
    ByteArrayOutputStream csv = new ByteArrayOutputStream();
    EMBEDDED.query(folder.resolve(table).toString(), sql).write(Rows.Format.CSV, csv);
    return csv.toString(UTF_8).lines().toList();
  }

  /** Runs a pipeline on Spark and its twin embedded, and expects the same rows and counts. */
  private Runnable onBoth(String strategy, TestTable source, String sql) {
    Function<String, Pipeline> into =
        name ->
            Pipeline.builder(name)
                .source(Source.delta(source.location()))
                .sql(sql)
                .strategy(strategy)
                .key(strategy.equals("view") ? new String[0] : new String[] {"id"})
                .target(
                    Target.delta(folder.resolve(name).toString())
                        .onSchemaChange(Target.SchemaChange.EVOLVE))
                .build();
    return () -> {
      RunReport report = SPARK.run(into.apply("spark"));
      RunReport expected = EMBEDDED.run(into.apply("embedded"));
      assertThat(report.warnings()).isEqualTo(expected.warnings());
      assertThat(List.of(report.rowsInserted(), report.rowsUpdated(), report.rowsDeleted()))
          .isEqualTo(
              List.of(expected.rowsInserted(), expected.rowsUpdated(), expected.rowsDeleted()));
      String untimed = "select columns(lambda c: c not like '_valid%') from t order by id, 2";
      assertThat(query("spark", untimed)).isEqualTo(query("embedded", untimed));
      assertThat(SPARK.verify(into.apply("spark")).matches()).isTrue();
    };
  }

  @Test
  void findsDuplicateKeysInDifferentShardsAndLeavesNothing() {
    TestTable source = source().append("(7, 'other')");

    assertThatThrownBy(() -> SPARK.run(merge(Source.delta(source.location())).build()))
        .hasMessageStartingWith("DUPLICATE_KEY")
        .hasMessageContaining("id=7");
    assertThat(target().version()).isEqualTo(-1);
  }

  @Test
  void theDriverJudgesWhatTasksWrite() {
    TestTable source = source();
    Pipeline.Builder checked =
        merge(Source.delta(source.location()))
            .check(Check.expect("sound", "v <> 'bad'"))
            .check(Check.unique("once", "v").onFailure(Check.OnFailure.WARN));
    source.update("v = 'bad'", "id = 3");
    assertThatThrownBy(() -> SPARK.run(checked.build()))
        .hasMessageStartingWith("CHECK_FAILED")
        .hasMessageContaining("id=3");
    assertThat(target().version()).isEqualTo(-1);

    source.update("v = 'row ' || id", "true");
    assertThat(SPARK.run(checked.build()).warnings()).isEmpty();
    source.update("v = 'row 3'", "id = 250");
    assertThat(SPARK.run(checked.build()).checks().get(1).failures()).isEqualTo(1);

    checked.check(Check.expect("late", "id <> 250").onFailure(Check.OnFailure.QUARANTINE));
    assertThat(SPARK.run(checked.build()).warnings())
        .extracting(Warning::code)
        .containsExactly("NOT_SPREAD", "ROWS_QUARANTINED");
    assertThat(target().rows("id")).contains("3").doesNotContain("250");
    assertThat(SPARK.verify(checked.build()).matches()).isTrue();
  }

  @Test
  void verifiesAndRebuildsInTasks() {
    Pipeline pipeline = merge(Source.delta(source().location())).build();
    assertThat(SPARK.run(pipeline).filesAdded())
        .as("an unpartitioned table spreads")
        .isGreaterThan(1);
    target().update("v = 'edited'", "id in (3, 250)");

    assertThat(SPARK.verify(pipeline).extraSample())
        .containsExactlyInAnyOrder("id=3, v=edited", "id=250, v=edited");
    assertThat(SPARK.rebuild(pipeline, "id in (3, 250)").rowsUpdated()).isEqualTo(2);
    assertThat(SPARK.rebuild(pipeline).filesAdded()).isZero();
    assertThat(EMBEDDED.verify(pipeline).matches()).isTrue();
  }

  @Test
  void readsTextFilesInTasksWithTheTypesOfOneReader() throws IOException {
    LocalSpark.cut(10, 1);
    Files.writeString(folder.resolve("a.csv"), "id,v\n1,10\n2,20\n");
    Files.writeString(folder.resolve("b.csv"), "id,v\n3,007\n4,A12\n");
    Pipeline pipeline = merge(Source.of(Extract.files(folder, "*.csv"))).build();

    SPARK.run(pipeline);

    assertThat(target().rows()).containsExactly("1|10", "2|20", "3|007", "4|A12");
    try (Stream<Path> working = Files.walk(folder.resolve("t/_freshet"))) {
      assertThat(working).allMatch(Files::isDirectory);
    }
    assertThat(EMBEDDED.run(pipeline).filesAdded()).isZero();
  }

  @Test
  void backfillsChunksSideBySide() {
    TestTable source =
        TestTable.create(folder.resolve("s"), "day date, v int")
            .append("select date '2024-01-01' + range::int, range from range(12)");
    Pipeline pipeline =
        Pipeline.builder("p")
            .source(Source.delta(source.location()))
            .target(Target.delta(target().location()))
            .strategy("replace")
            .intervals(
                Intervals.builder("day").from("2024-01-01").until("2024-01-13").chunk("2d").build())
            .build();
    AtomicInteger open = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    org.apache.spark.scheduler.SparkListener jobs =
        new org.apache.spark.scheduler.SparkListener() {
          @Override
          public void onJobStart(org.apache.spark.scheduler.SparkListenerJobStart start) {
            most.accumulateAndGet(open.incrementAndGet(), Math::max);
          }

          @Override
          public void onJobEnd(org.apache.spark.scheduler.SparkListenerJobEnd end) {
            open.decrementAndGet();
          }
        };
    LocalSpark.SESSION.sparkContext().addSparkListener(jobs);

    RunReport report = SPARK.backfill(pipeline);

    LocalSpark.SESSION.sparkContext().removeSparkListener(jobs);
    assertThat(report.chunksLeft()).hasValue(0);
    assertThat(target().rows()).isEqualTo(source.rows());
    assertThat(most).hasValueGreaterThan(1);
  }

  @Test
  void runsSqlThatNeedsAllRowsInOneTaskAndSaysSo() {
    Pipeline pipeline =
        Pipeline.builder("p")
            .source(Source.delta(source().location()))
            .sql("select count(*) as n from source")
            .target(Target.delta(target().location()))
            .strategy("replace")
            .build();

    assertThat(SPARK.run(pipeline).warnings())
        .extracting(Warning::code)
        .containsExactly("NOT_SPREAD");
    assertThat(target().rows()).containsExactly("300");
  }

  @Test
  void refusesRowsThatOnlyTheDriverHas() {
    Pipeline pipeline =
        merge(Source.of(Extract.rows(List.of(List.of(1))).column("id", "int"))).build();

    assertThatThrownBy(() -> SPARK.run(pipeline))
        .hasMessageStartingWith("NOT_DISTRIBUTABLE")
        .hasMessageContainingAll("the caller's rows", "Freshet.open()");
    assertThat(EMBEDDED.run(pipeline).rowsInserted()).isEqualTo(1);
  }

  @Test
  void aJobThatWasLostIsRunAgain() {
    Pipeline history = merge(Source.delta(source().location())).strategy("scd2").build();
    SparkContext context = LocalSpark.SESSION.sparkContext();
    context.cancelJobGroupAndFutureJobs("lost");
    context.setJobGroup("lost", "Its jobs are cancelled.", false);
    try {
      assertThatThrownBy(() -> SPARK.run(history))
          .hasMessageStartingWith("CLUSTER_FAILED")
          .hasMessageContaining("run again");
    } finally {
      context.clearJobGroup();
    }
    assertThat(SPARK.run(history).rowsInserted()).isEqualTo(300);
  }

  @Test
  void givesEachTaskItsShareOfTheExecutorsOverhead() {
    org.apache.spark.SparkConf conf =
        new org.apache.spark.SparkConf(false)
            .set("spark.executor.memoryOverhead", "10g")
            .set("spark.task.cpus", "2");

    assertThat(TaskSettings.of(conf, 8, Map.of()))
        .isEqualTo(new TaskSettings(2L << 30, 2, Map.of()));
  }

  private TestTable source() {
    return TestTable.create(folder.resolve("s"), "id int, v varchar")
        .commit(
            commit -> {
              for (int from = 0; from < 300; from += 100) {
                commit.append(
                    "select range, md5(range::varchar) from range(%s, %s)"
                        .formatted(from, from + 100));
              }
            });
  }

  private TestTable target() {
    return TestTable.at(folder.resolve("t"));
  }

  private Pipeline.Builder merge(Source source) {
    return Pipeline.builder("p").source(source).target(Target.delta(target().location())).key("id");
  }
}
