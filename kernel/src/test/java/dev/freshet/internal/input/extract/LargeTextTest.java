package dev.freshet.internal.input.extract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Extract;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Field;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Text that is longer than the first look at it, is cut between threads, or is wide or deep. */
class LargeTextTest extends Fetching {
  private static final int ROWS = 12_000;
  private static final String PAD = "x".repeat(100);
  private static final String CSV = "id,v,pad\r\n" + lines(ROWS, i -> i + ",7,é" + PAD + "\r");
  private static final String JSON =
      lines(ROWS, i -> "{\"id\": " + i + ", \"o\": {\"n\": 7}, \"pad\": \"" + PAD + "\"}");

  @Test
  void everyRowComesOnceAndInOrderWhereverTheCutFalls() {
    for (Extract extract :
        List.of(
            file("a.csv", CSV),
            file("a.jsonl", JSON),
            file("quoted.csv", "id,pad\n" + lines(ROWS, i -> i + ",\"" + PAD + "\n-1,y\"")),
            file("spread.json", JSON.replace("\"}", "\"\n}")),
            file("array.json", "[" + JSON.strip().replace("\n", ",\n") + "]"))) {
      assertThat(session.rows("select id from " + fetch(extract).relation()))
          .as(extract.toString())
          .extracting(row -> row.number(0))
          .isEqualTo(LongStream.range(0, ROWS).boxed().toList());
    }
  }

  @Test
  void theLastRowStillDecidesTypesAndColumns() {
    Delivery csv = fetch(file("a.csv", CSV + "-1,0.5,\n"));
    Delivery json =
        fetch(file("a.jsonl", JSON + "{\"id\": -1, \"o\": {\"n\": 1e-7}, \"z\": true}"));

    assertThat(types(csv)).isEqualTo("id BIGINT, v DOUBLE, pad VARCHAR");
    assertThat(rows(csv)).hasSize(ROWS + 1).startsWith("-1|0.5|null");
    assertThat(rows(json)).hasSize(ROWS + 1).startsWith("-1|{'n': 1e-07}|null|true");
  }

  @Test
  void aLateFaultOrDoubtNamesItsLine() {
    assertRefused(file("a.csv", CSV + "1,2"), "a.csv, line 12002 has 2 fields");
    assertRefused(file("a.csv", CSV + "1,n/a,").column("v", "int"), "line 12002: 'n/a'");
    assertRefused(file("a.jsonl", JSON + "[{\"id\": 1}]"), "line 12001 holds '['");
    assertRefused(
        file("a.jsonl", JSON + "{\"o\": {\"n\": null, \"n\": 1}}"), "line 12001", "Duplicate");
    assertRefused(
        file("a.jsonl", JSON + "{\"o\": {\"a\": 1, \"a\": 2}}").column("o", "map(text, int)"),
        "line 12001",
        "Duplicate");
    assertRefused(
        file("a.jsonl", JSON + "{\"o\": {\"a\": 1, \"a\": 2}}").column("o", "text"),
        "line 12001",
        "Duplicate");
    assertThat(fetch(file("a.csv", CSV.replace(",7,", ",7.1,") + "1,7.10,")).warnings())
        .extracting(Warning::message)
        .singleElement()
        .asString()
        .contains("'7.1' and '7.10' are the same");
  }

  /** A space before a value takes its column the long way, through SQL. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      bigint | 0;-1;9223372036854775807;-9223372036854775807
      integer | 2147483647;-2147483648
      double | 0;0.1;-12.25;999999999999999;0.00000000000001;1.23456789012345
      decimal(4,2) | 0;-0.5;99.99;7
      decimal(18,3) | 999999999999999.999;-0.01
      boolean | true;false;false;true;true;true;false;false;true
      date | 2024-02-29;1000-01-01;1582-10-10;9999-12-31
      timestamp | 1969-12-31T23:59:59.999999;2024-01-01 00:00:00.5;1000-01-01 00:00:00
      timestamptz | 2024-01-01T00:00:00Z;1500-01-01 00:00:00.25-03:30;2024-06-30 23:59:59+14
      """)
  void plainValuesAreReadAsSqlReadsThem(String type, String values) {
    String[] all = values.split(";", -1);
    Delivery delivery =
        fetch(
            file("a.csv", "plain,spaced\n" + lines(all.length, i -> all[i] + ", " + all[i]))
                .column("plain", type)
                .column("spaced", type));

    assertThat(
            session.count(
                "(from "
                    + delivery.relation()
                    + " where plain = spaced and typeof(plain) = typeof(spaced))"))
        .isEqualTo(all.length);
  }

  @Test
  void aValueThatOnlyLooksPlainIsNotTakenForOne() {
    List<String> values =
        List.of(
            "-",
            "1.",
            "1.2.3",
            "--1.5",
            "01.5",
            "9223372036854775808",
            "2023-02-29",
            "2024-01-01T10:61:00",
            "2024-01-01T10:00:00Zx",
            "2024-01-01T10:00:00+0x");
    String header = Sql.each(IntStream.range(0, values.size()).boxed().toList(), i -> "c" + i);
    Delivery delivery =
        fetch(file("a.csv", header.replace(" ", "") + "\n" + String.join(",", values)));

    assertThat(rows(delivery)).containsExactly(String.join("|", values));
  }

  @Test
  void nullsAndEmptyListsKeepTheirPlacesAtEveryDepth() {
    Delivery delivery =
        fetch(
            file(
                    "a.jsonl",
                    """
                    {"i": 1, "l": [[{"a": 1, "b": []}, null, {}], [], null, [{"b": ["x", null]}]]}
                    {"i": 2, "l": [], "m": {"k": [1, 2], "e": [], "n": null}}
                    {"i": 3, "m": {}}
                    """)
                .column("m", "map(varchar, bigint[])"));

    assertThat(rows(delivery))
        .containsExactly(
            "null|1|[[{'a': 1, 'b': []}, NULL, {'a': NULL, 'b': NULL}], [], NULL, [{'a': NULL, 'b': [x, NULL]}]]",
            "{k=[1, 2], e=[], n=NULL}|2|[]",
            "{}|3|null");
  }

  @Test
  void aNewKeyOnEachLineIsReadUpToTheLimit() {
    IntFunction<String> line = i -> "{\"k" + i + "\": " + i + "}";
    Delivery delivery = fetch(file("a.jsonl", lines(500, line)));

    assertThat(delivery.fields()).hasSize(500).extracting(Field::type).containsOnly("BIGINT");
    assertThat(session.number("select sum(k499)::int from " + delivery.relation())).isEqualTo(499);
    assertRefused(file("a.jsonl", lines(12_000, line)), "LIMIT_EXCEEDED", "line 10001");
  }

  @Test
  void theDeepestValuesKeepTheirDigits() {
    String objects = "{\"a\": ".repeat(99) + "1e-7" + "}".repeat(99);
    String arrays = "[".repeat(99) + "1.10" + "]".repeat(99);
    Extract extract = file("a.jsonl", "{\"o\": " + objects + ", \"l\": " + arrays + "}");
    Delivery delivery = fetch(extract);

    assertThat(types(delivery)).contains("DOUBLE").endsWith("l VARCHAR" + "[]".repeat(16));
    assertThat(rows(delivery).get(0)).contains("{'a': 1e-07}", "[1.10]");
    assertThat(delivery.warnings()).extracting(Warning::code).containsExactly("TYPE_GUESSED");
    assertRefused(extract.column("l", "double" + "[]".repeat(99)), "LIMIT_EXCEEDED", "20 deep");
  }

  private static String lines(int count, IntFunction<String> line) {
    return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
  }
}
