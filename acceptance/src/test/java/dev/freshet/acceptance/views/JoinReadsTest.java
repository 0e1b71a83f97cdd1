package dev.freshet.acceptance.views;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.fixtures.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a join's change leaves unread. */
class JoinReadsTest extends Shop {
  @Test
  void changedRowsThatFailTheirOwnConditionReadNoOtherTable() {
    Pipeline.Builder view = view("from orders join lines using (id) where shop = 's1'");
    runExactly(view);

    orders.append("(3, 's2', null)");
    assertThat(bytesOf("lines", runExactly(view))).isZero();

    orders.append("(3, 's1', null)");
    assertThat(bytesOf("lines", runExactly(view))).isPositive();
  }

  @Test
  void changedRowsThatASmallTableRulesOutReadNoOtherTable() {
    TestTable shops =
        TestTable.create(folder.resolve("shops"), "shop varchar, open boolean")
            .append("('s1', true), ('s2', false)");
    Pipeline view =
        view("select id, n from orders join lines using (id) join shops using (shop) where open")
            .input("shops", Lookup.delta(shops.location()))
            .build();
    freshet.run(view);

    orders.append("select range, 's2', null from range(4)");
    assertThat(bytesOf("lines", freshet.run(view))).isZero();

    orders.append("select range, 's' || range, null from range(4)");
    assertThat(freshet.run(view).rowsInserted()).isPositive();
    assertThat(freshet.verify(view).matches()).isTrue();
  }

  @Test
  void aConditionInEveryArmOfAnOrCountsAsOneOfTheWhole() {
    Pipeline.Builder view =
        view(
            """
            select o.id, n from orders o, lines l
            where (o.id = l.id and shop = 's1' and n = 1) or (o.id = l.id and shop = 's1' and n > 2)""");
    runExactly(view);

    orders.append("(3, 's2', null)");
    assertThat(bytesOf("lines", runExactly(view))).isZero();

    changeBoth();
    runExactly(view);
  }

  @Test
  void anOrderThatComesWithItsLinesHasTheirLookupReadOnce() {
    TestTable sizes =
        TestTable.create(folder.resolve("sizes"), "n int, size varchar")
            .append("select range, md5(range::varchar) from range(5000)");
    Pipeline view =
        view("select id, size from orders join lines using (id) join sizes using (n)")
            .input("sizes", Lookup.delta(sizes.location()))
            .refresh(Refresh.INCREMENTAL)
            .build();
    freshet.run(view);
    lines.append("(1, 2, 0)");
    long once = bytesOf("sizes", freshet.run(view));

    orders.append("(50, 's1', null)");
    lines.append("(50, 2, 0)");
    RunReport both = freshet.run(view);

    assertThat(List.of(both.rowsInserted(), both.rowsDeleted())).containsExactly(1L, 0L);
    assertThat(bytesOf("sizes", both)).isBetween(once / 2, once * 3 / 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"(1, 1, 0), (1, 2, 0)", "(1, 1, 0), (50, 1, 0), (50, 1, 0)"})
  void rowsThatCameEarlierStayAmongThoseThatComeTogether(String earlier) {
    Pipeline.Builder view =
        view("select id, shop, n from orders join lines using (id)").refresh(Refresh.INCREMENTAL);
    lines.append(earlier);
    runExactly(view);

    orders.append("(50, 's1', null), (51, 's1', null)");
    lines.append("(50, 1, 0), (51, 1, 0), (51, 1, 0)");
    runExactly(view);

    orders.delete("id >= 50");
    lines.delete("id = 51");
    runExactly(view);
  }

  @Test
  void aLargeTableIsJoinedByTwoKeysOfWhichOneIsSoughtFirst() {
    lines =
        TestTable.create(folder.resolve("many"), "id int, n int")
            .append("select range // 3, nullif(range % 3, 0) from range(1100000)");
    Pipeline.Builder view =
        view("select l.* from orders o join lines l on l.id = o.id and l.n is not distinct from day(day)")
            .refresh(Refresh.INCREMENTAL);
    runExactly(view);

    orders.append(
        "select range * 3001, 's1', date '2024-01-01' + nullif(range % 4, 3)::int from range(100)");

    assertThat(runExactly(view).rowsInserted()).isEqualTo(75);
  }

  private static long bytesOf(String input, RunReport report) {
    return report.inputs().get(input).bytesRead();
  }

  @ParameterizedTest
  @ValueSource(strings = {"minute", "hour", "day"})
  void aCutTimeFindsItsRowsBefore1970AndAtInfinity(String unit) {
    String times =
        "unnest(['1969-12-31 23:59:59.999999', '1500-02-28 13:14:15', '2024-03-31 02:30:01',"
            + " 'infinity', '-infinity', null]::timestamptz[])";
    orders = TestTable.create(folder.resolve("events"), "t timestamptz").append("('2020-01-01')");
    lines =
        TestTable.create(folder.resolve("periods"), "p timestamptz")
            .append("select date_trunc('" + unit + "', " + times + ")");
    Pipeline.Builder joined =
        view("select count(*) as n from orders join lines on p = date_trunc('" + unit + "', t)");
    runExactly(joined);
    orders.append("select " + times);
    runExactly(joined);
    assertThat(target.rows()).containsExactly("5");

    lines.delete("true");
    runExactly(joined);
  }
}
