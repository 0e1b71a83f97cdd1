package dev.freshet.acceptance.views;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.StorageHook;
import dev.freshet.fixtures.TestTable;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table whose rows are only counted, summed or found to exist may be stored in groups. */
class EarlyGroupsTest extends Shop {
  private static final Freshet EAGER =
      StorageHook.indexAll(Freshet.builder().threads(1), 1000).open();
  private static final String BY_ORDER =
      "select o.id, count(l.n) as n from orders o left join lines l on l.id = o.id group by o.id";

  @AfterAll
  static void closeEager() {
    EAGER.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select id, count(*) as c, count(n) as d, sum(n)::int as s, avg(n) as a, min(n) as low, max(shop) as shop from orders left join lines using (id) group by id",
        "select shop, count(*) as c from orders o left join lines l on l.id = o.id + 1 and l.n in (1, 2) and o.id > 2 group by rollup (shop) having max(n) > 0",
        "select count(n) as c, max(l.id) as top from orders left join lines l on l.id = orders.id where l.id is null or orders.id > 5",
        "from orders o where not exists (from lines where id = o.id and n is not null)",
        "from lines l where exists (select 1 from orders where orders.id = l.id and shop not like '%1' and day >= '2024-01-03')",
        "select id, id not in (select id from lines where n between 2 and 3) as lacks from orders",
        "from orders where id in (select id from lines l where l.n = orders.id % 5)",
        "from lines a where n < (select 1.5 * avg(n) from lines b where b.id = a.id)",
        "select id, (select count(*) + coalesce(max(n), -1) from lines where lines.id = o.id) as c from orders o",
        "select shop, (select count(*) from orders p where p.shop = upper(o.shop) collate nocase) as c from orders o"
      })
  void groupsGiveTheSameRows(String sql) {
    assertThat(treeOf(EAGER, sql)).isNotEqualTo(treeOf(freshet, sql));
    followsExactly(sql);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select id, sum(price) as s from orders left join lines using (id) group by id",
        "select shop, count(id) as c from orders left join lines using (id) group by shop",
        "select shop, sum(o.id)::int as s from orders o left join lines l on l.id = o.id group by shop",
        "select n, count(*) as c from orders left join lines using (id) group by n",
        "select id, count(distinct n) as c from orders left join lines using (id) group by id",
        "from orders o where exists (from lines l where l.id = o.id and l.n <> o.id)",
        "from orders o where exists (from lines l where l.id = o.id and 10 // n > 2)",
        "select id, (select count(l) from lines l where l.id = o.id) as c from orders o"
      })
  void aTableOfWhichMoreIsNeededStaysAsItIs(String sql) {
    assertThat(treeOf(EAGER, sql)).isEqualTo(treeOf(freshet, sql));
  }

  @Test
  void aTableMayStopAndStartBeingWorthItsGroups() {
    Pipeline pipeline = view(BY_ORDER).build();
    EAGER.run(pipeline);
    changeBoth();
    runExactly(view(BY_ORDER));
    lines.append("(3, 3, 3)");
    EAGER.run(pipeline);

    assertThat(target.rows()).containsExactlyInAnyOrderElementsOf(recomputed(BY_ORDER));
  }

  @Test
  void aScatteredKeyHasGroupsWhileChangesAreSmall() {
    fillLines("hash(range) % 5000");
    long load = runExactly(view(BY_ORDER)).bytesRead();
    lines.append("(1, 1, 1)");
    assertThat(runExactly(view(BY_ORDER)).bytesRead()).isLessThan(load / 10);

    lines.append("select hash(range) % 5000, range, 0 from range(300000)");
    assertThat(runExactly(view(BY_ORDER)).refresh()).contains(Refresh.FULL);
    orders.append("(20, 's1', null)");
    runExactly(view(BY_ORDER).refresh(Refresh.INCREMENTAL));
    lines.append("(2, 2, 2)");
    assertThat(runExactly(view(BY_ORDER)).refreshReason()).get().asString().contains("in groups");

    lines.append("(3, 3, 3)");
    RunReport report = runExactly(view(BY_ORDER));
    assertThat(report.refresh()).contains(Refresh.INCREMENTAL);
    assertThat(report.bytesRead()).isLessThan(load / 10);
  }

  @Test
  void aKeyThatFollowsTheFilesNeedsNoGroups() {
    List<String> plain = treeOf(freshet, BY_ORDER);
    fillLines("range // 200");

    assertThat(treeOf(freshet, BY_ORDER)).isEqualTo(plain);
  }

  private void fillLines(String id) {
    lines =
        TestTable.define(folder.resolve("many"), "id int, n int, price double")
            .create(
                commit -> {
                  for (int from = 0; from < 1_000_000; from += 250_000) {
                    commit.append(
                        "select %s, range, 0 from range(%s, %s)"
                            .formatted(id, from, from + 250_000));
                  }
                });
  }

  private List<String> treeOf(Freshet instance, String sql) {
    return instance.plan(view(sql).build()).tree();
  }

  private void followsExactly(String sql) {
    Pipeline pipeline = view(sql).refresh(Refresh.INCREMENTAL).build();
    List<Runnable> changes =
        List.of(
            () -> {},
            this::changeBoth,
            () -> lines.delete("id is null or id = 5").append("(1, 2, 1), (9, 3, 1)"),
            () -> orders.update("id = id + 1", "id % 2 = 1"),
            () -> lines.delete("true"));
    for (Runnable change : changes) {
      change.run();
      EAGER.run(pipeline);
      assertThat(target.rows()).containsExactlyInAnyOrderElementsOf(recomputed(sql));
    }
  }
}
