package dev.freshet.acceptance.views;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.fixtures.TestTable;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** The run's time is an input like the tables. */
class ClockTest extends Shop {
  private static final String RECENT =
      "select id from orders where day > current_date - 3 and day <= current_date";

  @Test
  void nothingIsToDoWhileTheValueStays() {
    runAt(view(RECENT), "2024-01-05T01:00:00Z");

    assertThat(runAt(view(RECENT), "2024-01-05T23:00:00Z").outcome())
        .isEqualTo(RunReport.Outcome.UP_TO_DATE);
    assertThat(target.rows()).containsExactly("2", "3", "4");
  }

  @Test
  void aWindowThatMovesReadsOnlyItsEdges() {
    orders.append("select range, 's', date '2023-01-01' from range(100, 1100)");
    Pipeline.Builder recent = view(RECENT).refresh(Refresh.INCREMENTAL);
    runAt(recent, "2024-01-05T01:00:00Z");

    RunReport report = runAt(recent, "2024-01-06T01:00:00Z");

    assertThat(target.rows()).containsExactly("3", "4", "5");
    assertThat(report.rowsRead()).isBetween(2L, 4L);
  }

  @Test
  void movesWithTheRowsUnderAnAggregate() {
    Pipeline.Builder counts =
        view("select shop, count(*) as n from orders where day >= current_date - 2 group by shop");
    runAt(counts, "2024-01-08T00:00:00Z");
    changeBoth();

    runAt(counts, "2024-01-12T00:00:00Z");

    assertThat(target.rows())
        .containsExactlyInAnyOrderElementsOf(
            recomputed(counts.build().sql().replace("current_date", "date '2024-01-12'")));
  }

  @Test
  void verifyUsesTheRecordedTime() {
    runAt(view(RECENT), "2024-01-05T01:00:00Z");

    assertThat(freshet.verify(view(RECENT).build()).matches()).isTrue();
    assertThat(freshet.verify(view(RECENT).build()).expectedRows()).isEqualTo(3);
  }

  @Test
  void aClockThatFeedsOnlyIgnoredColumnsStartsNoRun() {
    Pipeline.Builder stamped = view("select id, now() as seen from orders").ignoreColumns("seen");
    runAt(stamped, "2024-01-05T00:00:00Z");
    assertThat(runAt(stamped, "2024-01-06T00:00:00Z").outcome())
        .isEqualTo(RunReport.Outcome.UP_TO_DATE);

    orders.append("(99, 's', null)").delete("id < 11");
    runAt(stamped, "2024-01-07T00:00:00Z");

    assertThat(target.rows())
        .containsExactly("11|2024-01-05 00:00:00+00", "99|2024-01-07 00:00:00+00");
  }

  @Test
  void aRowThatNothingJoinsLeavesTheWindow() {
    TestTable holidays = TestTable.create(folder.resolve("holidays"), "day date");
    Pipeline.Builder recent =
        view("select o.id from (select distinct day from holidays) h right join orders o using (day)"
                + " where day > current_date - 1 and o.id = 4")
            .input("holidays", Lookup.delta(holidays.location()))
            .refresh(Refresh.INCREMENTAL);
    runAt(recent, "2024-01-05T01:00:00Z");
    assertThat(target.rows()).containsExactly("4");

    runAt(recent, "2024-01-06T01:00:00Z");

    assertThat(target.rows()).isEmpty();
  }

  private RunReport runAt(Pipeline.Builder pipeline, String time) {
    return freshet.run(pipeline.build(), RunOptions.defaults().asOf(Instant.parse(time)));
  }
}
