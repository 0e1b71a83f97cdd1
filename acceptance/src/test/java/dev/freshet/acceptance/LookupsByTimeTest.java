package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.StorageHook;
import dev.freshet.fixtures.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The span of a change's or a load's times bounds a lookup, and loses none of its rows. */
class LookupsByTimeTest extends SourceAndTarget {
  private static final String HOURLY = "left join rates r on r.hour = date_trunc('hour', s.seen)";
  private static final String MANY =
      "select range, timestamptz '2024-01-31 10:30:00' + to_seconds(range), null from range(110000)";

  private TestTable rates;

  @ParameterizedTest
  @ValueSource(
      strings = {
        HOURLY,
        "left join rates r on r.hour = date_trunc('month', s.seen)",
        "left join rates r on r.day = s.seen::date",
        "left join rates r on r.day = date_trunc('week', s.seen)",
        "left join rates r on r.hour is not distinct from s.seen",
        "left join rates r on r.hour between date_trunc('day', s.seen) and s.seen",
        "left join rates r on r.hour > s.seen and r.hour <= s.due",
        "asof left join rates r on r.hour <= s.seen"
      })
  void everyRowFindsItsRates(String join) {
    Pipeline.Builder pipeline = start(join);
    source.append("(1, null, null)");
    run(pipeline);
    for (String times :
        List.of(
            "['2024-01-31 23:59:59.999999', '2024-01-31 23:00:00']",
            "['2024-02-01 00:00:00', '2024-02-04 23:00:00']",
            "['2024-02-29 23:59:59.999999', '2024-02-29 23:59:00']",
            "['2024-02-10 10:10:00', null]",
            "['1969-12-31 23:30:00', '1970-01-01 00:30:00']",
            "['2024-01-01 00:00:00', '2024-02-20 10:00:00']")) {
      String seen = "(" + times + "::timestamptz[])[id + 1]";
      source.update("seen = %s, due = %<s + interval 2 hours".formatted(seen), "true");
      run(pipeline);
      // Only now do the rows of both signs lie within these times.
      source.update("due = due + interval 1 hour", "true");
      run(pipeline);

      assertThat(freshet.verify(pipeline.build()).matches()).as("at %s", times).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        HOURLY,
        "left join rates r on r.hour = date_trunc('month', s.seen)",
        "left join rates r on r.hour is not distinct from s.seen",
        "asof left join rates r on r.hour <= s.seen"
      })
  void aLargeLoadFindsItsRates(String join) {
    start(join, MANY);
    assertSameAsPlainSql(join);
  }

  @Test
  void aLargeLoadFindsTheRateOfANull() {
    String join = "left join rates r on r.hour is not distinct from s.seen";
    start(join, MANY + " union all select -1, null, null");
    assertSameAsPlainSql(join);
  }

  private void assertSameAsPlainSql(String join) {
    String sums = "select count(*), count(rate), sum(hash(id, hour, rate)) from ";
    assertThat(source.query(sums + target.relation()))
        .isEqualTo(
            source.query(
                "with rates as (from %s) %s (from %s) s %s"
                    .formatted(rates.relation(), sums, source.relation(), join)));
  }

  @Test
  void onlyAChangeThatSpansFilesTakesAStatementForItsBounds() {
    Pipeline.Builder pipeline = start(HOURLY);
    source.append("(1, '2024-01-10 10:30:00', null), (2, '2024-02-10 10:30:00', null)");
    run(pipeline);
    statementsOfAnUpdate(pipeline, "id < 2");

    assertThat(statementsOfAnUpdate(pipeline, "id < 2"))
        .isEqualTo(statementsOfAnUpdate(pipeline, "id < 3") - 1);
  }

  @Test
  void thousandsOfRowsTakeStatementsForTheirBoundsOnlyIfTheirTimesLeaveAGap() {
    String times = "timestamptz '2024-01-02' + to_minutes(25 * range)";
    Pipeline.Builder pipeline = start(HOURLY, "select range, " + times + ", null from range(3000)");
    statementsOfAnUpdate(pipeline, "true");
    statementsOfAnUpdate(pipeline, "true");

    long allOver = statementsOfAnUpdate(pipeline, "id % 3 > 0");
    assertSameAsPlainSql(HOURLY);
    long atBothEnds = statementsOfAnUpdate(pipeline, "id not between 1000 and 1999");
    assertSameAsPlainSql(HOURLY);

    assertThat(allOver).isLessThan(atBothEnds);
  }

  private long statementsOfAnUpdate(Pipeline.Builder pipeline, String where) {
    source.update("seen = seen + interval 1 hour", where);
    long before = StorageHook.statements(freshet);
    run(pipeline);
    return StorageHook.statements(freshet) - before;
  }

  private Pipeline.Builder start(String join) {
    return start(join, "(0, '2024-01-15 12:00:00', null)");
  }

  private Pipeline.Builder start(String join, String rows) {
    defineSource("id int, seen timestamptz, due timestamptz")
        .changeFeed(true)
        .create(commit -> commit.append(rows));
    String hours =
        "select range, range::date, hash(range) %% 1000 from range(timestamptz '%s', timestamptz '%s', interval 1 hour)";
    rates =
        TestTable.define(folder.resolve("rates"), "hour timestamptz, day date, rate int")
            .create(
                commit ->
                    commit
                        .append(hours.formatted("1969-12-01", "1970-01-02"))
                        .append(hours.formatted("2024-01-01", "2024-02-01"))
                        .append(hours.formatted("2024-02-01", "2024-03-01"))
                        .append("(null, null, 7)"));
    Pipeline.Builder pipeline =
        copy()
            .lookup("rates", Lookup.delta(rates.location()))
            .sql("select id, seen, due, hour, rate from source s " + join)
            .key("id", "hour")
            .refresh(Refresh.INCREMENTAL);
    run(pipeline);
    return pipeline;
  }
}
