package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Extract;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Source;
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
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A target that evolves follows its source's columns, and keeps its history. */
class SchemaDriftTest extends SourceAndTarget {
  private static final String HISTORY = "id, n, note, _valid_to is null";

  @ParameterizedTest
  @ValueSource(strings = {"merge", "view", "recompute", "replace", "append", "scd2", "insert-only"})
  void everyStrategyFollowsAWiderADroppedAndANewColumn(String strategy) {
    createMapped();
    Pipeline.Builder pipeline = pipeline(strategy).target(target().changeFeed(true));
    run(pipeline);
    source.commit(commit -> commit.widenColumn("n", "bigint")).append("(3, 5000000000, 'c')");
    assertRefused(ErrorCode.SCHEMA_CHANGED, () -> run(pipeline))
        .hasMessageContaining("on_schema_change: evolve");

    assertThat(counts(run(pipeline.target(evolving())))).isEqualTo("+1 ~0 -0");
    assertThat(target.rows("id, n, note")).containsExactly("1|10|a", "2|20|b", "3|5000000000|c");
    assertThat(target.changes(target.version())).singleElement().asString().startsWith("insert|3|");
    assertThat(
            TestSql.rows(
                "select distinct type from parquet_schema([%s]) where name = 'n'"
                    .formatted(Sql.each(target.files(), file -> Sql.text(file.toString())))))
        .containsExactly("INT64");

    source
        .commit(commit -> commit.dropColumn("note"))
        .addColumn("seen timestamp")
        .append("(4, 40, '2024-01-01 10:00:00')");
    run(pipeline);
    assertThat(target.query("select n, note, seen from t where id = 4"))
        .containsExactly("40|null|2024-01-01 10:00:00");
    boolean keepsValues = List.of("append", "scd2", "insert-only").contains(strategy);
    assertThat(target.query("select count(*), count(note) from t"))
        .containsExactly(keepsValues ? "4|3" : "4|0");
    assertThat(freshet.verify(pipeline.build()).matches()).isTrue();
    assertThat(run(pipeline).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
  }

  @Test
  void aVersionKeepsItsDroppedColumnWhenItIsClosed() {
    createMapped();
    Pipeline.Builder history = pipeline("scd2").sql("from source; -- all of it");
    run(history);
    source
        .commit(commit -> commit.dropColumn("note"))
        .update("n = 11", "id = 1")
        .update("n = 12", "id = 1");
    assertThat(run(history).warnings()).isEmpty();
    assertThat(target.rows(HISTORY))
        .containsExactly("1|10|a|false", "1|11|null|false", "1|12|null|true", "2|20|b|true");

    source.addColumn("note varchar");
    run(history);
    assertThat(target.query("select " + HISTORY + " from t where id = 2"))
        .containsExactly("2|20|b|false", "2|20|null|true");
    assertThat(freshet.verify(history.build()).matches()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"delta, false", "delta, true", "csv, false", "csv, true"})
  void versionsThatDifferOnlyInADroppedColumnStayApart(String kind, boolean isDated)
      throws IOException {
    Path file = folder.resolve("events.csv");
    Pipeline.Builder history = pipeline("scd2").option("sequence_by", "seq");
    if (isDated) {
      history.sql("select *, seq * 10 as day from source").option("valid_from", "day");
    }
    if (kind.equals("csv")) {
      history.source(Source.of(Extract.files(file.toString())));
    }
    defineSource("id int, seq int, n int, note varchar")
        .columnMapping()
        .create(
            commit ->
                commit.append(
                    "(1, 1, 5, 'a'), (1, 2, 5, 'b'), (1, 3, 5, 'b'), (1, 4, 5, null), (1, 5, 5, 'c')"));
    String export = "copy (from %s) to " + Sql.text(file.toString());
    TestSql.execute(export.formatted(source.relation()));
    run(history);

    source
        .commit(commit -> commit.dropColumn("note"))
        .append("(1, 6, 5), (1, 7, 8), (1, 8, 5)")
        .compact()
        .vacuum();
    TestSql.execute(export.formatted(source.relation()));
    run(history);
    List<String> versions = List.of("1|5|a", "2|5|b", "4|5|null", "5|5|c", "7|8|null", "8|5|null");
    assertThat(target.rows("seq, n, note")).isEqualTo(versions);
    assertThat(freshet.verify(history.build()).matches()).isTrue();
    assertThat(counts(freshet.rebuild(history.build()))).isEqualTo("+0 ~0 -0");
  }

  @Test
  void aHistoryOfExtractsOutlastsTheirHeaders() throws IOException {
    Path file = folder.resolve("rows.csv");
    Pipeline.Builder history = pipeline("scd2").source(Source.of(Extract.files(file.toString())));
    Files.writeString(file, "id,n,note\n1,10,a\n2,20,b\n");
    run(history);
    Files.writeString(file, "id,n,Sales Rep\n1,11,Ann\n2,20,\n");
    run(history);
    assertThat(target.rows(HISTORY + ", \"Sales Rep\""))
        .containsExactly("1|10|a|false|null", "1|11|null|true|Ann", "2|20|b|true|null");
  }

  @Test
  void twoTypesOfWhichNeitherHoldsTheOtherMeetInAThird() {
    Path file = folder.resolve("rows.parquet");
    String rows = "copy (select %s) to " + Sql.text(file.toString());
    Pipeline.Builder history = pipeline("scd2").source(Source.of(Extract.files(file.toString())));
    TestSql.execute(rows.formatted("1 as id, 1000.5::decimal(5,1) as n, {a: 1, b: 'x'} as s"));
    run(history);
    TestSql.execute(
        rows.formatted("1 as id, 0.125::decimal(4,3) as n, {a: 5000000000, c: true} as s"));
    run(history);
    assertThat(target.rows("n, s.a, s.b, s.c"))
        .containsExactly("0.125|5000000000|null|true", "1000.500|1|x|null");
  }

  @Test
  void aTableWithWideningKeepsItsFilesAndOneWithoutStillFeedsTheNext() {
    createMapped();
    TestTable next = TestTable.at(folder.resolve("next"));
    Pipeline.Builder downstream =
        copy()
            .source(Source.delta(target.location()))
            .target(Target.delta(next.location()).property("delta.enableTypeWidening", "true"));
    run(pipeline("merge"));
    run(downstream);
    List<Path> files = next.files();
    source.commit(commit -> commit.widenColumn("n", "bigint")).update("n = 5000000000", "id = 1");
    run(pipeline("merge"));
    assertThat(counts(run(downstream))).isEqualTo("+0 ~1 -0");
    assertThat(next.files()).containsAll(files);
    assertThat(next.rows()).containsExactly("1|5000000000|a", "2|20|b");
  }

  @Test
  void aWideningThatWouldChangeStoredHashesIsRefused() {
    createMapped();
    run(pipeline("insert-only"));
    source.commit(commit -> commit.widenColumn("n", "double")).append("(3, 0.5, 'c')");
    assertRefused(ErrorCode.SCHEMA_CHANGED, () -> run(pipeline("insert-only")))
        .hasMessageContaining("new name");
    freshet.run(
        pipeline("insert-only").sql("select id, n as n2, note from source").build(),
        RunOptions.defaults().acceptChange());
    assertThat(target.rows("id, n, n2")).containsExactly("1|10|null", "2|20|null", "3|null|0.5");
  }

  private void createMapped() {
    defineSource("id int, n int, note varchar")
        .columnMapping()
        .create(commit -> commit.append("(1, 10, 'a'), (2, 20, 'b')"));
  }

  private Target evolving() {
    return target().onSchemaChange(Target.SchemaChange.EVOLVE);
  }

  private Pipeline.Builder pipeline(String strategy) {
    Pipeline.Builder pipeline = copy().strategy(strategy).target(evolving());
    return List.of("view", "append").contains(strategy) ? pipeline.key() : pipeline;
  }
}
