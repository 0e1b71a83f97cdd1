package dev.freshet.acceptance.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Target;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** When a run recomputes, and what it then says. */
class RefreshTest extends Shop {
  private static final String TOTALS =
      "select shop, sum(price) as total from orders join lines using (id) group by shop";
  private static final String TOP = "select id, price from lines order by price desc, id limit 3";

  @Test
  void theSettingMayChangeBetweenRuns() {
    assertThat(runExactly(view(TOTALS)).refreshReason()).contains("it is the first load");
    changeBoth();

    RunReport full = runExactly(view(TOTALS).refresh(Refresh.FULL));
    lines.delete("id = 5");
    RunReport incremental = runExactly(view(TOTALS).refresh(Refresh.INCREMENTAL));

    assertThat(full.refreshReason()).contains("it has 'refresh: full'");
    assertThat(full.warnings()).isEmpty();
    assertThat(incremental.refresh()).contains(Refresh.INCREMENTAL);
    assertThat(incremental.refreshReason()).isEmpty();
  }

  @Test
  void aFullRunWritesOnlyTheDifferences() {
    Pipeline.Builder copy = view("from lines").refresh(Refresh.FULL);
    runExactly(copy);
    lines.append("(1, 1, 1)");

    RunReport report = runExactly(copy);

    assertThat(List.of(report.rowsInserted(), report.rowsDeleted())).containsExactly(1L, 0L);
  }

  @Test
  void incrementalRefusesThePartThatNeedsAllRows() {
    assertThatThrownBy(() -> freshet.run(view(TOP).refresh(Refresh.INCREMENTAL).build()))
        .hasMessageStartingWith(ErrorCode.NOT_INCREMENTAL + ":")
        .hasMessageContainingAll("LIMIT", "'lines'");
    assertThat(target.version()).isEqualTo(-1);
  }

  @Test
  void theBestGroupsAreFoundWhetherOrNotOneOfThemGoes() {
    Pipeline.Builder best =
        view("select id, sum(price) as s from lines group by id order by s desc, id limit 3");
    runExactly(best);
    lines.append("(50, 1, 100), (51, 1, 0)");
    runExactly(best);
    lines.delete("id in (0, 50)");

    assertThat(runExactly(best).refresh()).contains(Refresh.INCREMENTAL);
  }

  @Test
  void autoRecomputesThatPartAndSaysSo() {
    runExactly(view(TOP));
    changeBoth();

    assertThat(runExactly(view(TOP)).refreshReason()).get().asString().contains("LIMIT");
  }

  @Test
  void autoRecomputesWhenMostRowsChangeAndGuardsNothing() {
    String rows = "select range, hash(range) % 1000, hash(range) / 7 from range(100, 60000)";
    Pipeline.Builder sums = view("select n, count(price) as prices from lines group by n");
    lines.append(rows);
    runExactly(sums);
    lines.append("(1, 1, 1)");
    assertThat(runExactly(sums).refresh()).contains(Refresh.INCREMENTAL);

    lines.delete("id >= 100");
    RunReport report = runExactly(sums);

    assertThat(report.refreshReason()).get().asString().contains("bytes");
    assertThat(report.warnings()).isEmpty();
  }

  @Test
  void autoRecomputesASmallResultSoonerThanALargeOne() {
    String rows = "select range, range %% 10, hash(range) / 7 from range(%d, %d)";
    Pipeline.Builder sums = view("select n, max(price) as highest from lines group by n");
    Pipeline copy = view("from lines").target(Target.delta(lines.path() + "-copy")).build();
    lines.append(rows.formatted(100, 200_000));
    runExactly(sums);
    freshet.run(copy);

    lines.append(rows.formatted(200_000, 250_000));

    assertThat(runExactly(sums).refresh()).contains(Refresh.FULL);
    assertThat(freshet.run(copy).refresh()).contains(Refresh.INCREMENTAL);
  }

  @Test
  void autoFollowsAFewRowsOfOneInputThroughAWholeScanOfAnother() {
    TestTable sizes =
        TestTable.create(folder.resolve("sizes"), "n int, size varchar")
            .append("select range, md5(range::varchar) from range(5000)");
    lines.append("select range, hash(range) % 100, hash(range) / 7 from range(100, 400000)");
    Pipeline highest =
        view("select size, max(price) as p from lines join sizes using (n) group by size")
            .input("sizes", Lookup.delta(sizes.location()))
            .build();
    freshet.run(highest);

    sizes.append("select range, 'other' from range(0, 100, 9)");
    assertThat(freshet.run(highest).refresh()).contains(Refresh.INCREMENTAL);

    sizes.append("select range, 'third' from range(0, 100, 9)");
    lines.append("(1, 1, 1)");
    assertThat(freshet.run(highest).refresh()).contains(Refresh.FULL);
  }

  @Test
  void aRecomputeReadsNoLargeChangeFile() throws IOException {
    TestTable feed =
        TestTable.define(folder.resolve("feed"), "id int, v double")
            .changeFeed(true)
            .create(commit -> commit.append("select range, hash(range) / 7 from range(40000)"));
    Pipeline top =
        view("select count(*) as n, max(v) < 0 as turned from feed")
            .input("feed", Lookup.delta(feed.location()))
            .build();
    freshet.run(top);
    feed.update("v = -1 - v", "true");
    try (Stream<Path> files = Files.list(feed.path().resolve("_change_data"))) {
      for (Path file : files.toList()) {
        Files.write(file, new byte[(int) Files.size(file)]);
      }
    }

    assertThat(freshet.run(top).refresh()).contains(Refresh.FULL);
    assertThat(target.rows()).containsExactly("40000|true");
  }

  @Test
  void autoKeepsRowsThatDepartFromTheSqlOnPurpose() {
    Pipeline.Builder first =
        view("select id, 'old' as sql from orders order by id limit 3").key("id");
    freshet.run(first.build());
    Pipeline edited = first.sql("select id, 'new' as sql from orders order by id limit 3").build();
    freshet.run(edited, RunOptions.defaults().acceptChange());

    orders.delete("id = 0");
    freshet.run(edited);

    assertThat(target.rows()).containsExactly("1|old", "2|old", "3|new");
  }

  @Test
  void theReportGivesTheCostOfEachInput() {
    runExactly(view(TOTALS));
    orders.update("shop = 's9'", "id = 1");

    Map<String, RunReport.InputFigures> inputs = runExactly(view(TOTALS)).inputs();

    assertThat(inputs.get("orders").version()).hasValue(1);
    assertThat(inputs.get("orders").rowsChanged()).hasValue(2);
    assertThat(inputs.get("lines").version()).hasValue(0);
    assertThat(inputs.get("lines").rowsChanged()).hasValue(0);
    assertThat(inputs.get("lines").bytesRead()).isPositive();
  }
}
