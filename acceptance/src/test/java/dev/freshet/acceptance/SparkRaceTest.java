package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.bench.peers.PeerException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Spark compacts the target and appends outside the owned slice while Freshet runs. The peer has a
 * safe log store, because Spark's own for local disks can overwrite a commit.
 */
class SparkRaceTest extends WithSpark {
  private static final boolean LONG = Boolean.getBoolean("freshet.long");

  private Pipeline pipeline;

  @BeforeEach
  void load() {
    createSource("select range, 'a' from range(20)");
    pipeline =
        copy()
            .sql("select *, 'freshet' as writer from source")
            .target(target().partitionBy("writer").owns("writer", "freshet"))
            .build();
    freshet.run(pipeline);
    change(0);
    freshet.run(pipeline);
  }

  @Test
  void aRunThatSparkOvertakesIsPlannedAgain() {
    change(1);
    Runnable overtake =
        () -> spark("insert into $target values (0, 'x', 'spark')", "optimize $target");

    try (Freshet overtaken = Freshet.builder().clock(new Tripwire(target, overtake)).open()) {
      assertThat(overtaken.run(pipeline).targetVersion()).hasValue(4);
    }

    assertNothingIsLostOrDoubled(1);
  }

  @Test
  void aFreeRaceLosesNothing() throws Exception {
    int rounds = LONG ? 10 : 1;
    CompletableFuture<Void> rival =
        CompletableFuture.runAsync(
            () -> {
              for (int round = 0; round < rounds; round++) {
                untilSparkWins("insert into $target values (" + round + ", 'x', 'spark')");
                untilSparkWins("optimize $target");
              }
            });
    Random random = new Random(1);
    for (int step = 1; step <= 6 * rounds && !rival.isDone(); step++) {
      change(step);
      freshet.run(pipeline);
      // Spark loses to every commit that overlaps its own, so it needs some gaps.
      Thread.sleep(random.nextInt(LONG ? 3000 : 300));
    }
    rival.get();

    assertNothingIsLostOrDoubled(rounds);
  }

  private void change(int step) {
    source.commit(
        commit ->
            commit
                .update("v = 'v" + step + "'", "id = " + step * 7 % 20)
                .append("(" + (20 + step) + ", 'new')"));
  }

  private void assertNothingIsLostOrDoubled(int appends) {
    assertThat(sparkRows("select id, v from $target where writer = 'freshet'"))
        .isEqualTo(source.rows());
    assertThat(target.query("select id from t where writer = 'spark'"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, appends).mapToObj(String::valueOf).toList());
  }

  private void untilSparkWins(String statement) {
    while (true) {
      try {
        spark(statement);
        return;
      } catch (PeerException e) {
        assertThat(e).message().containsPattern("MetadataChanged|Concurrent");
      }
    }
  }
}
