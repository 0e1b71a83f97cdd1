package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import dev.freshet.fixtures.TestSql;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Variants that Spark wrote in each of its layouts, and Spark's view of those that we write. */
class SparkVariantsTest extends WithSpark {
  private static final String ANNOTATES = "spark.sql.parquet.variant.annotateLogicalType.enabled";
  private static final String AS_JSON = "id, to_json(v), to_json(s), s.x is null, to_json(l)";
  private static final String NESTED =
      "(select id, v, named_struct('x', v) as s, array(v, v) as l from (%s))";

  /** Spark searches an object of 32 keys or more by halves, and spells a long string otherwise. */
  private static final String SHAPES =
      """
      select id, parse_json(j) as v from values
        (1, '{"b": 1, "a": [1, 2.50, "é", null, {}], "n": null, "A": 1e300}'), (2, null), (3, '"1"'),
        (4, '12345678901234567890123.5'), (5, '"' || repeat('x', 64) || '"') t(id, j)
      union all select 6, to_variant_object(map_from_arrays(transform(sequence(40, 1), i -> 'k' || i), sequence(40, 1)))
      union all select 7, to_variant_object(named_struct(
        'd', date '2024-02-29', 't', timestamp '2024-02-29 01:02:03.456789', 'f', 0.1f, 'b', x'00ff'))""";

  @Test
  void variantsOfEveryLayoutAreCopiedAndSparkGoesOnWithTheTarget() {
    spark(
        "create table $source using delta tblproperties (delta.enableVariantShredding = true) as "
            + NESTED.formatted(
                "select id, parse_json('{\"b\": ' || id || ', \"a\": 1.5}') as v from range(10, 30)"),
        "alter table $source set tblproperties (delta.enableVariantShredding = false)",
        "insert into $source " + NESTED.formatted(SHAPES));
    withoutAnnotation(
        "insert into $source " + NESTED.formatted("select id + 50 as id, v from (" + SHAPES + ")"));
    assertThat(source.files()).anyMatch(SparkVariantsTest::isShredded);
    Pipeline.Builder fed = copy().target(target().changeFeed(true));
    run(fed);
    spark("update $source set v = parse_json('{\"b\": \"12\"}') where id in (2, 12, 53)");

    assertThat(counts(run(fed))).isEqualTo("+0 ~3 -0");
    assertThat(target.files()).noneMatch(SparkVariantsTest::isShredded);
    assertSparkSeesEqualTables(
        AS_JSON + ", schema_of_variant(v) like '%DATE%', try_variant_get(v, '$.k7', 'int')");
    assertThat(
            sparkRows(
                "select _change_type, to_json(v) from table_changes('$target', 1) where id = 12"))
        .containsExactly("update_postimage|{\"b\":\"12\"}", "update_preimage|{\"a\":1.5,\"b\":12}");

    freshet.maintain(fed.build());
    spark(
        "update $target set v = parse_json('[0]') where id = 1",
        "optimize $target",
        "vacuum $target retain 0 hours");
    assertThat(counts(freshet.rebuild(fed.build()))).isEqualTo("+0 ~1 -0");
    assertSparkSeesEqualTables(AS_JSON);
  }

  @Test
  void aTargetThatShredsIsWritableAndItsJsonNullsAreNotCopiedAsNulls() {
    defineSource("id int, v variant").create(commit -> commit.append("(1, {a: 1}::variant)"));
    spark(
        "create table $target (id int, v variant, l array<variant>) using delta tblproperties (delta.enableVariantShredding = true, delta.columnMapping.mode = 'id')",
        "insert into $target values (8, parse_json('{\"a\": 8}'), array(parse_json('null'), null)), (9, null, null)");
    Pipeline.Builder adding = copy().strategy("append").key();
    run(adding);

    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, () -> freshet.maintain(adding.build()))
        .hasMessageContaining("'l'");
    spark(
        "update $target set l = transform(l, e -> if(is_variant_null(e), null, e))",
        "reorg table $target apply (purge)");
    source.append("(2, 2.5::variant)");
    run(adding);
    freshet.maintain(adding.build());

    assertThat(target.files()).hasSize(1);
    assertThat(sparkRows("select id, to_json(v), size(l) from $target where id < 9"))
        .containsExactly("1|{\"a\":1}|null", "2|2.5|null", "8|{\"a\":8}|2");
  }

  @Test
  void aShreddedVariantWithoutTheAnnotationIsRefusedUntilItIsWrittenAnew() {
    withoutAnnotation(
        "create table $source using delta tblproperties (delta.enableVariantShredding = true) as select id, parse_json('{\"a\": 7}') as v from range(1)");

    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, this::run).hasMessageContaining("SET v = v");
    spark("update $source set v = v");
    run(copy().sql("select id, v.a::int as a from source"));
    assertThat(target.rows()).containsExactly("0|7");
  }

  private void withoutAnnotation(String statement) {
    spark("set " + ANNOTATES + " = false");
    try {
      spark(statement);
    } finally {
      spark("reset " + ANNOTATES);
    }
  }

  private static boolean isShredded(Path file) {
    return !TestSql.rows(
            "from parquet_schema(%s) where name = 'typed_value'"
                .formatted(Sql.text(file.toString())))
        .isEmpty();
  }
}
