package dev.freshet.internal.chain;

import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;

/**
 * The runs of one round that are under way. It belongs to the thread that made it, which does the
 * work itself where there is room for only one. An interrupt of that thread reaches all.
 */
final class Crew implements AutoCloseable {
  /**
   * A run that has ended.
   *
   * @param report throws what the run threw
   */
  record Ended(Pipeline pipeline, Supplier<RunReport> report) {}

  private static final class Member extends Thread {
    private final Thread leader = Thread.currentThread();

    Member(Runnable work) {
      super(work, "freshet-job");
    }
  }

  private final int size;
  private final Map<Pipeline, Thread> running = new HashMap<>();
  private final BlockingQueue<Ended> ended = new LinkedBlockingQueue<>();

  Crew(int size) {
    this.size = size;
  }

  /** The thread that waits for the current one, or else the current one. */
  static Thread leader() {
    return Thread.currentThread() instanceof Member member ? member.leader : Thread.currentThread();
  }

  Set<Pipeline> running() {
    return running.keySet();
  }

  boolean hasRoom() {
    return running.size() < size;
  }

  void start(Pipeline pipeline, Supplier<RunReport> work) {
    Runnable task =
        () -> {
          RunReport report = work.get();
          ended.add(new Ended(pipeline, () -> report));
        };
    if (size == 1 || Thread.currentThread().isInterrupted()) {
      task.run();
      running.put(pipeline, Thread.currentThread());
      return;
    }
    Thread member = new Member(task);
    member.setUncaughtExceptionHandler(
        (thread, fault) -> ended.add(new Ended(pipeline, () -> rethrow(fault))));
    member.start();
    running.put(pipeline, member);
  }

  /** Waits for the next run to end, however often it is interrupted. */
  Ended next() {
    boolean interrupted = false;
    try {
      while (true) {
        try {
          Ended one = ended.take();
          running.remove(one.pipeline());
          return one;
        } catch (InterruptedException e) {
          interrupted = true;
          interruptMembers();
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** No run outlives the round, even one that ends with an {@link Error}. */
  @Override
  public void close() {
    interruptMembers();
    while (!running.isEmpty()) {
      next();
    }
  }

  private void interruptMembers() {
    running.values().stream()
        .filter(thread -> !thread.equals(Thread.currentThread()))
        .forEach(Thread::interrupt);
  }

  private static RunReport rethrow(Throwable fault) {
    if (fault instanceof Error error) {
      throw error;
    }
    throw new IllegalStateException(fault);
  }
}
