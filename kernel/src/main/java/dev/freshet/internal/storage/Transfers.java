package dev.freshet.internal.storage;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads on which requests overlap, which hides a remote store's latency. */
public final class Transfers implements AutoCloseable {
  private static final int THREADS = 16;

  /** One request. It must not start others, which could wait for its own thread. */
  public interface Transfer<T, R> {
    R of(T item) throws IOException;
  }

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          30,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> {
            Thread thread = new Thread(task, "freshet-transfer");
            thread.setDaemon(true);
            return thread;
          });

  public Transfers() {
    pool.allowCoreThreadTimeOut(true);
  }

  /** The results in order. The first failure, or an interrupt, cancels the rest. */
  public <T, R> List<R> each(List<T> items, Transfer<T, R> transfer) throws IOException {
    List<Future<R>> futures =
        items.stream().map(item -> pool.submit(() -> transfer.of(item))).toList();
    try {
      List<R> results = new ArrayList<>();
      for (Future<R> future : futures) {
        results.add(future.get());
      }
      return results;
    } catch (InterruptedException e) {
      throw interrupted();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    } finally {
      futures.forEach(future -> future.cancel(true));
    }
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
