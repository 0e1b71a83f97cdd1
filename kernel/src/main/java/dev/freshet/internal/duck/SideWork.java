package dev.freshet.internal.duck;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Work on a second session and a thread of its own, which sees only shared tables. */
public final class SideWork<T> implements AutoCloseable {
  private final CompletableFuture<T> task = new CompletableFuture<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private @Nullable Thread thread;
  private boolean isStopped;

  SideWork(Executor threads, Supplier<Session> opener, Function<Session, T> work) {
    threads.execute(() -> run(opener, work));
  }

  /** The result does not wait for the session to close. */
  private void run(Supplier<Session> opener, Function<Session, T> work) {
    runOn(Thread.currentThread());
    try (Session session = opener.get()) {
      task.complete(work.apply(session));
    } catch (RuntimeException | Error e) {
      task.completeExceptionally(e);
    } finally {
      runOn(null);
      ended.complete(null);
    }
  }

  private synchronized void runOn(@Nullable Thread own) {
    thread = own;
    interruptIfStopped();
  }

  private synchronized void interruptIfStopped() {
    if (isStopped && thread != null) {
      thread.interrupt();
    }
  }

  /** Waits for the result, and throws what the work threw. */
  public T get() {
    try {
      return task.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Failures.interrupted();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) e.getCause();
    }
  }

  /** Stops the work if it is still under way, and waits until it has ended. */
  @Override
  public void close() {
    if (!task.isDone()) {
      synchronized (this) {
        isStopped = true;
        interruptIfStopped();
      }
      awaitEnd();
    }
  }

  /** Waits until its session is closed too. */
  void awaitEnd() {
    ended.join();
  }
}
