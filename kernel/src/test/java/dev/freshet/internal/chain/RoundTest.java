package dev.freshet.internal.chain;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Chain;
import dev.freshet.Follower;
import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunListener;
import dev.freshet.RunReport;
import dev.freshet.Target;
import dev.freshet.internal.run.Report;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pipelines side by side. Latches make runs meet, so a round that kept them apart would fail. */
class RoundTest {
  @AutoClose private static final Freshet FRESHET = Freshet.builder().jobs(3).open();

  @TempDir Path lake;

  @Test
  void independentPipelinesMeetAndTheOthersWait() {
    Chain chain =
        Chain.of(
            pipeline("a", "one"),
            pipeline("b", "two"),
            pipeline("rival", "one"),
            pipeline("reader", "three", "one", "two"));
    CountDownLatch meeting = new CountDownLatch(2);
    List<String> events = new CopyOnWriteArrayList<>();
    List<RunReport> reports =
        FRESHET.runEach(
            chain,
            pipeline -> {
              events.add("start " + pipeline.name());
              meet(meeting);
              events.add("end " + pipeline.name());
              return new Report(pipeline.name());
            });
    assertThat(reports)
        .extracting(RunReport::pipeline)
        .containsExactly("a", "b", "rival", "reader");
    assertThat(events)
        .containsSubsequence("end a", "start rival", "end rival", "start reader")
        .containsSubsequence("end b", "start reader");
  }

  @Test
  void aRunThatLacksMemoryBesideOthersIsTriedOnceAlone() {
    Chain chain =
        Chain.of(
            pipeline("large", "one"),
            pipeline("huge", "two"),
            pipeline("after_large", "three", "one"),
            pipeline("after_huge", "four", "two"));
    CountDownLatch meeting = new CountDownLatch(2);
    Set<String> running = ConcurrentHashMap.newKeySet();
    List<String> tries = new CopyOnWriteArrayList<>();
    List<RunReport> reports =
        FRESHET.runEach(
            chain,
            pipeline -> {
              String name = pipeline.name();
              boolean isFirst = !tries.contains(name);
              tries.add(name);
              running.add(name);
              meet(meeting);
              assertThat(isFirst || running.size() == 1).isTrue();
              running.remove(name);
              if (name.equals("huge") || (name.equals("large") && isFirst)) {
                throw new FreshetException(ErrorCode.OUT_OF_MEMORY, "it is too large.", "Shrink.");
              }
              return new Report(name);
            });
    assertThat(tries).containsExactlyInAnyOrder("large", "large", "huge", "huge", "after_large");
    assertThat(reports)
        .extracting(report -> report.error().map(FreshetException::code).orElse(null))
        .containsExactly(null, ErrorCode.OUT_OF_MEMORY, null, ErrorCode.UPSTREAM_FAILED);
  }

  @Test
  void anInterruptOrAnErrorEndsEveryRunBeforeTheRound() {
    Thread caller = Thread.currentThread();
    for (boolean throwsError : List.of(false, true)) {
      CountDownLatch meeting = new CountDownLatch(2);
      List<String> interrupted = new CopyOnWriteArrayList<>();
      Runnable round =
          () ->
              FRESHET.runEach(
                  Chain.of(pipeline("a", "one"), pipeline("slow", "two")),
                  pipeline -> {
                    meet(meeting);
                    if (pipeline.name().equals("slow")) {
                      assertThatThrownBy(() -> MINUTES.sleep(1))
                          .isInstanceOf(InterruptedException.class);
                      interrupted.add("slow");
                    } else if (throwsError) {
                      throw new LinkageError("broken");
                    } else {
                      caller.interrupt();
                    }
                    return new Report(pipeline.name());
                  });
      if (throwsError) {
        assertThatThrownBy(round::run).hasMessage("broken");
      } else {
        round.run();
      }
      assertThat(Thread.interrupted()).isEqualTo(!throwsError);
      assertThat(interrupted).containsExactly("slow");
    }
  }

  @Test
  void aListenerCanCloseItsFollower() throws Exception {
    CompletableFuture<Follower> follower = new CompletableFuture<>();
    CompletableFuture<Boolean> closed = new CompletableFuture<>();
    RunListener closing =
        new RunListener() {
          @Override
          public void finished(RunReport report) {
            follower.join().close();
            closed.complete(true);
          }
        };
    try (Freshet freshet = Freshet.builder().jobs(2).listener(closing).open()) {
      follower.complete(freshet.follow(Chain.of(pipeline("a", "one")), Duration.ofSeconds(1)));
      assertThat(closed.get(1, MINUTES)).isTrue();
      follower.get().await();
    }
  }

  private static void meet(CountDownLatch meeting) {
    meeting.countDown();
    try {
      assertThat(meeting.getCount() == 0 || meeting.await(1, MINUTES)).isTrue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Pipeline pipeline(String name, String target, String... inputs) {
    Pipeline.Builder builder =
        Pipeline.builder(name)
            .sql("select 1 as one")
            .target(Target.delta(lake.resolve(target).toString()));
    for (String input : inputs) {
      builder.input(input, Lookup.delta(lake.resolve(input).toString()));
    }
    return builder.build();
  }
}
