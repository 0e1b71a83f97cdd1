package dev.freshet.strategies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.Verification;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One source, one extract file and one target for each test. Extract N is taken on day N. */
abstract class PipelineTestBase {
  static final boolean LONG = Boolean.getBoolean("freshet.long");

  static Freshet freshet;

  @TempDir Path folder;
  TestTable source;
  TestTable target;
  private String extractColumns;
  private int extracts;

  @BeforeAll
  static void open() {
    freshet = Freshet.open();
  }

  @AfterAll
  static void close() {
    freshet.close();
  }

  @BeforeEach
  void locateTables() {
    source = TestTable.at(folder.resolve("source"));
    target = TestTable.at(folder.resolve("target"));
  }

  static Instant day(int number) {
    return LocalDate.of(2024, 1, 1).plusDays(number - 1).atStartOfDay(ZoneOffset.UTC).toInstant();
  }

  /** Creates the source, on day 0, and starts a pipeline from it. */
  Pipeline.Builder fromTable(String columns) {
    TestTable.define(source.path(), columns)
        .deletionVectors(true)
        .create(commit -> commit.at(day(0)));
    return fromSource();
  }

  Pipeline.Builder fromSource() {
    return Pipeline.builder("p")
        .source(Source.delta(source.location()).maxShrink(1))
        .target(Target.delta(target.location()));
  }

  Pipeline.Builder fromExtracts(String columns) {
    extractColumns = columns;
    return Pipeline.builder("p").source(extractFile()).target(Target.delta(target.location()));
  }

  Source extractFile() {
    return Source.of(Extract.files(folder.resolve("extract.parquet").toString())).maxShrink(1);
  }

  /** Writes the next extract, which may be empty. */
  void deliver(String rows) {
    TestSql.execute(
        "create temp table e ("
            + extractColumns
            + ");"
            + (rows.isEmpty() ? "" : "insert into e values " + rows + ";")
            + "copy e to "
            + Sql.text(folder.resolve("extract.parquet").toString()));
  }

  RunReport load(Pipeline pipeline, String rows) {
    deliver(rows);
    return freshet.run(pipeline, RunOptions.defaults().asOf(day(++extracts)));
  }

  List<String> rowsAfterRun(Pipeline pipeline) {
    freshet.run(pipeline);
    return target.rows();
  }

  /** The action fails with the code and commits nothing. */
  AbstractThrowableAssert<?, ?> assertRefused(String code, Runnable action) {
    long version = target.version();
    AbstractThrowableAssert<?, ?> failure =
        assertThatThrownBy(action::run)
            .isInstanceOf(FreshetException.class)
            .hasMessageStartingWith(code + ":");
    assertThat(target.version()).isEqualTo(version);
    return failure;
  }

  static void assertVerified(Pipeline pipeline) {
    Verification result = freshet.verify(pipeline);
    assertThat(result.matches())
        .as(
            "missing %s, extra %s, rules %s",
            result.missingSample(), result.extraSample(), result.brokenRules())
        .isTrue();
  }

  static List<Long> counts(RunReport report) {
    return List.of(report.rowsInserted(), report.rowsUpdated(), report.rowsDeleted());
  }
}
