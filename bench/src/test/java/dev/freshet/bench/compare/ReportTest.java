package dev.freshet.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  @TempDir Path folder;

  @Test
  void casesOfSeparateRunsMergeUnlessTheirSettingDiffers() throws IOException {
    new Report(folder, "here")
        .save(
            Case.TAIL,
            List.of(
                series("Freshet", 100),
                series(Cases.CHANGE_FEED, 105),
                series(Build.RELEASED, 250),
                series(Paimon.NAME, 80),
                series("Spark", 9000),
                series("delta-rs 1", 6000)));
    new Report(folder, "here")
        .save(Case.BULK, List.of(series("Freshet", 1000), series("Spark", 5000)));
    new Report(folder, "elsewhere")
        .save(Case.SCATTERED, List.of(series("Freshet", 1), series("Spark", 2)));

    String text = new Report(folder, "here").merge();

    assertThat(text)
        .containsPattern("tail, times faster than delta-rs 1 +\\| 60 .*reached")
        .containsPattern("tail, times faster than Paimon.*\\| 0.80 .*MISSED")
        .containsPattern("tail, times faster than the first release +\\| 2.5 ")
        .containsPattern("tail with a change feed.*\\| 1.05 .*aim met")
        .containsPattern("bulk, times faster than Spark +\\| 5.0 .*MISSED")
        .contains("delta-rs was left out of bulk")
        .doesNotContain("scattered");
    assertThat(folder.resolve("chart.svg")).content(UTF_8).contains("9.0 s (90× as long)", "5.0 s");
  }

  @Test
  void theClusterCaseComparesEqualNumbersOfExecutors() throws IOException {
    Report report = new Report(folder, "here");
    report.save(
        Case.CLUSTER,
        OnCluster.EXECUTORS.stream()
            .flatMap(
                executors ->
                    Stream.of(
                        series(OnCluster.name("Freshet", "bulk", executors), 100 * executors),
                        series(OnCluster.name("Spark", "bulk", executors), 300)))
            .toList());

    assertThat(report.merge())
        .containsPattern("1 executor, times .*3.0 .*aim met")
        .containsPattern("2 executors, times .*1.50 .*MISSED");
  }

  @Test
  void enginesThatLeaveDifferentRowsFailTheCase() {
    Series wrong = new Series("Spark", List.of(), List.of("other rows"));

    assertThatThrownBy(() -> Series.agreeing(List.of(series("Freshet", 1), wrong)))
        .hasMessageContaining("other rows");
  }

  private static Series series(String name, int millis) {
    return new Series(name, List.of(new Sample(millis, millis, 1, 1, 1, 1, 1)), List.of("rows"));
  }
}
