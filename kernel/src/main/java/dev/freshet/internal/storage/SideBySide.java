package dev.freshet.internal.storage;

import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.Stream;

/** Does a few pieces of work at once, each on a thread of its own. */
public final class SideBySide {
  private static final int MOST_IN_TURN = 2000;

  private SideBySide() {}

  /** A stream for light work on each item, which is parallel only if there are enough to pay. */
  public static <T> Stream<T> stream(List<T> items) {
    return items.size() > MOST_IN_TURN ? items.parallelStream() : items.stream();
  }

  /**
   * The results, in the pieces' order. No thread outlives the call, and an interrupt reaches all.
   */
  public static <P, T> List<T> map(List<P> pieces, Function<P, T> work) {
    if (pieces.size() == 1) {
      return List.of(work.apply(pieces.get(0)));
    }
    List<FutureTask<T>> tasks =
        pieces.stream().map(piece -> new FutureTask<>(() -> work.apply(piece))).toList();
    List<Thread> threads = tasks.stream().map(task -> new Thread(task, "freshet-piece")).toList();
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
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return tasks.stream().map(SideBySide::result).toList();
  }

  private static <T> T result(FutureTask<T> done) {
    try {
      return done.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      } else if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      throw new IllegalStateException(e.getCause());
    } catch (InterruptedException e) {
      throw new IllegalStateException("a task that is done does not wait", e);
    }
  }
}
