package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random changes to a source and two lookups, under a chain of three pipelines. */
class RandomChainTest {
  private static final boolean LONG = Boolean.getBoolean("freshet.long");
  private static final Freshet FRESHET = Freshet.open();
  private static final String ENRICH =
      """
    select id, t, coalesce(k.canonical, s.token) as token, amount * price as worth
    from source s
    left join tokens k using (token)
    asof left join prices p on p.token = coalesce(k.canonical, s.token) and s.t >= p.hour
    where price is distinct from 0""";
  private static final String DAILY =
      "select t::date as day, token, sum(worth) as worth, count(*) as trades from source group by all";
  private static final String RANKING =
      "select day, token, rank() over (partition by day order by worth desc, trades) as place from source";

  @TempDir Path folder;
  private Random random;
  private int ids;

  @AfterAll
  static void close() {
    FRESHET.close();
  }

  static IntStream seeds() {
    return IntStream.range(0, LONG ? 24 : 2);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyTargetEqualsTheFullRecomputeAfterEveryRun(int seed) {
    random = new Random(seed * 7919L);
    TestTable trades = table("trades", "id int, token varchar, t timestamptz, amount int");
    TestTable prices = table("prices", "token varchar, hour timestamptz, price int");
    TestTable tokens = table("tokens", "token varchar, canonical varchar");
    trades.append(trades(30));
    List<Pipeline> chain =
        List.of(
            step(
                    "enriched",
                    "trades",
                    ENRICH,
                    Target.delta(at("enriched").location())
                        .partitionBy("token")
                        .changeFeed(seed % 2 == 0))
                .key("id")
                .lookup("prices", Lookup.delta(prices.location()))
                .lookup("tokens", Lookup.delta(tokens.location()))
                .build(),
            step(
                    "daily",
                    "enriched",
                    DAILY,
                    Target.delta(at("daily").location()).deletionVectors(seed % 2 == 0))
                .strategy("recompute")
                .option("group_by", Map.of("day", "t::date", "token", "token"))
                .build(),
            step("ranking", "daily", RANKING, Target.delta(at("ranking").location()))
                .strategy("recompute")
                .option("group_by", List.of("day"))
                .build());

    for (int round = 0; round < (LONG ? 20 : 7); round++) {
      for (int changes = 1 + random.nextInt(4); changes > 0; changes--) {
        switch (random.nextInt(3)) {
          case 0 -> changeTrades(trades);
          case 1 -> changePrices(prices);
          default -> changeTokens(tokens);
        }
      }
      String expected = trades.relation();
      String lookups = "prices as %s, tokens as %s".formatted(prices.relation(), tokens.relation());
      for (Pipeline pipeline : chain) {
        assertThat(FRESHET.run(pipeline).mode().orElse(null)).isNotEqualTo(RunReport.Mode.RESYNC);
        expected = "(with source as %s, %s from (%s))".formatted(expected, lookups, pipeline.sql());
        assertThat(at(pipeline.name()).rows())
            .as("%s after round %d", pipeline, round)
            .isEqualTo(TestSql.rows("from " + expected));
      }
    }
    assertThat(chain).allMatch(pipeline -> FRESHET.verify(pipeline).matches());
  }

  private void changeTrades(TestTable trades) {
    String some = "id % 7 = " + random.nextInt(7);
    switch (random.nextInt(5)) {
      case 0 -> trades.delete(some);
      case 1 -> trades.update("token = " + token(), some);
      case 2 -> trades.update("t = " + time() + ", amount = amount + 1", some);
      case 3 -> trades.append(trades(2)).compact();
      default -> trades.append(trades(6));
    }
  }

  private void changePrices(TestTable prices) {
    String token = token();
    String hour = time();
    switch (random.nextInt(4)) {
      case 0 -> prices.update("price = " + random.nextInt(4), "hour < " + hour);
      case 1 -> prices.delete("token = " + token + " and hour >= " + hour);
      default ->
          prices.commit(
              c ->
                  c.delete("hour = " + hour)
                      .append(
                          "select unnest(['a', 'b', 'c', null]), "
                              + hour
                              + ", "
                              + random.nextInt(9)));
    }
  }

  private void changeTokens(TestTable tokens) {
    String token = token();
    tokens.delete("token = " + token);
    if (random.nextInt(4) > 0) {
      tokens.append("(" + token + ", " + token() + ")");
    }
  }

  private String trades(int rows) {
    return Stream.generate(
            () ->
                "(%d, %s, %s, %d)"
                    .formatted(
                        ids++,
                        token(),
                        random.nextInt(15) == 0 ? "null" : time(),
                        random.nextInt(50)))
        .limit(rows)
        .collect(Collectors.joining(", "));
  }

  private String token() {
    return random.nextInt(10) == 0 ? "null" : "'" + (char) ('a' + random.nextInt(4)) + "'";
  }

  private String time() {
    return "timestamptz '2024-01-0%d %02d:00'"
        .formatted(1 + random.nextInt(3), 6 * random.nextInt(4));
  }

  private TestTable table(String name, String columns) {
    return TestTable.define(folder.resolve(name), columns)
        .changeFeed(random.nextBoolean())
        .deletionVectors(random.nextBoolean())
        .create();
  }

  private Pipeline.Builder step(String name, String source, String sql, Target target) {
    return Pipeline.builder(name)
        .source(Source.delta(at(source).location()))
        .sql(sql)
        .target(target);
  }

  private TestTable at(String name) {
    return TestTable.at(folder.resolve(name));
  }
}
