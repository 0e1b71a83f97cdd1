package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Chain;
import dev.freshet.Follower;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunListener;
import dev.freshet.RunReport;
import dev.freshet.RunReport.Outcome;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class FollowingTest {
  @TempDir Path lake;

  private final BlockingQueue<RunReport> reports = new LinkedBlockingQueue<>();
  private final RunListener listener =
      new RunListener() {
        @Override
        public void finished(RunReport report) {
          reports.add(report);
        }
      };

  @Test
  void aChainHealsOnceItsFailureIsGoneAndOthersGoOnMeanwhile() throws InterruptedException {
    TestTable source =
        TestTable.create(lake.resolve("source"), "id int, v varchar").append("(1, 'a'), (1, 'b')");
    TestTable.create(lake.resolve("other"), "id int").append("(7)");
    Chain chain = Chain.of(copy("middle", "end"), copy("source", "middle"), copy("other", "apart"));

    try (Freshet freshet = Freshet.builder().listener(listener).open();
        Follower follower = freshet.follow(chain, Duration.ofMillis(10))) {
      assertThat(List.of(reports.take(), reports.take(), reports.take()))
          .extracting(
              report ->
                  report.pipeline()
                      + " "
                      + report.error().map(error -> error.code().name()).orElse("fine"))
          .containsExactly("middle DUPLICATE_KEY", "end UPSTREAM_FAILED", "apart fine");

      source.delete("v = 'a'");
      RunReport report;
      do {
        report = reports.take();
      } while (!report.pipeline().equals("end") || report.outcome() != Outcome.COMMITTED);

      follower.close();
      follower.await();
    }
    assertThat(TestTable.at(lake.resolve("end")).rows()).containsExactly("1|b");
  }

  @Test
  void aFailingPipelineSitsRoundsOut() throws InterruptedException {
    TestTable.create(lake.resolve("source"), "id int").append("(1)");
    int failures = 0;
    try (Freshet freshet = Freshet.builder().listener(listener).open()) {
      Follower follower =
          freshet.follow(
              Chain.of(copy("absent", "broken"), copy("source", "sound")), Duration.ofMillis(1));
      for (int report = 0; report < 100; report++) {
        failures += reports.take().outcome() == Outcome.FAILED ? 1 : 0;
      }
      follower.close();
    }
    // Without back-off, every second report would be a failure.
    assertThat(failures).isBetween(2, 25);
  }

  @Test
  void closingLetsTheRunUnderWayCommitAndStartsNoOther() throws InterruptedException {
    TestTable.create(lake.resolve("source"), "id int").append("(1)");
    CountDownLatch started = new CountDownLatch(1);
    RunListener starts =
        new RunListener() {
          @Override
          public void started(Pipeline pipeline) {
            started.countDown();
          }
        };
    try (Freshet freshet = Freshet.builder().listener(listener).listener(starts).open()) {
      Follower follower =
          freshet.follow(
              Chain.of(copy("source", "middle"), copy("middle", "end")), Duration.ofHours(1));
      started.await();
      follower.close();
    }
    assertThat(reports)
        .extracting(report -> report.pipeline() + " " + report.outcome())
        .containsExactly("middle COMMITTED");
  }

  @Test
  void aChainReturnsTheReportsThatListenersGot() {
    try (Freshet freshet = Freshet.builder().listener(listener).open()) {
      assertThat(freshet.run(Chain.of(copy("absent", "middle"), copy("middle", "end"))))
          .hasSize(2)
          .containsExactlyElementsOf(reports);
    }
  }

  private Pipeline copy(String from, String to) {
    return Pipeline.builder(to)
        .source(Source.delta(lake + "/" + from))
        .target(Target.delta(lake + "/" + to))
        .key("id")
        .build();
  }
}
