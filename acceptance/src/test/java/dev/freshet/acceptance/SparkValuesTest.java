package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import dev.freshet.bench.peers.Checkout;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.internal.storage.Locations;
import dev.freshet.spi.Sql;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Every Delta type, from Spark through Freshet and back to Spark. */
class SparkValuesTest extends WithSpark {
  /** Each column's name, Spark type, and values: a low one, a high one, and an awkward one. */
  private static final String[][] SCALARS = {
    {"bool", "boolean", "false", "true", "true"},
    {"i8", "tinyint", "-128", "127", "0"},
    {"i16", "smallint", "-32768", "32767", "0"},
    {"i32", "int", "-2147483648", "2147483647", "0"},
    {"i64", "bigint", "-9223372036854775808", "9223372036854775807", "9007199254740993"},
    {"f32", "float", "'-inf'", "'nan'", "0.1"},
    {"f64", "double", "4.9E-324", "'inf'", "'nan'"},
    {"small", "decimal(5,2)", "-999.99", "999.99", "0.01"},
    {"big", "decimal(38,0)", "-" + "9".repeat(38), "9".repeat(38), "9007199254740993"},
    {"fine", "decimal(38,37)", "-1.5", "9." + "9".repeat(37), "0." + "0".repeat(36) + "1"},
    {
      "text",
      "string",
      "'" + "k".repeat(40) + "a'",
      "'" + "k".repeat(40) + "z'",
      "'é\uD83D\uDE00 \"q\"'"
    },
    {"bytes", "binary", "'a b'", "'é'", "'%2F'"},
    {"day", "date", "'0001-01-01'", "'9999-12-31'", "'1582-10-10'"},
    {
      "instant",
      "timestamp",
      "'1000-01-01 00:00:00.000001'",
      "'9999-12-31 23:59:59.999999'",
      "'1969-12-31 23:59:59.5'"
    },
    {
      "wall",
      "timestamp_ntz",
      "'1500-03-01 00:00:00'",
      "'2024-03-31 02:30:00.123456'",
      "'1969-12-31 23:59:59.999999'"
    },
  };

  private static final List<String> NAMES = Stream.of(SCALARS).map(column -> column[0]).toList();

  private static final String NESTED =
      """
      if(id = 3, null, struct(*)) as nested, array(instant, null) as list, slice(array(array(big)), 1, id % 2) as lists,
      if(id = 3, null, map(id, struct(day, f64))) as pairs, map(coalesce(text, ''), array(wall)) as by_text,
      if(id = 3, null, x'00ff80') as raw""";

  @Test
  void allTypesSurviveAndNoStatisticHidesARowFromSpark() {
    spark("create table $source using delta as select *, " + NESTED + " from " + scalarRows());
    run();
    assertSparkSeesEqualTables();
    assertSparkFindsEachValue();

    // Every row is retracted with its old values, so each type must compare equal to itself.
    spark(
        "insert overwrite $source select *, "
            + NESTED
            + " from "
            + scalarRows()
            + " where id <> 1");
    assertThat(counts(run())).isEqualTo("+0 ~0 -1");
    assertThat(freshet.verify(copy().build()).matches()).isTrue();
  }

  @Test
  void duckDbAndKernelReadAllTypesAlike() {
    spark(
        "create table $source using delta tblproperties (delta.enableDeletionVectors = true) as select *, "
            + NESTED
            + " from (select * from "
            + scalarRows()
            + " union all select 9, * except (id) from "
            + scalarRows()
            + ")",
        "delete from $source where id = 9");

    Path copy = KernelReader.copyOf(source.path(), folder.resolve("kernel"));

    assertThat(TestSql.rows("from " + relation(freshet.query(source.location(), "from t"))))
        .hasSize(4)
        .isEqualTo(TestSql.rows("from read_parquet(" + Sql.text(copy + "/*.parquet") + ")"));
  }

  @Test
  void everyTypeCanPartitionBothTablesInAnyZoneAndLocale() throws Exception {
    spark(
        "create table $source using delta partitioned by ("
            + String.join(", ", NAMES)
            + ") as select * from "
            + scalarRows());
    Files.writeString(
        folder.resolve("copy.yaml"),
        """
        name: copy
        source: {delta: source}
        target: {delta: größe/目標, partition_by: [%1$s]}
        key: [id, %1$s]
        """
            .formatted(String.join(", ", NAMES)));
    target = TestTable.at(Locations.toPath(folder + "/größe/目標"));
    runAsCronWould("Pacific/Chatham", "tr");
    spark("insert overwrite $source select * from " + scalarRows() + " where id <> 0");

    runAsCronWould("America/St_Johns", "de");

    assertThat(sparkRows("select * from delta.`" + folder + "/größe/目標`"))
        .hasSize(3)
        .isEqualTo(sparkRows("select * from $source"));
  }

  @Test
  void awkwardPartitionValuesStayUnderTheTable() {
    String values =
        "'a b', 'a/b', '50%', 'a+b', 'a=b', 'o\\'x', 'é', '..', '../../up', 'a%20b', 'a:b', '[x]*?', 'NULL', ' ', '', null";
    spark(
        "create table $source using delta partitioned by (p) as select id, p, 0 as v from (select posexplode(array("
            + values
            + ")) as (id, p))");
    Pipeline.Builder pipeline = copy().key("id", "p").target(target().partitionBy("p"));
    run(pipeline);
    spark("update $source set v = 1");

    assertThat(counts(run(pipeline))).isEqualTo("+0 ~16 -0");

    assertSparkSeesEqualTables("id, v, p, p is null");
    assertThat(target.files())
        .allMatch(file -> file.normalize().startsWith(target.path()) && Files.exists(file));
  }

  /** Spark skips the file if a filter for one of its values misses its bounds. */
  private void assertSparkFindsEachValue() {
    StringJoiner everything = new StringJoiner(" union all ");
    for (int row = 0; row < 3; row++) {
      StringJoiner conditions = new StringJoiner(" and ");
      for (String[] column : SCALARS) {
        conditions
            .add(column[0] + " = " + literal(column, row))
            .add("nested." + column[0] + " = " + literal(column, row));
      }
      everything.add("select id from $target where " + conditions);
    }
    everything.add(
        "select id from $target where "
            + NAMES.stream().map(name -> name + " is null").collect(joining(" and ")));
    assertThat(sparkRows(everything.toString())).containsExactly("0", "1", "2", "3");
  }

  /** Rows 0 to 2 hold the values, and row 3 holds nulls. */
  private static String scalarRows() {
    return IntStream.range(0, 4)
        .mapToObj(
            row ->
                "("
                    + row
                    + ", "
                    + Stream.of(SCALARS).map(column -> literal(column, row)).collect(joining(", "))
                    + ")")
        .collect(
            joining(", ", "(select * from values ", " t(id, " + String.join(", ", NAMES) + "))"));
  }

  private static String literal(String[] column, int row) {
    return "cast(" + (row == 3 ? "null" : column[2 + row]) + " as " + column[1] + ")";
  }

  /** A JVM of its own, with no {@code LANG} and no launcher to set one. */
  private void runAsCronWould(String zone, String language) throws Exception {
    ProcessBuilder command =
        new ProcessBuilder(
                Checkout.java(),
                "-XX:TieredStopAtLevel=1",
                "-Duser.timezone=" + zone,
                "-Duser.language=" + language,
                "-cp",
                System.getProperty("java.class.path"),
                "dev.freshet.cli.Main",
                "run",
                folder + "/copy.yaml")
            .redirectErrorStream(true);
    command.environment().clear();
    command.environment().put("TZ", zone);
    Process process = command.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }
}
