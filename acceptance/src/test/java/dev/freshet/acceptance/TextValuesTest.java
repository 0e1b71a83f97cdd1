package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import java.nio.charset.Charset;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A value of a CSV or JSON Lines file is kept, or the run says what became of it. */
class TextValuesTest extends ExtractLoads {
  @Test
  void aLaterThousandsPointIsNoDecimalPoint() {
    load(file("a.csv", "n;price\n40;2,75\n"));
    assertRefused(
        () -> loadAgain(file("a.csv", "n;price\n2.000;2,75\n")),
        "line 2: '2.000' in column 'n'",
        "decimal_separator");

    loadAgain(file("a.csv", "n;price\n40;1.250\n"));
    assertThat(rows("n, price")).containsExactly("40|1250.0");
  }

  @Test
  void aDecimalCommaInAnotherColumnCastsDoubtOnAPoint() {
    assertRefused(
        () -> load(file("a.tsv", "n\tprice\n2.000\t2,75\n")), "'2.000' in column 'n'", "two ways");
  }

  @Test
  void theFirstLoadsOrderOfDayAndMonthHolds() {
    load(file("a.csv", "eu,us\n25/03/2024,3/25/2024 10:00\n"));
    loadAgain(file("a.csv", "eu,us\n2024-01-01,2024-01-01 00:00\n"));
    loadAgain(file("a.csv", "eu,us\n04/03/2024,04/03/2024 10:00\n"));
    assertThat(rows("eu, us")).containsExactly("2024-03-04|2024-04-03 10:00:00");

    loadAgain(file("a.csv", "eu,us\n3/26/2024,\n"));
    assertRefused(
        () -> loadAgain(file("a.csv", "eu,us\n04/03/2024,\n")), "two ways", "date_format");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      3.1 3.10 3.2                  | '3.1' and '3.10' are the same
      31E2 8E5                      | '31E2' may be a code
      1.25 88888888888888.99        | '88888888888888.99' was rounded
      1.5 2.5 7.25-                 | '7.25-'
      - 10 20                       | '-'
      true false unknown            | 'unknown'
      2024-01-31 2024-02-30         | '2024-02-30'
      1 12345678901234567890        | '12345678901234567890'
      2023.1.4 2023.11.2            | dates, such as '2023.1.4'
      2024-03-31T23:59:59.999999999 | was cut to microseconds
      """)
  void warnsWhereAColumnMayBeMeantOtherwise(String values, String warning) {
    assertThat(load(file("a.csv", "v\n" + values.replace(' ', '\n'))))
        .contains(warning, "column 'v'", "'columns'");
  }

  @Test
  void warnsOfAChangeInALaterLoadToo() {
    assertThat(
            load(
                file(
                    "a.csv",
                    "code,amount,zip,phone\n3.1,0.5,01234,555-0100\n3.25,1250.50,90210,555-0101\n")))
        .isEmpty();
    assertThat(
            loadAgain(file("a.csv", "code,amount,zip,phone\n3.1,88888888888888.99,,\n3.10,1,,\n")))
        .contains("'3.1' and '3.10'", "'88888888888888.99' was rounded");
  }

  @Test
  void warnsWhereJsonMayBeMeantOtherwise() {
    assertThat(
            load(
                file(
                    "a.jsonl",
                    """
        {"sum": "none", "release": "2023.1.4", "box": {"kg": 1}}
        {"sum": 2.5, "release": "2023.11.2", "box": {"kg": "?"}}
        """)))
        .contains(
            "'sum' is read as text",
            "'box.kg' is read as text",
            "column 'release' is read as dates",
            "'columns'");
  }

  @Test
  void keepsEveryDigitOfANestedNumber() {
    Extract mixed = file("a.jsonl", "{\"o\": {\"l\": [9007199254740993, 0.5]}}");
    assertThat(load(mixed)).contains("'o.l' is read as text");
    assertThat(rows("o.l")).containsExactly("[9007199254740993, 0.5]");

    load(
        file("b.jsonl", "{\"o\": {\"p\": 0.123456789012345678, \"raw\": {\"v\": 1.10}}}")
            .column("o", "struct(p decimal(38,18), raw varchar)"));
    assertThat(rows("o.p, o.raw")).containsExactly("0.123456789012345678|{\"v\":1.10}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      double[]                  | [9007199254740993]
      struct(p decimal(5,2))    | {"p": 1.005}
      map(varchar, date)        | {"k": "2024-01-01 10:00"}
      map(integer, varchar)     | {"1.5": "x"}
      double                    | 9007199254740993
      """)
  void refusesANumberThatItsDeclaredTypeWouldChange(String type, String json) {
    assertRefused(
        () -> load(file("a.jsonl", "{}\n{\"v\": " + json + "}").column("v", type)),
        "a.jsonl, line 2",
        "does not fit column 'v'");
  }

  @Test
  void aJsonNumberHasNoDecimalComma() {
    load(file("a.jsonl", "{\"n\": 1.234}").decimalSeparator(','));
    assertThat(rows("n")).containsExactly("1.234");
  }

  @Test
  void aNewKeyOnEachLineIsReadUpToTheLimit() {
    Function<Integer, Extract> keys =
        count ->
            file(
                "a.jsonl",
                IntStream.range(0, count)
                    .mapToObj(i -> "{\"k%s\": %s}\n".formatted(i, i))
                    .collect(Collectors.joining()));

    assertThatThrownBy(() -> load(keys.apply(12_000)))
        .hasMessageContainingAll("LIMIT_EXCEEDED", "line 10001");
    load(keys.apply(100));
    assertThat(rows("count(*), max(k0), max(k99)")).containsExactly("100|0|99");
  }

  @ParameterizedTest
  @ValueSource(strings = {",id,name\n0,7,Ada\n", "\"\",\"id\",\"name\"\n\"0\",7,\"Ada\"\n"})
  void namesTheIndexOfPandasAndR(String text) {
    load(file("a.csv", text));
    assertThat(rows("_index, id, name")).containsExactly("0|7|Ada");
  }

  @Test
  void readsQuotesThatABackslashEscapes() {
    load(file("a.csv", "id,v\n" + "0,x\n".repeat(500) + "1,\"a \\\"b\\\", c\\\\\"\n2,C:\\temp\n"));
    assertThat(rows("distinct id, v")).containsExactly("0|x", "1|a \"b\", c\\", "2|C:\\temp");
  }

  @Test
  void readsBareQuotesAmongTabs() {
    assertThat(load(file("a.tsv", "id\tv\n1\t\"Big\" one\n2\t5\"\n")))
        .contains("QUOTING_GUESSED", "'quote'");
    assertThat(rows("id, v")).containsExactly("1|\"Big\" one", "2|5\"");
    assertThat(load(file("a.tsv", "id\tv\n1\t\"\n2\t\"\n"))).contains("QUOTING_GUESSED", "line 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
      quote: none              ; 1,"/2,"       ; 1|" 2|"
      quote: "'"               ; 1,'a,''b'/2," ; 1|a,'b 2|"
      escape: "^"              ; 1,"a^"b^^"    ; 1|a"b^
      """)
  void followsAStatedQuoteAndEscape(String setting, String lines, String rows) {
    file("a.csv", "id,v\n" + lines.replace('/', '\n'));
    file(
        "p.yaml",
        "name: p\nsource: {files: a.csv, %s}\ntarget: {delta: target0}\nstrategy: replace"
            .formatted(setting));

    assertThat(run(Pipeline.read(dir.resolve("p.yaml")))).isEmpty();
    assertThat(rows("id, v")).containsExactly(rows.split(" "));
  }

  @Test
  void skipsACommentAsWideAsTheTable() {
    assertThat(load(file("a.csv", "# sales, by region\nid,region\n1,north\n")))
        .contains("TITLE_SKIPPED", "line 2");
    assertThat(rows("id, region")).containsExactly("1|north");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void wideTextNeedsAMarkOrASetting(String name) {
    Charset encoding = Charset.forName(name);
    for (Extract extract :
        List.of(
            file("a.csv", "v\né\n".getBytes(encoding)),
            file("a.jsonl", "{\"v\": \"é\"}".getBytes(encoding)))) {
      assertRefused(() -> load(extract), "byte-order mark", "'encoding'");
      load(extract.encoding(encoding));
      assertThat(rows("v")).containsExactly("é");
    }
  }

  @Test
  void aBackfillParsesAGlobAgainOnlyIfItHasChanged() {
    file("a.csv", "day,n\n2024-01-01,1\n2024-01-02,2\n2024-01-03,3\n2024-01-04,4\n");
    Pipeline pipeline =
        define(Extract.files(dir, "*.csv"))
            .strategy("replace")
            .intervals(
                Intervals.builder("day")
                    .from(Instant.parse("2024-01-01T00:00:00Z"))
                    .until(Instant.parse("2024-01-05T00:00:00Z"))
                    .chunk("1d")
                    .build())
            .build();
    AtomicInteger parses = new AtomicInteger();
    AtomicInteger commits = new AtomicInteger();
    WatchedStorage.Watcher watcher =
        operation -> {
          if (operation.name().equals("localize") && operation.location().contains("a.csv")) {
            parses.incrementAndGet();
          } else if (operation.isCommit() && commits.incrementAndGet() == 2) {
            file("b.csv", "day,n\n2024-01-01,5\n");
          }
        };
    WatchedStorage storage = new WatchedStorage();
    try (Freshet watched = storage.attachTo(Freshet.builder()).open()) {
      storage.during(watcher, () -> watched.backfill(pipeline));
      assertThat(rows("n")).containsExactly("1", "2", "3", "4", "5");
      assertThat(parses).hasValue(2);
      assertThat(storage.during(watcher, () -> watched.verify(pipeline)).matches()).isTrue();
      assertThat(parses).hasValue(3);
    }
  }
}
