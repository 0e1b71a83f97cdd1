package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.Pipeline;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cells of {@code docs/delta-features.md} that need no other engine and have no other test. */
class DeltaFeaturesTest extends SourceAndTarget {
  @Test
  void noWriterFeatureKeepsASourceFromBeingFollowed() {
    defineSource("id int, v varchar")
        .deletionVectors(true)
        .create(commit -> commit.append("(1, 'a')"));
    editNewest(
        source,
        "protocol",
        protocol ->
            List.of(
                    "checkConstraints",
                    "checkpointProtection",
                    "clustering",
                    "domainMetadata",
                    "generatedColumns",
                    "allowColumnDefaults",
                    "icebergCompatV2",
                    "identityColumns",
                    "rowTracking",
                    "someFutureFeature")
                .forEach(protocol.withArray("writerFeatures")::add));
    source.setProperty("delta.appendOnly", "true");
    run();
    source.append("(2, 'b')");
    assertThat(counts(run())).isEqualTo("+1 ~0 -0");
  }

  @Test
  void aSourceWhoseCommitsACatalogHoldsIsRefused() {
    defineSource("id int").deletionVectors(true).create(commit -> commit.append("(1)"));
    editNewest(
        source,
        "protocol",
        protocol -> {
          require(protocol, "catalogManaged");
          protocol.withArray("writerFeatures").add("inCommitTimestamp");
        });
    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run).hasMessageContaining("catalogManaged");
  }

  @Test
  void aGeometrySpoilsOnlyItsColumnOfASource() {
    defineSource("id int, shape blob")
        .deletionVectors(true)
        .create(commit -> commit.append("(1, null)"));
    editNewest(source, "protocol", protocol -> require(protocol, "geospatial"));
    retype(source, "binary", "geometry(OGC:CRS84)");

    assertRefused(ErrorCode.UNSUPPORTED_TYPE, this::run).hasMessageContaining("geometry");
    run(copy().sql("select * exclude (shape) from source"));
    assertThat(target.rows()).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"void", "geometry(OGC:CRS84)", "hologram"})
  void aTargetWithATypeThatCannotBeWrittenIsRefused(String type) {
    createSource("(1, 'a')");
    retype(TestTable.create(target.path(), "id int, v varchar, other blob"), "binary", type);
    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run).hasMessageContaining(type);
  }

  @Test
  void rowTrackingIsRefusedTogetherWithMappingById() {
    createSource("(1, 'a')");
    Target tracked =
        target()
            .property("delta.enableRowTracking", "true")
            .property("delta.columnMapping.mode", "id");
    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, () -> run(copy().target(tracked)))
        .hasMessageContaining("rowTracking");
  }

  @Test
  void aTimestampWithoutAZoneNeedsItsFeature() {
    defineSource("id int, t timestamp").create(commit -> commit.append("(1, '2024-01-01')"));
    TestTable.create(target.path(), "id int");
    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run).hasMessageContaining("timestampNtz");
    run(copy().target(target().onSchemaChange(Target.SchemaChange.EVOLVE)));
    assertThat(target.actions(1, "protocol").toString()).contains("timestampNtz");
  }

  @Test
  void aVectorCountsAfterItsPropertyIsTurnedOff() {
    defineSource("id int").deletionVectors(true).create(commit -> commit.append("(1), (2), (3)"));
    source.delete("id = 2").setProperty("delta.enableDeletionVectors", "false");
    run();
    assertThat(target.rows()).containsExactly("1", "3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "lz4"})
  void localDataIsZstandardUnlessAUsableCodecIsNamed(String codec) {
    createSource("(1, 'a')");
    TestTable.create(target.path(), "id int, v varchar");
    if (!codec.isEmpty()) {
      target.setProperty("delta.parquet.compression.codec", codec);
    }
    run();
    assertThat(
            TestSql.rows(
                "select distinct compression from parquet_metadata("
                    + text(target.files().get(0))
                    + ")"))
        .containsExactly("ZSTD");
  }

  @Test
  void aCheckpointHasStatisticsAsAStructWhenBothFormsAreOff() {
    createSource("(7, 'a')");
    TestTable.define(target.path(), "id int, v varchar")
        .property("delta.checkpoint.writeStatsAsJson", "false")
        .property("delta.checkpoint.writeStatsAsStruct", "false")
        .create();
    Pipeline pipeline = copy().build();
    freshet.run(pipeline);
    freshet.maintain(pipeline);
    assertThat(
            TestSql.rows(
                "select max(add.stats_parsed.minValues.id) from "
                    + text(target.path().resolve("_delta_log/*.checkpoint.parquet"))))
        .containsExactly("7");
  }

  @ParameterizedTest
  @ValueSource(ints = {1899, 1901})
  void theLegacyCalendarOutsideUtcIsReadFrom1900(int year) throws IOException {
    String rows = "select 1 as id, timestamptz '" + year + "-06-01 00:00:00Z' as t";
    defineSource("id int, t timestamptz").create(commit -> commit.append(rows));
    Path file = source.files().get(0);
    TestSql.execute(
        "copy (%s) to %s (kv_metadata {'org.apache.spark.legacyDateTime': '', 'org.apache.spark.timeZone': 'Asia/Tokyo'})"
            .formatted(rows, text(file)));
    long size = Files.size(file);
    editNewest(source, "add", add -> add.put("size", size));

    if (year < 1900) {
      assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run).hasMessageContaining("Asia/Tokyo");
    } else {
      run();
      assertThat(target.rows()).isEqualTo(TestSql.rows(rows));
    }
  }

  private static void require(ObjectNode protocol, String feature) {
    protocol.withArray("readerFeatures").add(feature);
    protocol.withArray("writerFeatures").add(feature);
  }

  private static void retype(TestTable table, String from, String to) {
    editNewest(
        table,
        "metaData",
        metadata ->
            metadata.put("schemaString", metadata.get("schemaString").asText().replace(from, to)));
  }

  private static String text(Path file) {
    return Sql.text(file.toString());
  }
}
