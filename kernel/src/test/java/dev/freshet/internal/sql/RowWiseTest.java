package dev.freshet.internal.sql;

import static dev.freshet.internal.sql.Analyses.analyse;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowWiseTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "from source order by id",
        "with c as (from source), k as (select distinct token from tokens) select id from c join k using (token) union all select id from c",
        "select id, price from prices right join source using (token)",
        "select id, price from source s asof left join prices p on s.token = p.token and s.t >= p.hour",
        "select id from source anti join tokens using (token)",
        "select id, unnest(tags) as tag from source where token not in (select token from tokens limit 3)",
        "select id, x from source s, lateral (select max(price) x from prices p where p.token = s.token)",
        "select id, (select sum(length(x)) from unnest(tags) u(x)) as total from source",
        "select id, list_sum([n, 1]) as total from source",
        "with recursive r(x) as (select 1 union all select x + 1 from r where x < 3) select id, x from source, r",
        "with source as (select id from source) from source",
        "with unused as (select count(*) from source) from source",
        "unpivot (select id, token, other from source) on token, other"
      })
  void passesKnownShapes(String sql) {
    assertThat(analyse(sql).whyNotRowWise()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
    select id from source right join tokens using (token)                  => null-supplying side of a RIGHT join
    select id from tokens left join source using (token)                   => null-supplying side of a LEFT join
    select id from source full join tokens using (token)                   => FULL join
    select token from tokens semi join source using (token)                => SEMI or ANTI
    select id from prices p asof join source s on p.hour >= s.t            => ASOF
    select id from source positional join tokens                           => positional join
    select id from source union all select 99                              => branch does not read
    select id from source union select id from source                      => UNION over
    select id from source except all select 1                              => EXCEPT ALL
    select a.id from source a join source b on a.id = b.n                  => to itself
    with c as (from source) select id from c where n in (select id from c) => subquery
    select token from tokens                                               => does not read
    with source as (from tokens) from source                               => does not read
    select * from (select distinct token from source)                      => DISTINCT
    select token from source group by all                                  => GROUP BY
    select n.sum() from source                                             => an aggregate
    select geomean(n) from source                                          => an aggregate
    select (select sum(s.n)) from source s                                 => an aggregate
    select 1 from source having true                                       => an aggregate
    select id from source order by row_number() over ()                    => window
    select id from source qualify rank() over (order by t) = 1             => window
    (from source) union all (from source) limit 5                          => LIMIT
    from source offset 5                                                   => LIMIT
    from source tablesample 5                                              => sample
    from source pivot (sum(n) for token in ('a') group by id)              => PIVOT
    with recursive r as (select id from source union all select id + 1 from r where id < 3) from r => recursive
    """)
  void saysWhyOtherShapesDoNot(String sql, String cause) {
    assertThat(analyse(sql).whyNotRowWise()).get().asString().contains(cause);
  }
}
