package dev.freshet.acceptance.views;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.Target;
import dev.freshet.fixtures.TestTable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of SQL is kept by the node that suits it, and stays exact while both inputs change. */
class RulesTest extends Shop {
  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
      linear; select id, unnest([n, n]) as n from lines where price > 1
      union; select id from orders union all select n from lines union all select 7
      join; select shop, n from orders join lines using (id)
      join; select shop, n from orders left join lines using (id)
      full join; select shop, n from orders full join lines using (id)
      join; select a.id, b.n, shop from lines a join lines b on a.n = b.id join orders o on o.id = b.n
      join; select id from orders where id not in (select n from lines where id > 3 and id < 6)
      join; select id from orders o where not exists (from lines l where l.id = o.id and n > 2)
      join; select id, (select sum(n) from lines l where l.id = o.id)::int as n from orders o
      join; select l.price, o.day from lines l asof join orders o on l.price >= o.id
      join; select id, top from orders o, lateral (select price as top from lines l where l.id = o.id order by price desc limit 1)
      aggregate: adds; select shop, count(*) as c, avg(n) as a, sum(price) filter (n > 1) as s from orders join lines using (id) group by all having c > 1
      aggregate: adds; select n, id % 2 as odd, count(*) as c, grouping(n) as g from lines group by rollup (n, id % 2)
      aggregate: adds; select n, min(price) as low, max(price) as high, count(distinct id) as ids from lines group by n
      aggregate: adds; select id % 3 as k, round(stddev(n), 9) as s, round(var_pop(-price::decimal(6, 2)), 9) as v from lines group by k
      pivot; pivot (select id, n, price from lines) on n in (1, 2) using sum(price)
      total: adds; select count(*) as c, max(price) as top from lines where id = 1
      aggregate: adds; select distinct shop from orders
      aggregate: adds; select id from orders except select n from lines
      aggregate: adds; select n from lines intersect all select id % 3 from orders
      aggregate: recomputes; select n, median(price) as m, list(id order by id)::varchar as ids from lines group by n
      window; select id, price, sum(price) over (partition by n order by price, id) as running from lines
      window; select id, price from lines qualify row_number() over (partition by id order by price desc) = 1
      LIMIT: recomputed from the stored; select id, sum(price) as s from lines group by id order by s desc, id limit 3
      recomputed from the stored; select n, sum(price) / sum(sum(price)) over () as share from lines group by n
      total: adds; select id, price from lines where price > (select avg(price) from lines)""")
  void keepsExactly(String node, String sql) {
    Pipeline.Builder view = view(sql).refresh(Refresh.INCREMENTAL);
    runExactly(view);

    changeBoth();
    assertThat(runExactly(view).refresh()).contains(Refresh.INCREMENTAL);
    lines.restore(0);
    assertThat(runExactly(view).refresh()).contains(Refresh.INCREMENTAL);

    assertThat(freshet.plan(view.build()).tree()).anyMatch(line -> line.contains(node));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select * from lines join orders using (id)",
        "select o.*, l.* exclude (id) replace (n + 1 as n) from lines l left join orders o using (id)",
        "select id, to_json(l)::varchar as whole from lines l",
        "select id, l.to_json()::varchar as whole from lines l",
        "select * replace (length(L::varchar) as n) from lines l",
        "select concat(*columns(*)) as whole from lines",
        "select columns(lambda c: c <> 'n') from lines",
        "select #4 as other from lines, orders where lines.id = orders.id",
        "select a, whole from lines l(a, b), lateral (select to_json(l)::varchar as whole)"
      })
  void theSqlDoesNotSeeTheCountOfChangedRows(String sql) {
    Pipeline.Builder view = view(sql).refresh(Refresh.INCREMENTAL);
    runExactly(view);
    lines.update("n = 7", "id = 4").append("(3, 1, 0.5), (3, 1, 0.5)");

    assertThat(runExactly(view).refresh()).contains(Refresh.INCREMENTAL);
  }

  @Test
  void evaluatesNothingOnRowsThatNeverExistedTogether() {
    Pipeline.Builder view =
        view(
            "select case when n = 4 then substr(shop, 2)::int end as number from orders join lines using (id) where id = 0");
    lines.update("n = 4", "id = 0");
    runExactly(view);

    orders.update("shop = 'not a number'", "id = 0");
    lines.update("n = 1", "id = 0");

    assertThat(runExactly(view).refresh()).contains(Refresh.INCREMENTAL);
  }

  @Test
  void aRowThatCameAndWentInOneCommitIsNoExtreme() {
    TestTable feed =
        TestTable.define(folder.resolve("feed"), "v int")
            .changeFeed(true)
            .create(commit -> commit.append("(5)"));
    Pipeline least =
        view("select min(v) as v from feed").input("feed", Lookup.delta(feed.location())).build();
    freshet.run(least);

    feed.commit(commit -> commit.append("(1)").update("v = 9", "v = 1"));
    freshet.run(least);

    assertThat(target.rows()).containsExactly("5");
  }

  @Test
  void aRowWhoseSubqueryFindsNothingIsKept() {
    Pipeline.Builder view =
        view(
            "select id, (select max(-u.price + 0) from (select distinct price from lines where id < 0) u where u.price = l.price) as top from lines l");
    runExactly(view);

    lines.append("(99, null, null)");

    assertThat(runExactly(view).rowsInserted()).isEqualTo(1);
  }

  @Test
  void aViewMayHaveNoInput() {
    Pipeline calendar =
        Pipeline.builder("days")
            .sql("select range as day from range(3)")
            .target(Target.delta(target.location()))
            .build();

    freshet.run(calendar);

    assertThat(target.rows()).containsExactly("0", "1", "2");
    assertThat(freshet.run(calendar).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
  }

  @Test
  void aHistoryStandsOnAnAggregateWithOneLoadForEachRun() {
    Pipeline history =
        view("select shop, count(*) as n from orders where shop = 's0' group by shop")
            .key("shop")
            .strategy("scd2")
            .build();
    freshet.run(history);

    orders.delete("id = 0").delete("id = 4");
    freshet.run(history);

    assertThat(target.query("select n, _valid_to is null from t"))
        .containsExactly("1|true", "3|false");
  }
}
