package dev.freshet.internal.chain;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** When a pipeline that keeps failing is tried again. Times are those of a monotonic clock. */
record Backoff(int failures, long dueNanos) {
  private static final Duration LONGEST = Duration.ofMinutes(5);
  private static final int MOST_DOUBLINGS = 20;

  /** Each failure in a row doubles the wait, up to five minutes or the period if that is longer. */
  static Backoff after(@Nullable Backoff earlier, Duration period, long nowNanos) {
    int failures = earlier == null ? 1 : Math.min(MOST_DOUBLINGS, earlier.failures() + 1);
    Duration doubled = period.multipliedBy(1L << failures);
    Duration wait = Collections.min(List.of(doubled, Collections.max(List.of(period, LONGEST))));
    return new Backoff(failures, nowNanos + wait.toNanos());
  }

  boolean isDue(long nowNanos) {
    return nowNanos - dueNanos >= 0;
  }
}
