package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunListener;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.LocalStorage;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Transfers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class InterruptTest {
  @TempDir Path temp;

  @Test
  void anInterruptAtAnyOperationStopsTheRunCleanly() throws IOException {
    WatchedStorage storage = new WatchedStorage();
    Thread caller = Thread.currentThread();
    try (Freshet freshet =
        storage.attachTo(Freshet.builder().tempDir(temp.resolve("temp"))).open()) {
      Path start = Story.MERGE.play(freshet, temp.resolve("start"), 0);
      Story.MERGE.advance(start, 1);
      List<String> after = Story.rows(Story.MERGE.play(freshet, temp.resolve("twin"), 1));
      int stopped = 0;
      for (int at = 0; ; at += Story.LONG ? 1 : 3) {
        Path folder = Story.copy(start, temp.resolve("copy" + at));
        AtomicInteger left = new AtomicInteger(at);
        Throwable failure =
            catchThrowable(
                () ->
                    storage.during(
                        operation -> {
                          if (left.getAndDecrement() == 0) {
                            caller.interrupt();
                          }
                        },
                        () -> Story.MERGE.run(freshet, folder, 1)));
        boolean flagged = Thread.interrupted();
        if (left.get() >= 0) {
          break;
        }
        assertThat(flagged).as("the flag after operation %d", at).isTrue();
        if (failure != null) {
          stopped++;
          assertThat(failure).as("operation %d", at).hasMessageStartingWith("INTERRUPTED");
        }
        assertThat(Story.rows(folder)).isIn(Story.rows(start), after);
        assertNoWorkingFiles(folder);
        Story.MERGE.run(freshet, folder, 1);
        assertThat(Story.rows(folder)).isEqualTo(after);
      }
      assertThat(stopped).isPositive();
    }
  }

  @Test
  @Timeout(60)
  void anInterruptStopsAQueryThatWouldNeverEnd() throws Exception {
    Story.MERGE.advance(temp, 0);
    Pipeline.Builder pipeline =
        Pipeline.builder("endless")
            .source(Source.delta(Story.source(temp).location()))
            .target(Target.delta(Story.target(temp).location()))
            .strategy("replace");
    CountDownLatch running = new CountDownLatch(3);
    RunListener listener =
        new RunListener() {
          @Override
          public void progressed(Pipeline pipeline, String stage, double done) {
            if (Thread.currentThread().getName().equals("freshet-watcher")) {
              running.countDown();
            }
          }
        };
    try (Freshet freshet =
        Freshet.builder().tempDir(temp.resolve("temp")).listener(listener).open()) {
      Pipeline endless =
          pipeline
              .sql(
                  "select max(hash(id + range) % 1000)::int as n from source, range(1000000000000)")
              .build();
      FutureTask<Throwable> run =
          new FutureTask<>(() -> catchThrowable(() -> freshet.run(endless)));
      Thread caller = new Thread(run);
      caller.start();
      running.await();
      caller.interrupt();
      assertThat(run.get()).hasMessageStartingWith("INTERRUPTED");
      assertNoWorkingFiles(temp);
      freshet.run(pipeline.sql("select count(*) as n from source").build());
      assertThat(Story.rows(temp)).containsExactly("10");
    }
  }

  private void assertNoWorkingFiles(Path folder) throws IOException {
    Storage disk = new LocalStorage(new Transfers());
    assertThat(disk.walk(temp + "/temp")).allMatch(file -> file.name().endsWith(".lock"));
    assertThat(disk.walk(folder + "/target"))
        .extracting(FileInfo::location)
        .noneMatch(file -> file.endsWith(".tmp") || file.contains("/_freshet/"));
  }
}
