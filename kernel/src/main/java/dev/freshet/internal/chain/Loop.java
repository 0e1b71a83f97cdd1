package dev.freshet.internal.chain;

import dev.freshet.Follower;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Starts a round in each period, or at once if the last one took longer. */
public final class Loop implements Follower {
  private static final Duration GRACE = Duration.ofSeconds(5);
  private static final Duration SHORTEST = Duration.ofMillis(1);
  private static final Duration LONGEST = Duration.ofDays(366);

  private final Rounds rounds;
  private final Duration period;
  private final Map<Pipeline, Backoff> failing = new HashMap<>();
  private final CountDownLatch stop = new CountDownLatch(1);
  private final Thread thread = new Thread(this::repeat, "freshet-follower");
  private volatile @Nullable Throwable fault;

  private Loop(Rounds rounds, Duration period) {
    this.rounds = rounds;
    this.period = period;
  }

  public static Follower start(Rounds rounds, Duration period) {
    if (period.compareTo(SHORTEST) < 0 || period.compareTo(LONGEST) > 0) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          "the time between runs is not between a millisecond and a year.",
          "Give a time such as 5s.");
    }
    Loop loop = new Loop(rounds, period);
    loop.thread.setUncaughtExceptionHandler((thread, fault) -> loop.fault = fault);
    loop.thread.start();
    return loop;
  }

  @Override
  public void await() throws InterruptedException {
    thread.join();
    if (fault != null) {
      throw new FreshetException(
          ErrorCode.INTERNAL,
          "following ended with " + fault + ".",
          "Each target is at its last commit. Start again.",
          fault);
    }
  }

  @Override
  public void close() {
    stop.countDown();
    if (Crew.leader().equals(thread)) {
      return;
    }
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join(GRACE.toMillis());
      } catch (InterruptedException e) {
        interrupted = true;
      }
      thread.interrupt();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void repeat() {
    try {
      long next;
      do {
        long start = System.nanoTime();
        next = start + period.toNanos();
        rounds
            .once(pipeline -> isDue(pipeline, start))
            .forEach((pipeline, report) -> note(pipeline, report, start));
      } while (!stop.await(next - System.nanoTime(), TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isDue(Pipeline pipeline, long now) {
    Backoff backoff = failing.get(pipeline);
    return stop.getCount() > 0 && (backoff == null || backoff.isDue(now));
  }

  private void note(Pipeline pipeline, RunReport report, long start) {
    if (report
        .error()
        .filter(error -> !error.code().equals(ErrorCode.UPSTREAM_FAILED))
        .isPresent()) {
      failing.put(
          pipeline,
          Backoff.after(failing.get(pipeline), period, start + report.elapsed().toNanos()));
    } else {
      failing.remove(pipeline);
    }
  }
}
