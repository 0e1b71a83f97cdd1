package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Strategy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables and values that are unusual and sound. */
class OrdinaryTablesTest extends SourceAndTarget {
  @Test
  void aVoidColumnIsNullAndAnUnknownTypeSpoilsOnlyItsColumn() {
    createSource("(1, 'a')");
    source.addColumn("nothing tinyint, shape smallint");
    editSchema(
        source,
        schema -> schema.replace("\"byte\"", "\"void\"").replace("\"short\"", "\"hologram(3)\""));

    assertRefused(ErrorCode.UNSUPPORTED_TYPE, this::run)
        .hasMessageContainingAll("'shape'", "hologram(3)", "exclude (\"shape\")");
    run(copy().sql("select * exclude (shape) from source"));
    assertThat(target.rows()).containsExactly("1|a|null");
  }

  @Test
  void aStructsFieldIsFoundByNameInAFileThatHasOtherFields() {
    defineSource("id int, s struct(a int, b int)")
        .create(commit -> commit.append("(1, {a: 10, b: 20})"));
    editSchema(source, schema -> schema.replace("\"a\"", "\"later\"").replace("\"b\"", "\"a\""));

    run(copy().sql("select id, s.a, s.later from source"));
    assertThat(target.rows()).containsExactly("1|10|null");
  }

  @Test
  void aLogMayHaveBlankLinesAndUnescapedPaths() throws IOException {
    createSource("(1, 'a')");
    Files.move(source.files().get(0), source.path().resolve("at=10:30 am.parquet"));
    editNewest(source, "add", add -> add.put("path", "at=10:30 am.parquet"));
    Path entry = entry(source, 0);
    Files.writeString(entry, "\n" + Files.readString(entry).replace("\n", "\r\n \n"));
    run();
    assertThat(target.rows()).containsExactly("1|a");
  }

  @Test
  void aPartitionValueMayBeLongerThanAFoldersName() {
    createSource("(1, repeat('漢', 300) || 'a'), (2, repeat('漢', 300) || 'b')");
    run(copy().target(target().partitionBy("v")));
    assertThat(target.rows()).isEqualTo(source.rows());
  }

  @Test
  void bytesThatNoEngineCanReadFromTheLogDoNotPartition() {
    createSource("(1, 'a')");
    Pipeline.Builder bytes = copy().target(target().partitionBy("b"));
    assertRefused(
            ErrorCode.UNSUPPORTED_TYPE,
            () -> run(bytes.sql("select id, '\\xff'::blob as b from source")))
        .hasMessageContaining("hex()");
    run(bytes.sql("select id, hex('\\xff'::blob) as b from source"));
    assertThat(target.rows()).containsExactly("1|FF");
  }

  @ParameterizedTest
  @ValueSource(strings = {"v::int", "strptime(v, '%Y')", "error(v)::int"})
  void aRowsTextDoesNotChooseTheErrorCode(String expression) {
    createSource(
        "(1, 'IO Error: No space left on device'), (2, 'No such file, magic bytes'), (3, 'max_temp_directory_size')");
    for (int id = 1; id <= 3; id++) {
      Pipeline.Builder failing =
          copy().sql("select id, %s as n from source where id = %s".formatted(expression, id));
      assertRefused(ErrorCode.SQL_FAILED, () -> run(failing));
    }
  }

  @Test
  void theStrategiesAreFoundOnAThreadThatCannotSeeThem() {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(ClassLoader.getPlatformClassLoader());
    try (Freshet blind = Freshet.open()) {
      assertThat(blind.strategies()).extracting(Strategy::name).contains("merge");
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  @Test
  void aGenerationExpressionCountsOnlyUnderItsFeature() {
    createSource("(1, 'a')");
    TestTable.create(target.path(), "id int, v varchar");
    editSchema(
        target,
        schema ->
            schema.replace(
                "\"metadata\":{}", "\"metadata\":{\"delta.generationExpression\":\"id + 1\"}"));
    run();
    assertThat(target.rows()).containsExactly("1|a");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "v rlike 'a'",
        "id / 2 > 0",
        "int(id * 1.5) > 0",
        "v <> 'a\\n'",
        "id > 0 -- note",
        "id > 1L",
        "id > v",
        "gone > 0",
        "substring(v, 0, 1) = 'a'"
      })
  void aConstraintThatSparkMightJudgeOtherwiseIsRefusedByName(String condition) {
    createSource("(1, 'a')");
    TestTable.define(target.path(), "id int, v varchar")
        .property("delta.constraints.odd", condition)
        .create();
    editNewest(target, "protocol", protocol -> protocol.put("minWriterVersion", 3));
    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run)
        .hasMessageContainingAll("'odd'", condition);
  }

  @Test
  void anInvariantIsEnforcedAndADefaultIsFilledIn() {
    createSource("(1, 'a'), (5, 'b')");
    TestTable.create(target.path(), "id int, v varchar, note varchar");
    editSchema(
        target,
        schema ->
            """
        {"type": "struct", "fields": [
          {"name": "id", "type": "integer", "nullable": true,
           "metadata": {"delta.invariants": "{\\"expression\\": {\\"expression\\": \\"id < 3\\"}}"}},
          {"name": "v", "type": "string", "nullable": true, "metadata": {}},
          {"name": "note", "type": "string", "nullable": true, "metadata": {"CURRENT_DEFAULT": "'none'"}}]}""");
    editNewest(
        target,
        "protocol",
        protocol ->
            protocol
                .put("minWriterVersion", 7)
                .putArray("writerFeatures")
                .add("invariants")
                .add("allowColumnDefaults"));
    assertRefused(ErrorCode.CONSTRAINT_VIOLATED, this::run).hasMessageContaining("id < 3");
    source.delete("id = 5");
    run();
    assertThat(target.rows()).containsExactly("1|a|none");
  }

  @Test
  void aProtectedLogIsRemovedOnlyAsAWhole() {
    createSource("(1, 'a')");
    TestTable.define(target.path(), "id int, v varchar")
        .property("delta.logRetentionDuration", "interval 0 seconds")
        .property("delta.deletedFileRetentionDuration", "interval 0 seconds")
        .property("delta.requireCheckpointProtectionBeforeVersion", "2")
        .create();
    editNewest(
        target,
        "protocol",
        protocol ->
            protocol
                .put("minWriterVersion", 7)
                .putArray("writerFeatures")
                .add("checkpointProtection"));
    run();
    freshet.maintain(copy().build());
    assertThat(entry(target, 0)).exists();

    source.append("(2, 'b')");
    run();
    freshet.maintain(copy().build());
    assertThat(entry(target, 1)).doesNotExist();
  }

  private static void editSchema(TestTable table, UnaryOperator<String> edit) {
    editNewest(
        table,
        "metaData",
        metadata ->
            metadata.put("schemaString", edit.apply(metadata.get("schemaString").asText())));
  }
}
