package dev.freshet.internal.storage;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads on which requests overlap, which hides a remote store's latency. */
public final class Transfers implements AutoCloseable {
  private static final int THREADS = 16;

  /** The threads take turns, so with a short life each flush of a run would start another. */
  private static final long IDLE_MINUTES = 10;

  /** One request. It must not start others, which could wait for its own thread. */
  public interface Transfer<T, R> {
    R of(T item) throws IOException;
  }

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          IDLE_MINUTES,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          Transfers::thread);

  public Transfers() {
    pool.allowCoreThreadTimeOut(true);
  }

  /** The results in order. The first failure, or an interrupt, cancels the rest. */
  public <T, R> List<R> each(List<T> items, Transfer<T, R> transfer) throws IOException {
    List<Pending<R>> all =
        items.stream().map(item -> new Pending<>(pool.submit(() -> transfer.of(item)))).toList();
    try {
      List<R> results = new ArrayList<>();
      for (Pending<R> pending : all) {
        results.add(pending.get());
      }
      return results;
    } finally {
      all.forEach(Pending::cancel);
    }
  }

  /** As {@link #each}, on threads that end with the call. */
  public static <T, R> List<R> atOnce(List<T> items, Transfer<T, R> transfer) throws IOException {
    if (items.size() <= 1) {
      return items.isEmpty() ? List.of() : List.of(transfer.of(items.get(0)));
    }
    try (Transfers own = new Transfers()) {
      return own.each(items, transfer);
    }
  }

  /**
   * Starts one request.
   *
   * @param end runs once when it is over, or is cancelled
   */
  <R> Pending<R> start(Callable<R> request, Runnable end) {
    FutureTask<R> task =
        new FutureTask<>(request) {
          @Override
          protected void done() {
            end.run();
          }
        };
    pool.execute(task);
    return new Pending<>(task);
  }

  static Thread thread(Runnable task) {
    Thread thread = new Thread(task, "freshet-transfer");
    thread.setDaemon(true);
    return thread;
  }

  /** Keeps the thread's flag set, so that callers can tell this from other failures. */
  static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("interrupted while waiting for the store");
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
