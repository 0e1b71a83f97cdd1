package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RaceTest {
  private static final int ROUNDS = Story.LONG ? 100 : 4;

  @TempDir Path temp;

  @Test
  void ofFourProcessesExactlyOneAppliesEachChange() throws IOException {
    try (Freshet freshet = Freshet.open();
        Worker a = new Worker(temp);
        Worker b = new Worker(temp);
        Worker c = new Worker(temp);
        Worker d = new Worker(temp)) {
      List<Worker> workers = List.of(a, b, c, d);
      for (Story story :
          List.of(
              Story.APPEND,
              Story.MERGE,
              Story.INSERT_ONLY,
              Story.CHECKED,
              Story.ONLY_NEW,
              Story.CURSOR,
              Story.RESUMED)) {
        Path folder = temp.resolve(story.name());
        Path twin = temp.resolve(story + "-twin");
        int rounds = Story.LONG || story.compareTo(Story.ONLY_NEW) < 0 ? ROUNDS : 2;
        for (int step = 0; step < rounds; step++) {
          story.advance(folder, step);
          story.advance(twin, step);
          if (story == Story.CHECKED) {
            allFailTheirCheck(workers, step, folder);
            Story.spoil(twin, step);
            Story.mend(twin, step);
          }
          for (Worker worker : workers) {
            worker.start(story, step, folder);
          }
          story.run(freshet, twin, step);
          List<String> outcomes = new ArrayList<>();
          for (Worker worker : workers) {
            outcomes.add(worker.outcome());
          }
          assertThat(outcomes)
              .as("%s, step %d", story, step)
              .containsExactlyInAnyOrder("COMMITTED", "UP_TO_DATE", "UP_TO_DATE", "UP_TO_DATE");
          assertThat(Story.rows(folder)).isEqualTo(Story.rows(twin));
          if (story == Story.CHECKED) {
            // Each step corrects the one of these rows that the step before has quarantined.
            assertThat(Story.target(folder).query("select count(*) from t where id % 10 = 5"))
                .containsExactly(String.valueOf(step));
          }
        }
      }
      eraseBesideRuns(freshet, workers);
    }
  }

  private void eraseBesideRuns(Freshet freshet, List<Worker> workers) throws IOException {
    Story story = Story.SCD2;
    Path twin = story.play(freshet, temp.resolve("unerased"), 2);
    Path folder = story.play(freshet, temp.resolve("erased"), 1);
    story.advance(folder, 2);
    for (int i = 0; i < workers.size(); i += 2) {
      workers.get(i).startErasing(story, 2, folder);
      workers.get(i + 1).start(story, 2, folder);
    }
    List<String> outcomes = new ArrayList<>();
    for (Worker worker : workers) {
      outcomes.add(worker.outcome());
    }
    assertThat(outcomes)
        .containsOnlyOnce("erased 1", "erased 0")
        .isSubsetOf("erased 1", "erased 0", "COMMITTED", "UP_TO_DATE");
    assertThat(Story.rows(folder))
        .isEqualTo(Story.rows(twin).stream().filter(row -> !row.startsWith("9|")).toList());
  }

  private static void allFailTheirCheck(List<Worker> workers, int step, Path folder)
      throws IOException {
    long version = Story.target(folder).version();
    Story.spoil(folder, step);
    for (Worker worker : workers) {
      worker.start(Story.CHECKED, step, folder);
    }
    for (Worker worker : workers) {
      assertThat(worker.outcome()).startsWith("CHECK_FAILED");
    }
    assertThat(Story.target(folder).version()).isEqualTo(version);
    Story.mend(folder, step);
  }

  /** The slices share files, so the rivals' deletion vectors and compactions collide. */
  @Test
  void twoPipelinesAndMaintainShareOneTarget() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(3);
    try (Freshet first = Freshet.open();
        Freshet second = Freshet.open();
        Freshet keeper = Freshet.open()) {
      for (int step = 0; step < 2 * ROUNDS; step++) {
        Story.MERGE.advance(temp, step);
        List<Callable<Object>> rivals =
            new ArrayList<>(List.of(() -> first.run(slice("p0")), () -> second.run(slice("p1"))));
        if (step % 2 == 1) {
          rivals.add(() -> keeper.maintain(slice("p0")));
        }
        for (Future<Object> rival : threads.invokeAll(rivals)) {
          rival.get();
        }
        assertThat(Story.rows(temp)).as("step %d", step).isEqualTo(Story.source(temp).rows());
      }
    } finally {
      threads.shutdownNow();
    }
  }

  @Test
  void aRunThatAlwaysLosesGivesUp() {
    WatchedStorage storage = new WatchedStorage();
    try (Freshet freshet = storage.attachTo(Freshet.builder()).open()) {
      Story.MERGE.play(freshet, temp, 0);
      List<String> before = Story.rows(temp);
      Story.MERGE.advance(temp, 1);
      WatchedStorage.Watcher rival =
          operation -> {
            if (operation.isCommit()) {
              Story.target(temp).setProperty("rival", UUID.randomUUID().toString());
            }
          };
      assertThatThrownBy(() -> storage.during(rival, () -> Story.MERGE.run(freshet, temp, 1)))
          .hasMessageStartingWith("CONFLICT");
      assertThat(Story.rows(temp)).isEqualTo(before);
      assertThat(Story.MERGE.run(freshet, temp, 1).rowsInserted()).isEqualTo(10);
    }
  }

  private Pipeline slice(String part) {
    return Pipeline.builder(part)
        .source(Source.delta(Story.source(temp).location()))
        .param("part", part)
        .sql("select * from source where part = $part")
        .target(Target.delta(Story.target(temp).location()).owns("part", part))
        .key("id")
        .build();
  }
}
