package dev.freshet.acceptance.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a view stores beside its target stays true, whatever happens to the target. */
class ViewStateTest extends Shop {
  private static final String AVERAGES = "select n, avg(price) as mean from lines group by n";

  @Test
  void aSumDoesNotDrift() {
    Pipeline.Builder total = view("select sum(price) as total from lines");
    runExactly(total);
    lines.append("(99, 1, 1e20)");
    runExactly(total);

    lines.delete("id = 99");

    assertThat(runExactly(total).refresh()).contains(Refresh.INCREMENTAL);
  }

  @Test
  void aSumRecoversFromNotANumber() {
    Pipeline.Builder total = view("select sum(price) as total from lines");
    lines.append("(99, 1, 'nan')");
    runExactly(total);

    lines.delete("id = 99");

    runExactly(total);
  }

  @Test
  void anAdditionToALargeGroupReadsNoneOfItsRows() {
    Pipeline.Builder averages = view(AVERAGES).refresh(Refresh.INCREMENTAL);
    freshet.run(averages.build());
    List<Path> earlier = lines.files();
    lines.append("(1, 1, 100)");
    List<String> expected = recomputed(AVERAGES);
    earlier.forEach(file -> assertThat(file.toFile().delete()).isTrue());

    freshet.run(averages.build());

    assertThat(target.rows()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void goesBackWithARestoredTarget() {
    Pipeline.Builder averages = view(AVERAGES);
    runExactly(averages);
    changeBoth();
    runExactly(averages);

    target.restore(0);
    lines.append("(3, 1, 50)");

    assertThat(runExactly(averages).refresh()).contains(Refresh.INCREMENTAL);
  }

  @Test
  void outlivesMaintenanceAndIsMadeAnewByARebuild() throws IOException {
    Pipeline.Builder averages = view(AVERAGES);
    runExactly(averages);
    changeBoth();
    runExactly(averages);
    freshet.maintain(averages.build());
    lines.delete("n = 1");
    runExactly(averages);

    try (Stream<Path> files = Files.walk(target.path().resolve("_freshet"))) {
      files
          .filter(Files::isRegularFile)
          .forEach(file -> assertThat(file.toFile().delete()).isTrue());
    }
    lines.delete("id = 3");
    assertThatThrownBy(() -> freshet.run(averages.build()))
        .hasMessageStartingWith(ErrorCode.STATE_LOST + ":");
    freshet.rebuild(averages.build());
    lines.delete("id = 5");

    assertThat(runExactly(averages).refresh()).contains(Refresh.INCREMENTAL);
  }

  @Test
  void runsThatRaceAddAChangeOnce() {
    Pipeline.Builder counts = view("select n, count(*) as lines from lines group by n");
    runExactly(counts);
    changeBoth();

    List<RunReport.Outcome> outcomes =
        Stream.of(1, 2, 3).parallel().map(any -> freshet.run(counts.build()).outcome()).toList();
    lines.append("(1, 1, 1)");

    assertThat(outcomes).containsOnlyOnce(RunReport.Outcome.COMMITTED);
    runExactly(counts);
  }

  @Test
  void isWrittenBesideTheTargetAndGoesWithAFailedRun() throws IOException {
    Pipeline.Builder sums =
        view("select n, sum(id) as ids, if(count(*) > 50, date 'infinity', null) as p from lines group by n")
            .target(Target.delta(target.location()).partitionBy("p"))
            .refresh(Refresh.INCREMENTAL);
    try (Freshet twoThreads = Freshet.builder().threads(2).open()) {
      twoThreads.run(sums.build());
      changeBoth();
      twoThreads.run(sums.build());
      List<Path> before = filesOfTheTarget();

      lines.append("select 99, 1, 0 from range(50)");
      assertThatThrownBy(() -> twoThreads.run(sums.build()))
          .hasMessageStartingWith(ErrorCode.UNSUPPORTED_TYPE + ":");
      assertThat(filesOfTheTarget()).containsExactlyInAnyOrderElementsOf(before);

      lines.delete("id in (99, 3)");
      assertThat(twoThreads.run(sums.build()).refresh()).contains(Refresh.INCREMENTAL);
    }
    lines.append("(7, 1, 0)");
    runExactly(sums);
  }

  private List<Path> filesOfTheTarget() throws IOException {
    try (Stream<Path> files = Files.walk(target.path())) {
      return files.filter(Files::isRegularFile).toList();
    }
  }

  @Test
  void aJoinFindsGroupsThatTheChangeTouchedAndOthers() {
    lines.append("select range, 1, 0 from range(5000)");
    Pipeline.Builder view =
        view("""
            select id, shop, total
            from orders left join (select id, sum(n) as total from lines group by id) using (id)""")
            .refresh(Refresh.INCREMENTAL);
    runExactly(view);

    lines.delete("id = 3").append("(4, 2, 0), (9000, 2, 0)");
    orders.append("(9000, 's1', null), (3, 's2', null)");
    runExactly(view);

    lines.append("(4, 2, 0)");
    orders.append("(4, 's1', null), (4000, 's2', null)");
    runExactly(view);
  }

  @Test
  void aPlanLeavesItAlone() {
    Pipeline.Builder averages = view(AVERAGES);
    runExactly(averages);
    changeBoth();

    long expected = freshet.plan(averages.build()).expected().rowsInserted();

    assertThat(runExactly(averages).rowsInserted()).isEqualTo(expected).isPositive();
  }

  @Test
  void onlyARecordThatNeedsItHasTheNewFormat() {
    Pipeline copy =
        Pipeline.builder("copy")
            .source(Source.delta(orders.location()))
            .key("id")
            .target(Target.delta(folder.resolve("copy").toString()))
            .build();

    freshet.run(copy);
    runExactly(view(AVERAGES));

    assertThat(TestTable.at(folder.resolve("copy")).properties().get("freshet.progress.copy"))
        .contains("\"format\":1");
    assertThat(target.properties().get("freshet.progress.view")).contains("\"format\":2");
  }
}
