package dev.freshet.internal.storage;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** Requests that are under way while their caller does something else. */
public final class Pending<T> {
  public static final Pending<Boolean> DONE =
      new Pending<>(CompletableFuture.completedFuture(true));

  private final Future<T> future;

  Pending(Future<T> future) {
    this.future = future;
  }

  /** On a thread of its own, so that the work may start other requests and wait for them. */
  public static <T> Pending<T> start(Callable<T> work) {
    FutureTask<T> task = new FutureTask<>(work);
    Transfers.thread(task).start();
    return new Pending<>(task);
  }

  /** Waits for the result, and throws what the work threw. */
  public T get() throws IOException {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw Transfers.interrupted();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
    }
  }

  public void cancel() {
    future.cancel(true);
  }
}
