package dev.freshet.acceptance;

import static dev.freshet.acceptance.Vendor.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.BackfillOptions;
import dev.freshet.Extract;
import dev.freshet.Interval;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Timeline;
import dev.freshet.Warning;
import dev.freshet.acceptance.Vendor.Reading;
import dev.freshet.fixtures.TestTable;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackfillTest extends IntervalFixture {

  @Test
  void theWalkEndsThroughThinWeeksGapsAndAStrayRow() {
    vendor
        .with("n", "2023-04-01", "2023-06-01", 1)
        .with("n", "2023-06-01", "2023-09-10", 50)
        .with("n", "2023-09-12", "2024-03-01", 50)
        .with("n", "2024-05-10", "2024-12-29", 50);
    TestTable table =
        TestTable.create(target, "org varchar, flowtime timestamptz, kwh bigint")
            .append("('n', '2019-05-05 00:00Z', 7)");
    Pipeline pipeline = define(from("2023-01-01", "30d").until("2024-12-29")).build();

    for (long left = 24; left >= 0; left--) {
      assertThat(freshet.backfill(pipeline, BackfillOptions.defaults().maxChunks(1)).chunksLeft())
          .hasValue(left);
    }
    long version = table.version();

    assertThat(freshet.backfill(pipeline).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
    assertThat(table.version()).isEqualTo(version);
    assertThat(days(vendor.asked))
        .hasSize(25)
        .startsWith("2024-11-29..2024-12-29", "2024-10-30..2024-11-29")
        .endsWith("2023-01-01..2023-01-09");
    vendor.readings.add(new Reading("n", day("2019-05-05"), 7));
    assertComplete();
    List<Timeline.Stretch> stretches = freshet.timeline(pipeline).lanes().get(0).stretches();
    assertThat(stretches)
        .hasSize(25)
        .last()
        .isEqualTo(new Timeline.Stretch(vendor.asked.get(0), Timeline.State.LOADED, 1500));
    assertThat(
            days(
                stretches.stream()
                    .filter(stretch -> stretch.state() == Timeline.State.EMPTY)
                    .map(Timeline.Stretch::interval)
                    .toList()))
        .containsExactly(
            "2023-01-01..2023-01-09",
            "2023-01-09..2023-02-08",
            "2023-02-08..2023-03-10",
            "2024-03-04..2024-04-03",
            "2024-04-03..2024-05-03");
  }

  @Test
  void aChunkThatFailsIsRetriedAndNamedWhileTheOthersGoOn() {
    vendor.with("n", "2024-01-01", "2024-01-31", 2).with("s", "2024-01-01", "2024-01-31", 2);
    Interval broken = new Interval(day("2024-01-21"), day("2024-01-31"), Map.of("org", "n"));
    vendor.dies = broken::equals;
    Pipeline pipeline = define(january().scope("org", List.of("n", "s"))).build();

    assertThatThrownBy(() -> freshet.backfill(pipeline))
        .hasMessageContainingAll("EXTRACT_FAILED", "2024-01-21", "org=n", "the vendor hung up");
    assertThat(vendor.asked).filteredOn(broken::equals).hasSize(3);
    assertThat(HEARD)
        .filteredOn(
            report -> report.outcome() == RunReport.Outcome.FAILED && report.chunks().isEmpty())
        .singleElement()
        .satisfies(report -> assertThat(report.interval()).hasValue(broken));
    assertThat(Vendor.stored(target))
        .hasSize(100)
        .doesNotContainAnyElementsOf(Vendor.text(vendor.within(broken)));
    NOW.set(day("2025-01-11"));
    assertThat(freshet.timeline(pipeline).missing()).containsExactly(broken);
    assertThat(freshet.timeline(pipeline).lag()).isEqualTo(Duration.ofDays(1));

    AtomicInteger tries = new AtomicInteger();
    vendor.dies = interval -> tries.incrementAndGet() < 3;
    assertThat(freshet.backfill(pipeline).chunks()).hasSize(1);
    assertThat(freshet.timeline(pipeline).lag()).isZero();
    assertComplete();
  }

  @Test
  void aChunkThatAlwaysFailsDoesNotUseUpTheAllowance() {
    vendor.with("n", "2024-01-01", "2024-01-31", 1).dies =
        interval -> interval.until().equals(day("2024-01-31"));
    Pipeline pipeline = define(january().retries(0)).build();

    assertThatThrownBy(() -> freshet.backfill(pipeline, BackfillOptions.defaults().maxChunks(1)))
        .hasMessageContaining("EXTRACT_FAILED");
    assertThat(days(freshet.timeline(pipeline).missing()))
        .containsExactly("2024-01-01..2024-01-11", "2024-01-21..2024-01-31");
  }

  @Test
  void aRunLoadsTheWeekThatTheSchedulerMissedAndRechecks() {
    vendor.with("n", "2025-01-08", "2025-01-17", 4);
    Pipeline pipeline = define(from("2024-01-01", "2d").recheck("1d")).build();
    Reading late = vendor.readings.remove(5);
    freshet.run(pipeline);
    vendor.readings.add(late);
    NOW.set(day("2025-01-17"));

    assertThat(days(freshet.timeline(pipeline).nextRun()))
        .hasSize(4)
        .startsWith("2025-01-09..2025-01-11");
    assertThat(freshet.run(pipeline).rowsInserted()).isEqualTo(7 * 4 + 1);
    assertThat(days(vendor.asked)).hasSize(5).startsWith("2025-01-08..2025-01-10");
    assertComplete();
  }

  @Test
  void changedSettingsFetchOnlyTheNewStretches() {
    vendor.with("n", "2023-12-25", "2024-01-31", 1).with("s", "2023-12-25", "2024-01-31", 1);
    freshet.backfill(define(january().scope("org", List.of("n"))).build());
    vendor.asked.clear();
    freshet.backfill(
        define(january().from("2023-12-25").chunk("1mo").scope("org", List.of("n", "s"))).build());

    assertThat(days(vendor.asked))
        .containsExactly(
            "2024-01-01..2024-01-31s", "2023-12-25..2024-01-01n", "2023-12-25..2024-01-01s");
    assertComplete();
  }

  @Test
  void aBackfillAndARunShareATarget() {
    vendor.with("n", "2024-12-31", "2025-01-20", 2);
    Pipeline history = define(from("2024-12-31", "1d").until("2025-01-10").retries(5)).build();
    Pipeline edge = define(from("2024-12-31", "1d").retries(5)).build();
    freshet.run(edge);
    NOW.set(day("2025-01-20"));
    CompletableFuture<RunReport> backfill =
        CompletableFuture.supplyAsync(() -> freshet.backfill(history));
    freshet.run(edge);
    backfill.join();

    assertThat(freshet.timeline(edge).missing()).isEmpty();
    assertComplete();
  }

  @Test
  void emptyChunksFinishBeforeAnyColumnIsKnown() {
    Extract command =
        Extract.command(
            "sh",
            "-c",
            """
        case $FRESHET_FROM in 2024-01-01*) printf 'org,flowtime,kwh\\nn,2024-01-02T00:00Z,1\\nn,2024-01-11T00:00Z,1\\nn,,1\\n' > "$FRESHET_OUT/a.csv";; esac""");
    Pipeline pipeline = define(january()).source(Source.of(command)).build();

    assertThat(freshet.backfill(pipeline, BackfillOptions.defaults().maxChunks(2)).chunksLeft())
        .hasValue(1);
    assertThat(freshet.timeline(pipeline).lanes().get(0).stretches())
        .extracting(Timeline.Stretch::state)
        .containsExactly(Timeline.State.MISSING, Timeline.State.EMPTY, Timeline.State.EMPTY);
    assertThat(freshet.backfill(pipeline).warnings())
        .extracting(Warning::code)
        .contains("ROWS_OUTSIDE_INTERVAL", "ROWS_WITHOUT_TIME");
    vendor.with("n", "2024-01-02", "2024-01-03", 1);
    assertComplete();
    assertThat(TestTable.at(target).columns()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({"date, 1", "timestamp, 24", "timestamptz, 24"})
  void cutsADeltaSourceInTheZoneAcrossAClockChange(String type, int perDay) {
    TestTable source = TestTable.create(dir.resolve("source"), "flowtime " + type);
    for (String first : List.of("2024-10-24", "2024-10-27")) {
      source.append(
          "select range::%s from range(timestamp '%s', timestamp '%s' + interval 3 days, interval %s hours)"
              .formatted(type, first, first, 24 / perDay));
    }
    Pipeline pipeline =
        define(from("2024-10-26", "1d").until("2024-10-29").zone(ZoneId.of("Europe/Berlin")))
            .source(Source.delta(source.append("(null)").location()))
            .build();
    RunReport report = freshet.backfill(pipeline);

    long longDay = type.equals("timestamptz") ? 25 : perDay;
    assertThat(report.chunks())
        .extracting(RunReport::rowsInserted)
        .containsExactly((long) perDay, longDay, (long) perDay);
    assertThat(report.warnings()).extracting(Warning::code).contains("ROWS_WITHOUT_TIME");
    assertThat(freshet.verify(pipeline).matches()).isTrue();
  }

  @Test
  void aPipelineThatCannotWorkStopsAtOnce() {
    vendor.with("n", "2024-01-01", "2024-01-31", 1);
    Map<String, Pipeline.Builder> refused =
        Map.of(
            "Did you mean 'flowtime'",
                define(Intervals.builder("flow_time").from("2024-01-01").chunk("1d")),
            "has the type BIGINT", define(Intervals.builder("kwh").from("2024-01-01").chunk("1d")),
            "SQL_NOT_ROW_WISE",
                define(january()).sql("select flowtime, sum(kwh) as kwh from source group by all"),
            "changes its interval column",
                define(january()).sql("select flowtime + interval 1 day as flowtime from source"),
            "scd2", define(january()).strategy("scd2").key("flowtime"),
            "scope columns",
                define(january().scope("org", List.of("n"))).strategy("merge").key("flowtime"),
            "'flowtime'", define(january()).strategy("merge").key("org"));

    refused.forEach(
        (message, builder) -> {
          vendor.asked.clear();
          assertThatThrownBy(() -> freshet.backfill(builder.build()))
              .as(message)
              .hasMessageContaining(message);
          assertThat(vendor.asked).hasSizeLessThanOrEqualTo(1);
        });
    assertThat(TestTable.at(target).version()).isEqualTo(-1);
  }

  @Test
  void aPlanWritesNothing() {
    vendor.with("n", "2024-01-01", "2024-01-31", 1);
    RunReport expected = freshet.plan(define(january()).build()).expected();

    assertThat(expected.rowsInserted()).isEqualTo(10);
    assertThat(TestTable.at(target).version()).isEqualTo(-1);
  }
}
