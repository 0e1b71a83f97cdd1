package dev.freshet;

import dev.freshet.spi.FreshetException;

/** Runs a chain again and again on a thread of its own. Freshet implements this. Thread-safe. */
public interface Follower extends AutoCloseable {
  /**
   * Waits until it has been closed.
   *
   * @throws FreshetException {@code INTERNAL} if an error, such as a full heap, ended its thread
   */
  void await() throws InterruptedException;

  /**
   * Starts no further run, and waits for the one under way. If that takes over five seconds it is
   * interrupted, which leaves its target at the last commit.
   */
  @Override
  void close();
}
