package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.fixtures.TestSql;
import dev.freshet.internal.storage.Folders;
import java.nio.file.Path;
import java.time.Clock;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sends SIGKILL to real processes in the middle of their runs. */
class KillTest {
  private static final int KILLS = Story.LONG ? 200 : 3;

  @TempDir Path temp;

  @Test
  void aKilledRunLeavesAWholeCommitOrNone() throws Exception {
    Random random = new Random(8);
    Map<Story, Integer> steps = new EnumMap<>(Story.class);
    int beforeCommit = 0;
    try (Freshet freshet = Freshet.builder().clock(Clock.systemUTC()).open()) {
      for (int kill = 0; kill < KILLS; kill++) {
        Story story = List.of(Story.values()).get(random.nextInt(Story.values().length));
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

        killDuringRun(story, step, folder, random);

        String label = "kill " + kill + " of " + story;
        assertThat(committed).as(label).contains(Story.rows(folder));
        beforeCommit += Story.rows(folder).equals(Story.rows(twin)) ? 0 : 1;
        story.run(freshet, folder, step);
        assertThat(Story.rows(folder)).as(label).isEqualTo(Story.rows(twin));
      }
    }
    System.out.printf("%d kills, %d before the last commit%n", KILLS, beforeCommit);
  }

  /** Times the kill from a storage operation, or most would fall into the JVM's start. */
  private void killDuringRun(Story story, int step, Path folder, Random random) throws Exception {
    Path scratch = temp.resolve("scratch");
    try (Worker worker = new Worker(scratch)) {
      String awaited = random.nextInt(3) == 0 ? "read" : "write";
      int count = 1 + random.nextInt(awaited.equals("read") ? 15 : 4);
      worker.start(story, step, folder);
      while (count > 0) {
        String event = worker.nextEvent();
        if (!Worker.isOperation(event)) {
          assertThat(event).isEqualTo("COMMITTED");
          return;
        }
        count -= event.equals(awaited) ? 1 : 0;
      }
      TimeUnit.MICROSECONDS.sleep(random.nextInt(random.nextBoolean() ? 2_000 : 50_000));
    } finally {
      Folders.delete(scratch);
    }
  }
}
