package dev.freshet.acceptance;

import static dev.freshet.acceptance.Vendor.day;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.BackfillOptions;
import dev.freshet.IntervalSelection;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Verification;
import dev.freshet.acceptance.Vendor.Reading;
import dev.freshet.fixtures.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Verifying, reloading and taking over intervals. */
class IntervalRepairTest extends IntervalFixture {
  @ParameterizedTest
  @ValueSource(strings = {"replace", "merge"})
  void verifyNamesWhatDiffersAndRebuildWritesOnlyThat(String strategy) {
    vendor.with("n", "2024-01-01", "2024-01-31", 2).with("s", "2024-01-01", "2024-01-31", 2);
    Pipeline.Builder builder = define(january().scope("org", List.of("n", "s"))).strategy(strategy);
    Pipeline pipeline =
        (strategy.equals("merge") ? builder.key("org", "flowtime") : builder).build();
    freshet.backfill(pipeline);
    vendor.readings.remove(new Reading("s", day("2024-01-11"), 1));
    vendor.readings.add(new Reading("s", day("2024-01-20").plusSeconds(1), 5));

    Verification found = freshet.verify(pipeline);
    assertThat(days(found.differingIntervals())).containsExactly("2024-01-11..2024-01-21s");
    assertThat(List.of(found.expectedRows(), found.missingRows(), found.extraRows()))
        .containsExactly(120L, 1L, 1L);
    vendor.asked.clear();
    RunReport report =
        freshet.rebuild(
            pipeline,
            IntervalSelection.of(found.differingIntervals().get(0)),
            RunOptions.defaults());

    assertThat(vendor.asked).isEqualTo(found.differingIntervals());
    assertThat(List.of(report.rowsInserted(), report.rowsUpdated(), report.rowsDeleted()))
        .containsExactly(1L, 0L, 1L);
    assertThat(freshet.verify(pipeline).matches()).isTrue();
    assertComplete();
  }

  @Test
  void insertOnlyAddsNothingTwice() {
    vendor.with("n", "2024-01-01", "2024-01-31", 2);
    Pipeline pipeline = define(january().recheck("15d")).strategy("insert-only").build();
    freshet.backfill(pipeline);
    vendor.readings.add(new Reading("n", day("2024-01-20").plusSeconds(1), 5));

    assertThat(freshet.run(pipeline).rowsInserted()).isEqualTo(1);
    assertComplete();
  }

  @Test
  void anIntervalThatComesBackEmptyIsNotWiped() {
    vendor.with("n", "2024-01-01", "2024-01-31", 1);
    Pipeline pipeline = define(january().recheck("3d")).build();
    freshet.backfill(pipeline);
    vendor.readings.clear();

    assertThatThrownBy(() -> freshet.run(pipeline)).hasMessageContaining("SOURCE_SHRANK");
    assertThat(Vendor.stored(target)).hasSize(30);
    assertThat(freshet.run(pipeline, RunOptions.defaults().acceptChange()).rowsDeleted())
        .isEqualTo(3);
  }

  @Test
  void takesOverATableAndAssumesARangeLoaded() {
    vendor.with("n", "2024-01-01", "2024-01-31", 1);
    TestTable.create(target, "org varchar, flowtime timestamptz, kwh bigint")
        .append(
            "select 'n', timestamptz '2024-01-11 00:00Z' + to_days(range::int), 1 from range(20)")
        .append("('n', '2024-01-02 12:00Z', 9)");
    Pipeline pipeline = define(january()).build();

    assertThat(
            freshet
                .assumeLoaded(pipeline, IntervalSelection.all().from(day("2024-01-11")))
                .chunksLeft())
        .hasValue(1);
    freshet.backfill(pipeline);

    assertThat(days(vendor.asked)).containsExactly("2024-01-01..2024-01-11");
    assertComplete();
  }

  @Test
  void changedSqlNeedsARebuildOfAllThatIsFinished() {
    vendor.with("n", "2024-01-01", "2024-01-31", 1);
    freshet.backfill(define(january()).build(), BackfillOptions.defaults().maxChunks(2));
    Pipeline doubled =
        define(january()).sql("select org, flowtime, kwh * 2 as kwh from source").build();

    assertThatThrownBy(() -> freshet.backfill(doubled)).hasMessageContaining("PIPELINE_CHANGED");
    freshet.rebuild(doubled);
    freshet.backfill(doubled);

    assertThat(TestTable.at(target).query("select count(*), sum(kwh) from t"))
        .containsExactly("30|60");
  }

  @Test
  void aRebuildOfAPartUndoesEditsThereAndHidesNoOthers() {
    vendor.with("n", "2024-01-01", "2024-01-31", 1);
    Pipeline pipeline = define(january()).build();
    freshet.backfill(pipeline);
    TestTable.at(target).update("kwh = 9", "day(flowtime) in (5, 15)");

    assertThatThrownBy(() -> freshet.run(pipeline)).hasMessageContaining("TARGET_CHANGED");
    assertThatThrownBy(
            () ->
                freshet.rebuild(
                    pipeline,
                    IntervalSelection.all().until(day("2024-01-11")),
                    RunOptions.defaults()))
        .hasMessageContaining("TARGET_CHANGED");
    assertThat(
            freshet
                .rebuild(
                    pipeline,
                    IntervalSelection.all().until(day("2024-01-21")),
                    RunOptions.defaults())
                .rowsDeleted())
        .isEqualTo(2);
    assertThat(freshet.run(pipeline).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
    assertComplete();
  }

  @Test
  void anOlderChunkDoesNotReplaceANewerEvent() {
    vendor.with("n", "2024-01-01", "2024-01-31", 1).with("s", "2024-01-01", "2024-01-15", 1);
    Pipeline pipeline =
        define(january()).strategy("merge").key("org").option("sequence_by", "flowtime").build();
    freshet.backfill(pipeline);
    List<String> newest =
        Vendor.text(
            List.of(
                new Reading("n", day("2024-01-30"), 1), new Reading("s", day("2024-01-14"), 1)));

    assertThat(Vendor.stored(target)).isEqualTo(newest);
    assertThat(freshet.verify(pipeline).differingIntervals()).isEmpty();
  }

  @Test
  void aSelectionMustLieWithinThePipeline() {
    Pipeline pipeline = define(january().scope("org", List.of("north"))).build();

    assertThatThrownBy(() -> freshet.assumeLoaded(pipeline, IntervalSelection.all().scope("nort")))
        .hasMessageContaining("Did you mean 'org=north'");
    assertThatThrownBy(
            () -> freshet.assumeLoaded(pipeline, IntervalSelection.all().from(day("2024-02-01"))))
        .hasMessageContaining("outside the pipeline's intervals");
  }

  @Test
  void aPartialSourceDeletesNothingOnAReload() {
    vendor.with("n", "2024-01-01", "2024-01-31", 1);
    Pipeline pipeline =
        define(january().recheck("3d"))
            .source(vendor.source().partial(true))
            .strategy("merge")
            .key("flowtime")
            .build();
    freshet.run(pipeline);
    vendor.readings.remove(new Reading("n", day("2024-01-30"), 1));

    assertThat(freshet.run(pipeline).rowsDeleted()).isZero();
    assertThat(Vendor.stored(target)).hasSize(10);
  }
}
