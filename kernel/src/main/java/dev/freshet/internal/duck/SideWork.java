package dev.freshet.internal.duck;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Supplier;

/** Work on a second session and a thread of its own, which sees only shared tables. */
public final class SideWork<T> implements AutoCloseable {
  private final FutureTask<T> task;
  private final Thread thread;

  SideWork(Supplier<Session> opener, Function<Session, T> work) {
    task =
        new FutureTask<>(
            () -> {
              try (Session session = opener.get()) {
                return work.apply(session);
              }
            });
    thread = new Thread(task, "freshet-side");
    thread.setDaemon(true);
    thread.start();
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
    if (task.isDone()) {
      return;
    }
    thread.interrupt();
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
