package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.fixtures.TestSql;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What other engines need of a target, where its files alone can show it. */
class OtherReadersTest extends SourceAndTarget {
  @ParameterizedTest
  @CsvSource({
    "timestamptz, infinity",
    "timestamptz, -infinity",
    "timestamp, infinity",
    "timestamp, 10000-01-01 00:00:00",
    "timestamptz, 0044-03-15 (BC) 00:00:00"
  })
  void aPartitionTimeThatDeltaCannotSpellIsRefused(String type, String time) {
    createSource("(1, '" + time + "')");
    Pipeline.Builder pipeline =
        copy().sql("select id, v::" + type + " as p from source").target(target().partitionBy("p"));

    assertRefused(ErrorCode.UNSUPPORTED_TYPE, () -> run(pipeline)).hasMessageContaining("'p'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"_commit_version", "_Commit_Timestamp", "_change_type"})
  void aColumnThatTheChangeFeedWouldRepeatIsRefused(String name) {
    createSource("(1, 'a')");
    Pipeline.Builder pipeline = copy().sql("select id, v as " + name + " from source");

    assertRefused(ErrorCode.INVALID_PIPELINE, () -> run(pipeline.target(target().changeFeed(true))))
        .hasMessageContaining("change feed");
    assertThat(run(pipeline.target(target())).rowsInserted()).isOne();
  }

  @Test
  void suchAColumnCannotArriveLater() {
    createSource("(1, 'a')");
    run(copy().target(target().changeFeed(true)));
    source.addColumn("_commit_version bigint").append("(2, 'b', 7)");

    assertRefused(ErrorCode.INVALID_PIPELINE, this::run).hasMessageContaining("_commit_version");
  }

  @Test
  void norCanItArriveWithAnUpdate() {
    createSource("(1, 'a')");
    Pipeline.Builder pipeline =
        copy().target(target().changeFeed(true)).refresh(Refresh.INCREMENTAL);
    run(pipeline);
    source.addColumn("_change_type varchar").update("v = 'b'", "true");

    assertRefused(ErrorCode.INVALID_PIPELINE, () -> run(pipeline))
        .hasMessageContaining("change feed");
  }

  @Test
  void hadoopsChecksumOfTheLastCheckpointDoesNotGoStale() throws IOException {
    createSource("(1, 'a')");
    run();
    org.apache.hadoop.fs.Path hint =
        new org.apache.hadoop.fs.Path(target.location(), "_delta_log/_last_checkpoint");
    // As stock Spark writes and reads it.
    try (FileSystem disk = FileSystem.newInstanceLocal(new Configuration())) {
      freshet.maintain(copy().build());
      try (OutputStream out = disk.create(hint)) {
        out.write("{\"version\":0,\"size\":3}".getBytes(ISO_8859_1));
      }
      source.append("(2, 'b')");
      run();
      freshet.maintain(copy().build());

      try (InputStream in = disk.open(hint)) {
        assertThat(new String(in.readAllBytes(), ISO_8859_1))
            .contains("\"version\":" + target.version());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"none, UNCOMPRESSED", "GZIP, GZIP", "zstd, ZSTD", "lz4_raw, LZ4_RAW"})
  void theTablesCodecIsUsed(String property, String codec) {
    createSource("(1, 'a'), (2, 'b')");
    Pipeline.Builder pipeline =
        copy()
            .target(
                target().changeFeed(true).property("delta.parquet.compression.codec", property));
    run(pipeline);
    source.update("v = 'c'", "id = 2");
    run(pipeline);
    freshet.maintain(pipeline.build());

    assertThat(
            TestSql.rows(
                "select distinct compression from parquet_metadata("
                    + Sql.text(target.location() + "/**/*.parquet")
                    + ")"))
        .containsExactly(codec);
    try (Freshet cold = Freshet.open()) {
      assertThat(cold.verify(pipeline.build()).matches()).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      dataSkippingStatsColumns   | V, s.`t`.b | {"v":"x","s":{"t":{"b":3}}}
      dataSkippingStatsColumns   | s          | {"s":{"a":2,"t":{"b":3,"c":4}}}
      dataSkippingNumIndexedCols | 3          | {"id":1,"s":{"a":2,"t":{"b":3}}}
      """)
  void statisticsAreWrittenForTheColumnsAskedFor(String property, String value, String lows)
      throws IOException {
    defineSource("id int, s struct(a int, t struct(b int, c int)), v varchar")
        .create(commit -> commit.append("(1, {a: 2, t: {b: 3, c: 4}}, 'x')"));

    run(copy().target(target().property("delta." + property, value)));

    ObjectMapper json = new ObjectMapper();
    assertThat(
            json.readTree(target.actions(0, "add").get(0).path("stats").asText()).path("minValues"))
        .isEqualTo(json.readTree(lows));
  }
}
