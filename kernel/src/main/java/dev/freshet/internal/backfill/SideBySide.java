package dev.freshet.internal.backfill;

import dev.freshet.Interval;
import dev.freshet.internal.duck.Failures;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;

/** Loads a few chunks at once, as a cluster can. */
final class SideBySide {
  private SideBySide() {}

  /**
   * The reports, in the chunks' order. No thread outlives the call, and an interrupt reaches all.
   */
  static <T> List<T> map(List<Interval> chunks, Function<Interval, T> loader) {
    if (chunks.size() == 1) {
      return List.of(loader.apply(chunks.get(0)));
    }
    List<FutureTask<T>> tasks =
        chunks.stream().map(chunk -> new FutureTask<>(() -> loader.apply(chunk))).toList();
    List<Thread> threads = tasks.stream().map(task -> new Thread(task, "freshet-chunk")).toList();
    threads.forEach(Thread::start);
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
          threads.forEach(Thread::interrupt);
        }
      }
    }
    List<T> reports = tasks.stream().map(SideBySide::result).toList();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return reports;
  }

  private static <T> T result(FutureTask<T> done) {
    try {
      return done.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw new IllegalStateException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failures.interrupted();
    }
  }
}
