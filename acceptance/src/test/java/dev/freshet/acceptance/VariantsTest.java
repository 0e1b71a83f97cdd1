package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Extract;
import dev.freshet.Pipeline;
import dev.freshet.Rows;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Sql;
import dev.freshet.strategies.RowHash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A variant is its value, whatever the order of its keys and the types of its exact numbers. */
class VariantsTest extends SourceAndTarget {
  private static final String ROWS = "id, v::json::varchar";

  @ParameterizedTest(name = "{0} by {1}")
  @CsvSource({
    "merge, id, +0 ~1 -0",
    "merge, v, +1 ~0 -1",
    "view, , +1 ~0 -1",
    "replace, , +1 ~0 -1",
    "recompute, id, +0 ~1 -0",
    "scd2, id, +1 ~1 -0",
    "insert-only, , +1 ~0 -0"
  })
  void anotherLayoutIsNoChangeAndAnotherValueIs(String strategy, String key, String counts) {
    create("(1, {a: 1::tinyint, b: 1.5}::variant), (2, 1::variant), (3, [true]::variant)");
    Pipeline.Builder pipeline =
        copy()
            .sql("select *, {x: v} as s from source")
            .strategy(strategy)
            .target(target().changeFeed(true));
    pipeline = key == null ? pipeline.key() : pipeline.key(key);
    run(pipeline);

    source.update("v = {b: 1.50, a: 1::bigint}::variant", "id = 1");
    assertThat(counts(run(pipeline))).isEqualTo("+0 ~0 -0");
    source.update("v = '1'::variant", "id = 2");
    run(pipeline);
    source.update("v = {a: 2}::variant", "id = 1");
    assertThat(counts(run(pipeline))).isEqualTo(counts);

    assertThat(target.rows(ROWS)).contains("1|{\"a\":2}", "2|\"1\"", "3|[true]");
    assertThat(freshet.verify(pipeline.build()).matches()).isTrue();
  }

  @Test
  void aViewGroupsByAPartOfAVariant() {
    create("select range, {kind: range % 2, n: range}::variant from range(6)");
    Pipeline.Builder totals =
        copy()
            .strategy("view")
            .key()
            .sql("select v.kind as kind, sum(v.n::int) as n from source group by 1");
    run(totals);
    source.append("(6, {kind: 1.0, n: 10}::variant), (7, {n: 1}::variant)").delete("id = 2");
    run(totals);
    assertThat(target.rows("kind::int, n")).containsExactly("0|4", "1|19", "null|1");
  }

  @Test
  void anExistingTargetGainsTheFeatureOnlyIfItEvolves() {
    createSource("(1, '{\"a\": 1}')");
    target = TestTable.create(target.path(), "id int");
    Pipeline.Builder parsed = copy().sql("select id, v::json::variant as v from source");
    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, () -> run(parsed))
        .hasMessageContaining("variantType");
    run(parsed.target(target().onSchemaChange(Target.SchemaChange.EVOLVE)));
    assertThat(target.actions(target.version(), "protocol").toString()).contains("variantType");
    assertThat(target.rows(ROWS)).containsExactly("1|{\"a\":1}");
  }

  @Test
  void aVariantCannotPartitionAndHoldsOnlyParquetsTypes() {
    create("(1, 1::variant)");
    assertRefused(ErrorCode.INVALID_PIPELINE, () -> run(copy().target(target().partitionBy("v"))));
    assertRefused(
            ErrorCode.SQL_FAILED,
            () -> run(copy().sql("select id, to_days(id)::variant as v from source")))
        .hasMessageContaining("INTERVAL");
    run(copy().target(target().partitionBy("id")));
    assertThat(target.rows(ROWS)).containsExactly("1|1");
  }

  @Test
  void aQueryExportsVariantsAsJsonAndAnExtractBringsThemBack() throws IOException {
    create("(1, '{\"a\": \"x\", \"A\": 2}'::json::variant), (2, null)");
    Rows rows = freshet.query(source.location(), "select *, [v] as l from t order by id");
    Path csv = folder.resolve("rows.csv");
    rows.write(Rows.Format.CSV, csv);
    assertThat(Files.readAllLines(csv))
        .endsWith(
            "1,\"{\"\"A\"\":2,\"\"a\"\":\"\"x\"\"}\",\"[{\"\"A\"\":2,\"\"a\"\":\"\"x\"\"}]\"",
            "2,,[null]");
    rows.write(Rows.Format.TABLE, csv);
    assertThat(csv).content().contains("{\"A\":2,\"a\":\"x\"}");

    Path parquet = folder.resolve("rows.parquet");
    rows.write(Rows.Format.PARQUET, parquet);
    run(copy().source(Source.of(Extract.files(parquet.toString()))));
    assertThat(target.rows("id, v.a::varchar, l[1].A::int"))
        .containsExactly("1|x|2", "2|null|null");
  }

  @Test
  void theRowHashTakesAVariantAsItsJsonText() {
    String text = "{\"a\":[1,2.5,100],\"b\":\"1.50\\\"1.0\"}";
    assertThat(
            TestSql.rows(
                "select %s = md5(%s) from (select {b: '1.50\"1.0', a: [1.00, 2.50, 100]}::variant as v, null::variant as w)"
                    .formatted(
                        RowHash.of(
                            List.of(
                                new Column("v", Primitive.VARIANT),
                                new Column("w", Primitive.VARIANT))),
                        Sql.text(";v=" + text.length() + ":" + text))))
        .containsExactly("true");
  }

  private void create(String rows) {
    defineSource("id int, v variant").create(commit -> commit.append(rows));
  }
}
