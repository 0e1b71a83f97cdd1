package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Binding;
import dev.freshet.spi.Request;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Strategy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Extracts through whole pipelines. */
class ExtractTest {
  private static Freshet freshet;

  @TempDir Path dir;

  @BeforeAll
  static void open() {
    freshet = Freshet.open();
  }

  @AfterAll
  static void close() {
    freshet.close();
  }

  private Pipeline.Builder define(Extract extract) {
    return Pipeline.builder("load")
        .source(Source.of(extract))
        .target(Target.delta(dir.resolve("target").toString()));
  }

  private Pipeline log(Extract extract) {
    return define(extract)
        .strategy("insert-only")
        .option("comparison_window", "previous_load")
        .build();
  }

  private TestTable target() {
    return TestTable.at(dir.resolve("target"));
  }

  private Extract csv(String text) throws IOException {
    Files.writeString(dir.resolve("a.csv"), text);
    return Extract.files(dir, "a.csv");
  }

  @Test
  void aCodeStaysTextWithItsZeros() throws IOException {
    for (String code : List.of("007", "A12", "12")) {
      freshet.run(log(csv("id,code\n1," + code + "\n")));
    }

    assertThat(target().rows("_load_id, code, typeof(code)"))
        .containsExactly("1|007|VARCHAR", "2|A12|VARCHAR", "3|12|VARCHAR");
  }

  @Test
  void anotherWayOfSavingTheFileChangesNoHash() throws IOException {
    freshet.run(log(csv("id,price,day\n1,2.5,2024-01-31\n2,3,2024-02-01\n")));

    for (String saved :
        List.of(
            "\ufeffPrices\r\n\r\nDAY;ID;Price\r\n01.02.2024;2;3,0\r\n31.01.2024;1;2,5\r\n",
            "id\tprice\tday\tnew\n1\t2.50\t1/31/2024\t\n2\t3\t2/1/2024\t\n")) {
      assertThat(freshet.run(log(csv(saved))).rowsInserted()).isZero();
    }
    assertThat(target().rows("id, price, day"))
        .containsExactly("1|2.5|2024-01-31", "2|3.0|2024-02-01");
  }

  @Test
  void badInputCommitsNothing() throws IOException {
    freshet.run(define(csv("id,v\n1,a\n2,b\n")).key("id").build());
    long version = target().version();
    Files.writeString(dir.resolve("cut.parquet"), "PAR1");
    Files.writeString(dir.resolve("cut.jsonl"), "{\"id\": 1, \"v\": \"a\"}\n{\"id\": 2");
    Files.writeString(dir.resolve("misfit.csv"), "id,v\n1,a\n2.5,b\n");
    Files.writeString(dir.resolve("header.csv"), "id,v\n");
    Map<String, Extract> bad =
        Map.of(
            "a.csv, line 3 has 1 field", csv("id,v\n1,a\n2"),
            "cut.parquet is cut", Extract.files(dir, "cut.parquet"),
            "cut.jsonl, line 2", Extract.files(dir, "cut.jsonl"),
            "misfit.csv, line 3: '2.5'", Extract.files(dir, "misfit.csv"),
            "no file matches", Extract.files(dir, "*.tsv"),
            "SOURCE_SHRANK", Extract.files(dir, "header.csv"),
            "status 1",
                Extract.command(
                    "sh", "-c", "printf 'id,v\\n1,a\\n' > \"$FRESHET_OUT/a.csv\"; exit 1"));

    bad.forEach(
        (message, extract) ->
            assertThatThrownBy(() -> freshet.run(define(extract).key("id").build()))
                .hasMessageContaining(message));
    assertThat(target().version()).isEqualTo(version);
  }

  @Test
  void aParquetFileThatIsReplacedDuringTheRunCommitsNothing() throws IOException {
    Path file = dir.resolve("a.parquet");
    TestSql.execute("copy (select range as id from range(3)) to " + Sql.text(file.toString()));
    Extract extract = Extract.files(file.toString());
    freshet.run(define(extract).key("id").build());
    long version = target().version();
    Strategy merge =
        freshet.strategies().stream()
            .filter(strategy -> strategy.name().equals("merge"))
            .findFirst()
            .orElseThrow();
    Strategy replacesTheFile =
        new Strategy() {
          @Override
          public String name() {
            return "late";
          }

          @Override
          public String description() {
            return "Replaces the file once it has been opened.";
          }

          @Override
          public Binding bind(Request request) {
            TestSql.execute("copy (select 1::bigint as id) to " + Sql.text(file.toString()));
            return merge.bind(request);
          }
        };

    try (Freshet other = Freshet.builder().strategy(replacesTheFile).open()) {
      assertThatThrownBy(
              () ->
                  other.run(
                      define(extract).key("id").strategy("late").build(),
                      RunOptions.defaults().acceptChange()))
          .hasMessageContaining("a.parquet changed while it was read");
    }
    assertThat(target().version()).isEqualTo(version);
  }

  @Test
  void aJdbcTimestampHashesTheSameInAnyZoneAndNoFileHoldsThePassword() throws Exception {
    String url = "jdbc:h2:mem:" + UUID.randomUUID();
    TimeZone before = TimeZone.getDefault();
    try (Connection database = DriverManager.getConnection(url, "app", "hunter2");
        Statement statement = database.createStatement()) {
      statement.execute(
          "create table t as select timestamp '2024-03-10 02:30:00' as wall, timestamp with time zone '2024-11-03 01:30:00-05' as moment");
      for (String zone : List.of("America/New_York", "UTC")) {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        freshet.run(log(Extract.jdbc(url, "app", "hunter2", "select * from t")));
      }
    } finally {
      TimeZone.setDefault(before);
    }

    assertThat(target().rows("wall::varchar, moment::varchar"))
        .containsExactly("2024-03-10 02:30:00|2024-11-03 06:30:00+00");
    try (Stream<Path> files = Files.walk(dir)) {
      assertThat(files.filter(Files::isRegularFile))
          .isNotEmpty()
          .allSatisfy(
              file ->
                  assertThat(Files.readString(file, StandardCharsets.ISO_8859_1))
                      .doesNotContain("hunter2"));
    }
  }
}
