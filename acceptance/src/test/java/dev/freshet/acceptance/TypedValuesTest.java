package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Extract;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A value from Parquet or Java is kept, or the run says what became of it. */
class TypedValuesTest extends ExtractLoads {
  private static final String LAST_NANO = "2024-06-30 23:59:59.999999999";
  private static final String LAST_MICRO = "2024-06-30 23:59:59.999999";

  @Test
  void joinsDecimalsOfDifferentScalesExactly() {
    parquet("a.parquet", "select 7.25::decimal(38,2) as d");
    parquet("b.parquet", "select 0.0031::decimal(38,4) as d");
    Extract both = Extract.files(dir, "*.parquet");

    load(both);
    assertThat(rows("d")).containsExactly("0.0031", "7.2500");
    load(both.column("d", "decimal(12,6)"));
    assertThat(rows("d")).containsExactly("0.003100", "7.250000");
    assertRefused(
        () -> load(both.column("d", "decimal(12,2)")),
        "b.parquet: '0.0031' does not fit column 'd'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      0.5::double             | 9007199254740993
      0.5::float              | 16777217
      [7.25::decimal(38,2)]   | [0.0031::decimal(38,4)]
      {n: 0.5::double}        | {n: 9007199254740993}
      """)
  void refusesAValueThatAnotherFilesTypeWouldRound(String first, String second) {
    parquet("a.parquet", "select " + first + " as v");
    parquet("b.parquet", "select " + second + " as v");

    assertRefused(
        () -> load(Extract.files(dir, "*.parquet")),
        "b.parquet",
        "does not fit column 'v'",
        "'columns'");
  }

  @Test
  void refusesADecimalOfOver38DigitsWhereItIsUsed() throws IOException {
    byte[] unscaled = new BigInteger("1234567890123456789012345678901234567890123").toByteArray();
    Extract wide =
        written(
            "required int32 id; required group g { required binary d (DECIMAL(50,30)); } required binary d (DECIMAL(50,30));",
            row ->
                row.append("id", 1)
                    .append("d", Binary.fromConstantByteArray(unscaled))
                    .addGroup("g")
                    .append("d", Binary.fromConstantByteArray(unscaled)));

    assertRefused(
        () -> run(define(wide).sql("select d from source").strategy("replace").build()),
        "column 'd' has decimals of more than 38 digits");
    assertRefused(
        () -> run(define(wide).sql("select g.d from source").strategy("replace").build()),
        "column 'g'");
    assertRefused(
        () ->
            run(
                define(wide.column("d", "decimal(38,18)"))
                    .sql("select d from source")
                    .strategy("replace")
                    .build()),
        "column 'd'");
    assertThat(
            run(
                define(wide.column("d", "double"))
                    .sql("select id, d from source")
                    .strategy("replace")
                    .build()))
        .contains("rounded");
    assertThat(rows("id, floor(d)")).containsExactly("1|1234567890123.0");
  }

  @Test
  void cutsTheNanosecondsOfParquet() {
    String warnings =
        load(
            parquet(
                "a.parquet",
                "select t, t::varchar::timestamptz_ns as z, [{t: t}] as l, '1969-12-31 23:59:59.9999999'::timestamp_ns as old from (select '%s'::timestamp_ns as t)"
                    .formatted(LAST_NANO)));

    assertThat(rows("t, z, l[1].t, old"))
        .containsExactly(
            String.join(
                "|", LAST_MICRO, LAST_MICRO + "+00", LAST_MICRO, "1969-12-31 23:59:59.999999"));
    assertThat(warnings).contains("VALUE_CHANGED", "column 't'", "column 'z'", "column 'l'");
    assertThat(load(parquet("a.parquet", "select '%s'::timestamp_ns as t".formatted(LAST_MICRO))))
        .isEmpty();
  }

  @Test
  void cutsTheNanosecondsOfTheSql() {
    Extract text = parquet("a.parquet", "select '%s' as v".formatted(LAST_NANO));

    assertThat(
            run(
                define(text)
                    .sql("select v::timestamp_ns as t, [v::timestamptz_ns] as l from source")
                    .strategy("replace")
                    .build()))
        .contains("VALUE_CHANGED", "column 't'", "column 'l'");
    assertThat(rows("t, l[1]")).containsExactly(LAST_MICRO + "|" + LAST_MICRO + "+00");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "merge|'text'|VARCHAR",
        "replace|date '2024-05-06'|DATE",
        "insert-only|1.5::double|DOUBLE",
        "scd2|true|BOOLEAN"
      })
  void aColumnOfTheNullTypeTakesItsTypeWhenValuesArrive(
      String strategy, String value, String type) {
    Pipeline pipeline =
        define(Extract.files(dir, "a.parquet"))
            .sql("select v, id from source")
            .strategy(strategy)
            .key("id")
            .build();
    String untyped = "select 1 as id, null as v";
    for (String rows : List.of(untyped, "select 2 as id, " + value + " as v")) {
      parquet("a.parquet", rows);
      run(pipeline);
    }
    assertThat(rows("typeof(max(v)), count(v)")).containsExactly(type + "|1");

    parquet("a.parquet", untyped);
    run(pipeline);
    assertThat(rows("distinct typeof(v)")).containsExactly(type);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "[]              | ['x']          | varchar[]",
        "[null]          | [{a: 1}]       | struct(a int)[]",
        "{a: null, b: 1} | {a: 'x', b: 1} | struct(a varchar, b int)"
      })
  void aPartOfTheNullTypeTakesTheTargetsOrIsNamed(String untyped, String typed, String type) {
    Extract first = parquet("a.parquet", "select " + untyped + " as v");
    assertThat(load(first)).contains("TYPE_GUESSED", "'v'", "'columns'");
    assertThat(load(first.column("v", type))).isEmpty();
    List<String> rows = rows("v");

    assertThat(loadAgain(parquet("a.parquet", "select " + typed + " as v"))).isEmpty();
    assertThat(loadAgain(parquet("a.parquet", "select " + untyped + " as v"))).isEmpty();
    assertThat(rows("v")).isEqualTo(rows);
  }

  @Test
  void aLastNanosecondStaysInItsInterval() {
    Extract extract =
        parquet(
            "a.parquet",
            "select unnest(['%s', '2024-07-01', '2024-01-01'])::timestamp_ns as t"
                .formatted(LAST_NANO));
    run(
        define(extract)
            .strategy("replace")
            .intervals(
                Intervals.builder("t").from("2024-06-30").until("2024-07-01").chunk("1d").build())
            .build());

    assertThat(rows("t")).containsExactly(LAST_MICRO);
  }

  @Test
  void cutsTheNanosecondsOfJavaAndJdbc() {
    LocalDateTime time = LocalDateTime.parse(LAST_NANO.replace(' ', 'T'));
    Extract java =
        Extract.rows(List.of(List.of(time, List.of(time.toInstant(ZoneOffset.UTC)))))
            .column("t", "timestamp")
            .column("l", "timestamptz[]");

    assertThat(load(java)).contains("row 1", "cut to microseconds", "column 't'", "column 'l'");
    assertThat(rows("t, l[1]")).containsExactly(LAST_MICRO + "|" + LAST_MICRO + "+00");
    assertThat(
            load(
                Extract.jdbc(
                    "jdbc:h2:mem:",
                    "select cast('%s9' as timestamp(7)) as t".formatted(LAST_MICRO))))
        .contains("cut to microseconds");
    assertThat(rows("t")).containsExactly(LAST_MICRO);
  }

  @Test
  void aJavaNumberIsKeptOrNamed() {
    BiFunction<Object, String, Extract> one =
        (value, type) -> Extract.rows(List.of(List.of(value))).column("v", type);

    assertRefused(
        () -> load(one.apply(9007199254740993L, "double")),
        "row 1",
        "'9007199254740993' does not fit column 'v'");
    assertRefused(() -> load(one.apply(List.of(16777217), "float[]")), "'16777217' does not fit");
    assertRefused(() -> load(one.apply(1e300, "float")), "does not fit");
    assertThat(load(one.apply(1234567.89, "float"))).contains("was rounded");
    assertThat(load(one.apply(new BigDecimal("0.1234567890123456789"), "double")))
        .contains("was rounded");
    assertThat(
            load(
                one.apply(
                    List.of(1L << 60, new BigDecimal("0.1"), Double.valueOf("2e23"), Double.NaN),
                    "double[]")))
        .isEmpty();
    assertThat(rows("v")).containsExactly("[1.152921504606847e+18, 0.1, 2e+23, nan]");
  }

  @Test
  void namesParquetThatCannotBeRead() throws IOException {
    Extract keysOnly =
        written(
            "required group m (MAP) { repeated group key_value { required int32 key; } }",
            row -> row.addGroup("m").addGroup("key_value").append("key", 1));
    assertRefused(() -> load(keysOnly), "written.parquet", "two children");
    assertRefused(
        () -> load(file("secret.bin", "PARE-\0\0\0\1\2PARE")), "secret.bin is encrypted Parquet");
  }

  @Test
  void namesParquetWhoseFooterIsWholeAndWhosePagesAreNot() throws IOException {
    parquet("a.parquet", "select md5(range::varchar) as v from range(1000)");
    byte[] bytes = Files.readAllBytes(dir.resolve("a.parquet"));
    Arrays.fill(bytes, 4, 200, (byte) -1);
    file("b.parquet", bytes);

    assertRefused(() -> load(Extract.files(dir, "*.parquet")), "b.parquet is cut, damaged");
  }

  @Test
  void warnsOfPartitionFoldersThatAreLeftOut() {
    parquet("in/day=2024-05-01/a.parquet", "select 1 as id");

    assertThat(load(Extract.files(dir, "in/**/*.parquet")))
        .contains("FOLDERS_IGNORED", "'day=2024-05-01'");
    assertThat(load(Extract.files(dir, "in/day=2024-05-01/*.parquet"))).isEmpty();
  }

  /** One row, in a form that DuckDB does not write. */
  private Extract written(String fields, Consumer<Group> fill) throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m { " + fields + " }");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(dir.resolve("written.parquet")))
            .withType(schema)
            .build()) {
      Group row = new SimpleGroup(schema);
      fill.accept(row);
      writer.write(row);
    }
    return Extract.files(dir, "written.parquet");
  }
}
