package dev.freshet.strategies;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import dev.freshet.spi.Sql;
import dev.freshet.strategies.Model.History;
import dev.freshet.strategies.Model.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every strategy against its {@link Model}, over random states of an extract or a Delta source. */
class ModelTest extends PipelineTestBase {
  private static final List<String> VALUES = Arrays.asList("a", "b", null, "z");

  /** Each key has a history of its own, so many keys test many histories for the cost of one. */
  private static final int KEYS = 120;

  static Stream<Arguments> cases() {
    return IntStream.range(0, LONG ? 10 : 1)
        .boxed()
        .flatMap(
            seed ->
                Stream.of(Model.values())
                    .flatMap(
                        model ->
                            Stream.of(true, false)
                                .filter(delta -> delta || model != Model.APPEND_APPLYING_DELETES)
                                .map(delta -> Arguments.of(model, delta, seed))));
  }

  @ParameterizedTest(name = "{0}, Delta: {1}, seed {2}")
  @MethodSource("cases")
  void theTargetEqualsTheModel(Model model, boolean delta, int seed) {
    Random random = new Random(seed * 1009L + model.name().hashCode());
    String columns = "k int, v varchar, s int";
    Pipeline pipeline =
        model
            .settings
            .apply(
                (delta ? fromTable(columns) : fromExtracts(columns)).sql("select k, v from source"))
            .build();
    History history = new History(delta, new ArrayList<>(), new ArrayList<>());
    int loads = (LONG ? 3 : 1) * (delta ? 8 : 5);

    for (int load = 1; load <= loads; load++) {
      List<Row> state =
          model.readsALog() ? nextLog(random, history.last()) : nextTable(random, history.last());
      history.states().add(state);
      String rows =
          state.stream()
              .map(
                  row ->
                      "(%d, %s, %d)"
                          .formatted(row.k(), row.v() == null ? null : Sql.text(row.v()), row.s()))
              .collect(joining(", "));
      if (delta) {
        Instant time = day(load);
        source.commit(commit -> commit.at(time).overwrite(rows));
        if (load > 1 && load < loads && random.nextBoolean()) {
          continue;
        }
        freshet.run(pipeline);
      } else {
        load(pipeline, rows);
      }
      history.atRuns().add(state);
      assertThat(target.rows(model.shown))
          .as("%s, Delta: %s, seed %d, load %d", model, delta, seed, load)
          .containsExactlyInAnyOrderElementsOf(model.target(history).toList());
    }
    assertVerified(pipeline);
  }

  /** Keys come, go, change value and change their number of identical copies. */
  private static List<Row> nextTable(Random random, List<Row> state) {
    List<Row> next = new ArrayList<>();
    for (int key = 0; key < KEYS; key++) {
      int k = key;
      Row row =
          state.stream()
              .filter(old -> old.k() == k && random.nextBoolean())
              .findFirst()
              .orElse(new Row(k, VALUES.get(random.nextInt(VALUES.size())), 0));
      next.addAll(Collections.nCopies(List.of(0, 1, 1, 2).get(random.nextInt(4)), row));
    }
    return next;
  }

  /** Events arrive in any order, some twice, and some are trimmed. Each place has one value. */
  private static List<Row> nextLog(Random random, List<Row> state) {
    List<Row> next = new ArrayList<>(state);
    next.removeIf(row -> random.nextInt(3) == 0);
    for (int event = 0; event < KEYS; event++) {
      int k = random.nextInt(KEYS / 2);
      int s = random.nextInt(9);
      next.add(new Row(k, VALUES.get(new SplittableRandom(k * 31L + s).nextInt(VALUES.size())), s));
    }
    return next;
  }
}
