package dev.freshet.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.internal.cluster.Cluster;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SparkClusterTest {
  private static final CompletableFuture<Boolean> STARTED = new CompletableFuture<>();
  private static final CompletableFuture<Boolean> ENDED = new CompletableFuture<>();

  @Test
  void aFailedJobEndsOnlyWhenItsOtherTasksHaveStopped() {
    Cluster cluster = SparkCluster.on(() -> LocalSpark.SESSION).open(Map.of());
    Cluster.Step<String> step =
        (engine, context, shard, inputs) -> {
          if (shard == 0) {
            STARTED.join();
            throw new IllegalStateException("the first task fails");
          }
          STARTED.complete(true);
          // Like a write in DuckDB, this goes on for a while after it is interrupted.
          ENDED.completeOnTimeout(true, 1, TimeUnit.SECONDS).join();
          return Stream.empty();
        };

    assertThatThrownBy(
            () -> cluster.run("", List.of(0, 1), List.of(new Cluster.Stage<>("both", 2, step))))
        .hasMessageStartingWith("CLUSTER_FAILED");
    assertThat(ENDED).isDone();
  }
}
