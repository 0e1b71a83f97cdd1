package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.RunReport;
import dev.freshet.acceptance.Worker.Hold;
import dev.freshet.fixtures.TestSql;
import dev.freshet.internal.storage.Folders;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Sends SIGKILL to real processes in the middle of their runs. A kill at a random moment may come
 * too late on a busy machine, so the second and third of every ten find the run held, one on each
 * side of its commit.
 */
class KillTest {
  private static final int KILLS = Story.LONG ? 200 : 3;

  @TempDir Path temp;

  @Test
  void aKilledRunLeavesAWholeCommitOrNone() throws Exception {
    Random random = new Random(8);
    Map<Story, Integer> steps = new EnumMap<>(Story.class);
    int beforeCommit = 0;
    try (Freshet freshet = Freshet.builder().clock(Clock.systemUTC()).open()) {
      Story story = Story.MERGE;
      for (int kill = 0; kill < KILLS; kill++) {
        Hold hold =
            switch (kill % 10) {
              case 1 -> Hold.BEFORE_COMMIT;
              case 2 -> Hold.AFTER_COMMIT;
              default -> Hold.NOWHERE;
            };
        if (hold == Hold.NOWHERE) {
          story = List.of(Story.values()).get(random.nextInt(Story.values().length));
        }
        int step = steps.merge(story, 1, Integer::sum) - 1;
        Path twin = temp.resolve(story + "-twin");
        Path folder = temp.resolve(story.name());
        story.advance(twin, step);
        story.advance(folder, step);
        long before = Story.target(twin).version();
        Set<List<String>> committed = new HashSet<>(Set.of(Story.rows(twin)));
        story.run(freshet, twin, step);
        for (long version = before + 1; version <= Story.target(twin).version(); version++) {
          committed.add(TestSql.rows("from " + Story.target(twin).relation(version)));
        }

        String label = "kill " + kill + " of " + story + ", held " + hold;
        long found = Story.target(folder).version();
        Path scratch = temp.resolve("scratch");
        try (Worker worker = new Worker(scratch, hold)) {
          worker.start(story, step, folder);
          if (hold == Hold.NOWHERE) {
            awaitRandomMoment(worker, random, "COMMITTED");
          } else {
            assertThat(worker.outcome()).as(label).isEqualTo("held");
          }
        }
        Folders.delete(scratch);

        if (hold != Hold.NOWHERE) {
          assertThat(Story.target(folder).version() - found)
              .as("commits of %s", label)
              .isEqualTo(hold == Hold.AFTER_COMMIT ? 1 : 0);
        }
        assertThat(committed).as(label).contains(Story.rows(folder));
        beforeCommit += Story.rows(folder).equals(Story.rows(twin)) ? 0 : 1;
        story.run(freshet, folder, step);
        assertThat(Story.rows(folder)).as(label).isEqualTo(Story.rows(twin));
      }
    }
    System.out.printf("%d kills, %d before the last commit%n", KILLS, beforeCommit);
  }

  @Test
  void theQuarantineCommitsWithTheRows() throws Exception {
    Story story = Story.CHECKED;
    try (Freshet freshet = Freshet.open()) {
      Path folder = story.play(freshet, temp.resolve("checked"), 0);
      story.advance(folder, 1);
      for (Hold hold : List.of(Hold.BEFORE_COMMIT, Hold.AFTER_COMMIT)) {
        try (Worker worker = new Worker(temp.resolve("scratch"), hold)) {
          worker.start(story, 1, folder);
          assertThat(worker.outcome()).isEqualTo("held");
        }
        List<Object> waiting = new ArrayList<>();
        freshet
            .quarantined(story.pipeline(folder, 1), "select id from t where id < 10 order by id")
            .forEach(waiting::addAll);
        boolean isCommitted = hold == Hold.AFTER_COMMIT;
        assertThat(waiting).isEqualTo(isCommitted ? List.of(0, 1, 3, 7) : List.of(1, 3, 5, 7, 9));
        assertThat(Story.target(folder).rows("id").contains("5")).isEqualTo(isCommitted);
      }
      assertThat(story.run(freshet, folder, 1).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
    }
  }

  @Test
  void aRunThatFailsItsCheckLeavesNoCommitWhereverItIsKilled() throws Exception {
    Story story = Story.CHECKED;
    Random random = new Random(3);
    try (Freshet freshet = Freshet.open()) {
      Path folder = story.play(freshet, temp.resolve("checked"), 0);
      story.advance(folder, 1);
      Story.spoil(folder, 1);
      Path twin = Story.copy(folder, temp.resolve("twin"));
      long version = Story.target(folder).version();
      for (int kill = 0; kill < (Story.LONG ? 20 : 1); kill++) {
        try (Worker worker = new Worker(temp.resolve("scratch"))) {
          worker.start(story, 1, folder);
          assertThat(worker.outcome()).startsWith("CHECK_FAILED").contains("'sane'");
          worker.start(story, 1, folder);
          awaitRandomMoment(worker, random, "CHECK_FAILED");
        }
        assertThat(Story.target(folder).version()).isEqualTo(version);
      }
      for (Path copy : List.of(folder, twin)) {
        Story.mend(copy, 1);
        story.run(freshet, copy, 1);
      }
      assertThat(Story.rows(folder)).isEqualTo(Story.rows(twin));
      assertThat(Story.target(folder).rows("id")).contains("5", "10");
    }
  }

  @ParameterizedTest
  @CsvSource({"ONLY_NEW, AFTER_COMMIT", "CURSOR, BEFORE_COMMIT"})
  void whatWasReadCommitsWithTheRows(Story story, Hold likeliest) throws Exception {
    try (Freshet freshet = Freshet.open()) {
      for (Hold hold : holds(likeliest)) {
        Path twin = story.play(freshet, temp.resolve(hold + "-twin"), 2);
        Path folder = story.play(freshet, temp.resolve(hold.name()), 0);
        story.advance(folder, 1);
        kill(story, 1, folder, hold);
        story.advance(folder, 2);
        story.run(freshet, folder, 2);
        assertThat(Story.rows(folder)).isEqualTo(Story.rows(twin)).doesNotHaveDuplicates();
        assertThat(Story.rows(folder)).hasSize(story == Story.ONLY_NEW ? 18 : 7);
      }
    }
  }

  @Test
  void aFirstLoadKilledAtNineTenthsWritesOnlyTheLast() throws Exception {
    Story story = Story.RESUMED;
    Path folder = temp.resolve("killed");
    story.advance(folder, 0);
    kill(story, 0, folder, Hold.BEFORE_TENTH_FILE);
    assertThat(Story.rows(folder)).isEmpty();

    WatchedStorage storage = new WatchedStorage();
    List<String> files = new ArrayList<>();
    try (Freshet freshet = storage.attachTo(Freshet.builder()).open()) {
      storage.during(
          operation -> files.add(operation.name().equals("publish") ? operation.location() : ""),
          () -> story.run(freshet, folder, 0));
      assertThat(Story.rows(folder))
          .isEqualTo(Story.rows(story.play(freshet, temp.resolve("twin"), 0)));
    }
    // The other file folds the small ones, after the commit.
    assertThat(files).filteredOn(file -> !file.isEmpty()).hasSize(2);
  }

  @Test
  void aKilledErasureIsWholeOrNoneAndMayBeRepeated() throws Exception {
    Story story = Story.SCD2;
    try (Freshet freshet = Freshet.open()) {
      for (Hold hold : holds(Hold.AFTER_COMMIT)) {
        Path folder = story.play(freshet, temp.resolve(hold.name()), 1);
        List<String> before = Story.rows(folder);
        List<String> after = before.stream().filter(row -> !row.startsWith("9|")).toList();
        try (Worker worker = new Worker(temp.resolve("scratch"), hold)) {
          worker.startErasing(story, 1, folder);
          assertThat(worker.outcome()).isEqualTo("held");
        }
        assertThat(Story.rows(folder)).isEqualTo(hold == Hold.AFTER_COMMIT ? after : before);
        freshet.erase(story.pipeline(folder, 1), Story.PERSON);
        assertThat(Story.rows(folder)).isEqualTo(after).hasSize(before.size() - 1);
      }
    }
  }

  private static List<Hold> holds(Hold inShortForm) {
    return Story.LONG ? List.of(Hold.BEFORE_COMMIT, Hold.AFTER_COMMIT) : List.of(inShortForm);
  }

  private void kill(Story story, int step, Path folder, Hold hold) throws Exception {
    try (Worker worker = new Worker(temp.resolve("scratch"), hold)) {
      worker.start(story, step, folder);
      assertThat(worker.outcome()).isEqualTo("held");
    }
  }

  /** Times the kill from a storage operation, or most would fall into the JVM's start. */
  private static void awaitRandomMoment(Worker worker, Random random, String outcome)
      throws Exception {
    String awaited = random.nextInt(3) == 0 ? "read" : "write";
    int count = 1 + random.nextInt(awaited.equals("read") ? 15 : 4);
    int micros = random.nextInt(random.nextBoolean() ? 2_000 : 50_000);
    while (count > 0) {
      String event = worker.nextEvent();
      if (!Worker.isOperation(event)) {
        assertThat(event).startsWith(outcome);
        return;
      }
      count -= event.equals(awaited) ? 1 : 0;
    }
    TimeUnit.MICROSECONDS.sleep(micros);
  }
}
