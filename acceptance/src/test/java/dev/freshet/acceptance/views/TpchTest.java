package dev.freshet.acceptance.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.freshet.Freshet;
import dev.freshet.Refresh;
import dev.freshet.bench.workload.TpchLake;
import dev.freshet.bench.workload.TpchQueries;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Keeps TPC-H's queries exact while orders and lines come and go. {@code freshet.tpch.queries}
 * selects some, such as {@code 1-6,18}.
 */
class TpchTest {
  @TempDir Path temp;
  private final PlainSql plain = new PlainSql(2);

  @Test
  void allQueriesStayExact() {
    Path folder = temp.resolve("lake");
    List<View> views = new ArrayList<>();
    TpchLake lake = TpchLake.link(TpchQueries.ANSWERED_SCALE, temp.resolve("cache"), folder);
    try (plain;
        Freshet freshet = Freshet.open()) {
      plain.execute(lake.views());
      for (int number :
          IntStream.rangeClosed(1, TpchQueries.COUNT)
              .filter(Selection.of("freshet.tpch.queries"))
              .toArray()) {
        String sql = TpchQueries.sql(number);
        assertPublished(number, plain.cells(sql));
        views.add(new View("q" + number, sql, folder, TpchLake.TABLES, Refresh.INCREMENTAL));
      }
      runAndJudge("the first load", views, freshet, lake);

      lake.moveOrders(300);
      runAndJudge("300 orders in and out", views, freshet, lake);

      lake.moveOrders(lake.orders() / 3);
      lake.reviseCustomersAndParts();
      runAndJudge("a change of four tables", views, freshet, lake);
    }
  }

  private void runAndJudge(String step, List<View> views, Freshet freshet, TpchLake lake) {
    plain.execute(lake.views());
    SoftAssertions all = new SoftAssertions();
    for (View view : views) {
      all.assertThatCode(
              () -> {
                view.run(freshet);
                Answer expected = plain.answer(view.sql());
                assertThat(expected.difference(plain.rowsOf(view.target()))).isEmpty();
              })
          .as("%s after %s", view.name(), step)
          .doesNotThrowAnyException();
    }
    all.assertAll();
  }

  /** Holds the tables and the judge to the published answers, to the cent. */
  private static void assertPublished(int number, List<List<String>> found) {
    List<List<String>> published = TpchQueries.answer(number);
    assertThat(found).as("q%d", number).hasSameSizeAs(published);
    for (int row = 0; row < found.size(); row++) {
      for (int column = 0; column < published.get(row).size(); column++) {
        String expected = published.get(row).get(column).strip();
        String cell = found.get(row).get(column).strip();
        if (expected.matches("-?\\d+(\\.\\d+)?")) {
          assertThat(new BigDecimal(cell))
              .as("q%d", number)
              .isCloseTo(new BigDecimal(expected), within(new BigDecimal("0.005")));
        } else {
          assertThat(cell).as("q%d", number).isEqualTo(expected);
        }
      }
    }
  }
}
