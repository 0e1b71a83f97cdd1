package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FirstRunsTest {
  private static final Freshet FRESHET = Freshet.open();

  @TempDir Path folder;

  @AfterAll
  static void close() {
    FRESHET.close();
  }

  @ParameterizedTest
  @CsvSource({"true,true,true", "false,false,true", "true,false,false", "false,true,false"})
  void followsASourceAndItsLookup(boolean sourceFeed, boolean targetFeed, boolean masks) {
    TestTable source =
        TestTable.define(folder.resolve("s"), "id int, p varchar, token varchar")
            .partitionBy("p")
            .changeFeed(sourceFeed)
            .deletionVectors(masks)
            .create()
            .append("(1,'a','x'),(2,'a','y'),(3,'b/c','x')");
    TestTable prices =
        TestTable.create(folder.resolve("l"), "token varchar, price double")
            .append("('x',1.5),('y',2)");
    Pipeline pipeline =
        Pipeline.builder("p")
            .source(Source.delta(source.location()))
            .lookup("prices", Lookup.delta(prices.location()))
            .sql("select s.*, price from source s left join prices using (token)")
            .target(
                Target.delta(folder.resolve("t").toString())
                    .partitionBy("p")
                    .changeFeed(targetFeed)
                    .deletionVectors(masks))
            .key("id")
            .build();
    TestTable target = TestTable.at(folder.resolve("t"));

    assertThat(FRESHET.plan(pipeline).expected().rowsInserted()).isEqualTo(3);
    assertThat(folder.resolve("t")).doesNotExist();
    assertThat(FRESHET.run(pipeline).rowsInserted()).isEqualTo(3);
    assertThat(FRESHET.run(pipeline).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);

    source.update("token = 'y'", "id = 1").delete("id = 3").append("(4,null,'z')");
    assertThat(FRESHET.run(pipeline))
        .hasToString(
            "p: committed, "
                + (sourceFeed || masks ? 4 : 6)
                + " read, 1 inserted, 1 updated, 1 deleted");
    assertThat(target.rows()).containsExactly("1|a|y|2.0", "2|a|y|2.0", "4|null|z|null");

    for (int price = 3; price < 6; price++) {
      prices.update("price = " + price, "token = 'y'");
      assertThat(FRESHET.run(pipeline).rowsUpdated()).isEqualTo(2);
    }
    assertThat(target.rows()).containsExactly("1|a|y|5.0", "2|a|y|5.0", "4|null|z|null");
    assertThat(FRESHET.verify(pipeline).matches()).isTrue();

    target.update("price = 0", "id = 2");
    assertThat(FRESHET.verify(pipeline).extraSample())
        .containsExactly("id=2, p=a, token=y, price=0.0");
    assertThatThrownBy(() -> FRESHET.run(pipeline)).hasMessageStartingWith("TARGET_CHANGED");
    assertThat(FRESHET.rebuild(pipeline, "id = 2").rowsUpdated()).isEqualTo(1);
    assertThat(FRESHET.rebuild(pipeline).filesAdded()).isZero();
  }

  @Test
  void resyncsWhenASourceWasPutBackFromABackupAndHasMovedOn() throws IOException {
    TestTable source = TestTable.create(folder.resolve("s"), "id int").append("(1)").append("(2)");
    Pipeline pipeline = copyOf(source);
    FRESHET.run(pipeline);

    Files.delete(folder.resolve("s/_delta_log/00000000000000000002.json"));
    source.append("(3)").append("(4)");

    assertThat(FRESHET.run(pipeline).mode()).contains(RunReport.Mode.RESYNC);
    assertThat(TestTable.at(folder.resolve("t")).rows()).containsExactly("1", "3", "4");
  }

  @Test
  void keepsTheOrderOfAPartitionSoThatRowGroupsCanBeSkipped() {
    TestTable source =
        TestTable.define(folder.resolve("s"), "id int, token varchar, t timestamptz, month date")
            .partitionBy("month")
            .create(
                c ->
                    c.append(
                        "select range, 'k' || range % 4, timestamptz '2024-01-01' + to_seconds(range), '2024-01-01' from range(300000)"));
    TestTable prices =
        TestTable.create(folder.resolve("prices"), "token varchar, hour timestamptz, price int")
            .append(
                "select 'k' || range % 4, timestamptz '2024-01-01' + to_hours(range // 4), range from range(24)");
    TestTable target = TestTable.at(folder.resolve("t"));
    try (Freshet oneThread = Freshet.builder().threads(1).open()) {
      oneThread.run(
          Pipeline.builder("p")
              .source(Source.delta(source.location()))
              .lookup("prices", Lookup.delta(prices.location()))
              .sql(
                  "select id, month, price from source s left join prices p on p.token = s.token and p.hour = date_trunc('hour', s.t)")
              .target(Target.delta(target.location()).partitionBy("month"))
              .key("id")
              .build());
    }

    assertThat(target.query("select month, count(*) from t group by all"))
        .containsExactly("2024-01-01|300000");
    assertThat(
            TestSql.rows(
                "select stats_max::int - stats_min::int < 130000 from parquet_metadata("
                    + Sql.text(target.files().get(0).toString())
                    + ") where path_in_schema = 'id'"))
        .hasSize(3)
        .containsOnly("true");
  }

  @Test
  void findsEveryKeyOfALargeChange() {
    TestTable source =
        TestTable.define(folder.resolve("s"), "id varchar, v int")
            .changeFeed(true)
            .deletionVectors(true)
            .create()
            .append("select nullif(md5(range::varchar), md5('0')), range from range(240000)");
    Pipeline pipeline = copyOf(source);
    FRESHET.run(pipeline);

    source.update("v = -v - 1", "v % 4 = 0");

    assertThat(FRESHET.run(pipeline))
        .hasToString("p: committed, 120000 read, 0 inserted, 60000 updated, 0 deleted");
    String summary = "select count(*), sum(hash(id, v)) from t";
    assertThat(TestTable.at(folder.resolve("t")).query(summary)).isEqualTo(source.query(summary));
  }

  private Pipeline copyOf(TestTable source) {
    return Pipeline.builder("p")
        .source(Source.delta(source.location()))
        .target(Target.delta(folder.resolve("t").toString()))
        .key("id")
        .build();
  }
}
