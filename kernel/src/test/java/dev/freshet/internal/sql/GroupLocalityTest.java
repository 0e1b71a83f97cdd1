package dev.freshet.internal.sql;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GroupLocalityTest {
  private static final Map<String, String> GROUPS =
      Map.of("day", "date_trunc('day', t)", "token", "token");
  private static final String DAYS =
      "with d as (select *, date_trunc('day', t) as day from source) ";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select DATE_TRUNC('DAY', s.t) as day, token, median(amount) m from source s group by 1, 2",
        "select t::date as day, token, count(distinct id) c from source group by day, token, other",
        "select date_trunc('day', t)::date as day, s.token, sum(amount * price) usd from source s left join prices p on p.token = s.token group by all",
        "select day, token, id, sum(n) over w as running from d window w as (partition by token, day order by t)",
        "select day, token, other, rank() over (partition by day, token order by sum(n)) r from d group by day, token, other",
        "select day, token, other, sum(n) n from d group by day, token, rollup (other)",
        "select date_trunc('day', h) as day, token, max(c) c from (select date_trunc('hour', t) h, token, count(*) c from source group by all) group by all",
        "select day, token, count(*) c from (select distinct t, token, day from d) group by all",
        "select distinct on (day, token) day, token, id from d order by t",
        "select day, token, sum(n) n from (select day, token, n from d union all select day, token, -n from d) group by all",
        "select day, token from d where n > 0 except select day, token from d where n < 0",
        "select day, token, id, n / total as share from d join (select day, token, sum(n) total from d group by all) using (day, token)",
        "select day, token, id from d where n > (select avg(n) from d i where i.day = d.day and i.token = d.token)",
        "select day, token, id from d where token in (select token from tokens order by decimals limit 5)"
      })
  void acceptsSqlThatStaysWithinGroups(String sql) {
    assertThatCode(() -> require(sql)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
    select day, max(token) as token from d group by day                                    => GROUP BY combines rows with different values of 'token'
    select date_trunc('month', t) as day, token, sum(n) n from source group by all         => different values of 'day'
    select date_trunc('hour', t) as day, token, sum(n) n from source group by all          => output column 'day'
    select day, upper(token) as token, sum(n) n from d group by day, d.token               => output column 'token'
    select day, other as token, id from d                                                  => output column 'token'
    select day, token, sum(n) n from d group by rollup (day, token)                        => grouping set
    select day, token, sum(n) n from d group by grouping sets ((day, token), (day))        => grouping set
    select day, token, sum(sum(n)) over (partition by token order by day) n from d group by day, token => window function sum()
    select day, token, sum(n) n from d group by all order by n limit 3                     => LIMIT
    select day, token, n / (select sum(n) from source) x from d                            => subquery
    select day, token from d where n > (select avg(n) from d i where i.day = d.day)        => subquery
    select a.day, a.token, b.n from d a join d b on a.token = b.token                      => to itself
    select a.day, a.token, b.n from d a join d b on a.token = b.other and a.day = b.day    => to itself
    select day, k.token, count(*) c from tokens k left join d using (token) group by all   => null-supplying
    select day, token from d union all select null, 'all'                                  => does not read
    select day, token, sum(n) n from (select day, token, n from d union all select day, other, n from d) group by all => different values of 'token'
    """)
  void refusesSqlThatCrossesGroups(String sql, String cause) {
    assertThatThrownBy(() -> require(sql))
        .hasMessageStartingWith("SQL_CROSSES_GROUPS")
        .hasMessageContaining(cause);
  }

  @Test
  void namesAGroupExpressionThatIsWrong() {
    Query query = Analyses.analyse("select token, count(*) c from source group by all");
    assertThatThrownBy(() -> query.requireWithinGroups(Analyses.SESSION, Map.of("token", "tokn")))
        .hasMessageStartingWith("SQL_INVALID: the expression in 'group_by.token' does not bind");
    assertThatThrownBy(() -> query.requireWithinGroups(Analyses.SESSION, Map.of("token", "uuid()")))
        .hasMessageStartingWith("SQL_NOT_REPEATABLE");
  }

  private static void require(String sql) {
    Analyses.analyse(DAYS + sql).requireWithinGroups(Analyses.SESSION, GROUPS);
  }
}
