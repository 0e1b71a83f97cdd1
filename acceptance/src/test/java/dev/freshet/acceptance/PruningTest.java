package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Extract;
import dev.freshet.Intervals;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Pruning never changes a result, and verify does without it. */
class PruningTest extends SourceAndTarget {
  @ParameterizedTest
  @ValueSource(strings = {"f > 5", "f = 'nan'::double", "s.f >= 5"})
  void aNanThatStatisticsLeaveOutIsKept(String filter) throws IOException {
    defineSource("id int, f double, s struct(f double)")
        .create(c -> c.append("(1, 1, {f: 1}), (2, 2.25, {f: 2.25}), (3, 3, {f: 3})"));
    changeUnseen(source, 2.25, Double.NaN);
    Pipeline.Builder large = copy().sql("select id from source where " + filter);

    run(large);
    assertThat(target.rows()).containsExactly("2");

    target = TestTable.at(folder.resolve("extracted"));
    run(large.target(target()).source(Source.of(Extract.files(source.files().get(0).toString()))));
    assertThat(target.rows()).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"5 hours", "7 minutes", "7 seconds"})
  void aBucketOfDatesMayStartTheDayBefore(String width) {
    String bucket = "time_bucket(interval '" + width + "', p.d)";
    defineSource("id int, d date").create();
    TestTable prices =
        TestTable.create(folder.resolve("prices"), "d date, price int").append("('2024-01-31', 7)");
    Pipeline.Builder priced =
        copy()
            .lookup("prices", Lookup.delta(prices.location()))
            .sql("select id, price from source s left join prices p on " + bucket + " = s.d");
    run(priced);

    source.append("(1, '2024-01-30')");
    run(priced);

    assertThat(target.rows()).containsExactly("1|7");
  }

  @ParameterizedTest
  @CsvSource({"year(d), null|2", "'strftime(d, ''%Y'')', infinity|2"})
  void anInfiniteDateIsFoundInItsGroup(String group, String right) {
    defineSource("d date").create(c -> c.append("('infinity')"));
    Pipeline.Builder counts =
        copy()
            .key("y")
            .sql("select " + group + " as y, count(*) as n from source group by all")
            .strategy("recompute")
            .option("group_by", Map.of("y", group));
    run(counts);

    source.append("('infinity')");
    run(counts);

    assertThat(target.rows()).containsExactly(right);
  }

  @Test
  void verifySeesARowThatARowGroupsStatisticsHide() throws IOException {
    defineSource("id int, f double").create(c -> c.append("(1, 1), (2, 2.25), (3, 3)"));
    changeUnseen(source, 2.25, -8);
    Pipeline.Builder negative = copy().sql("select id from source where f < 0");
    run(negative);

    assertThat(freshet.verify(negative.build()).missingSample()).containsExactly("id=2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"source", "prices"})
  void verifyOfAnIntervalSeesARowThatTheLogsStatisticsHide(String lying) {
    defineSource("id int, d date").create(c -> c.append("(1, '2024-01-01')"));
    // A lookup of one small file would be read whatever its statistics say.
    TestTable prices =
        TestTable.create(folder.resolve("prices"), "d date, price int")
            .append("('2019-01-01', 1)")
            .append("('2024-01-01', 7)");
    editNewest(
        lying.equals("source") ? source : prices,
        "add",
        file ->
            file.put(
                "stats",
                """
                {"numRecords":1,"minValues":{"d":"2020-01-01"},"maxValues":{"d":"2020-01-01"}}"""));
    Pipeline priced =
        copy()
            .key("id", "d")
            .lookup("prices", Lookup.delta(prices.location()))
            .sql("select id, d, price from source left join prices using (d)")
            .intervals(
                Intervals.builder("d").from("2024-01-01").chunk("1d").until("2024-01-02").build())
            .build();
    freshet.run(priced);

    assertThat(freshet.verify(priced).missingSample())
        .containsExactly("id=1, d=2024-01-01, price=7");
  }

  /**
   * Changes a value in a table's one file, and leaves the footer's bounds alone. The footer also
   * loses its count of NaNs, which most writers do not give.
   */
  private static void changeUnseen(TestTable table, double from, double to) throws IOException {
    Path file = table.files().get(0);
    Path plain = file.resolveSibling("plain.tmp");
    TestSql.execute(
        "copy (from %s) to %s (format parquet, compression uncompressed, dictionary_size_limit 0)"
            .formatted(table.relation(), Sql.text(plain.toString())));
    String written = Files.readString(plain, ISO_8859_1);
    // In Thrift: the least value, two flags, and a count of zero, whose field gets an unknown id.
    String noNans = bytes(1) + "\u0011\u0011\u0016\0";
    assertThat(written).contains(bytes(from), noNans);
    String changed =
        written.replace(bytes(from), bytes(to)).replace(noNans, noNans.replace('\u0016', 'v'));
    Files.writeString(file, changed, ISO_8859_1);
    editNewest(table, "add", add -> add.put("size", changed.length()));
  }

  private static String bytes(double value) {
    return new String(
        ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putDouble(value).array(), ISO_8859_1);
  }
}
