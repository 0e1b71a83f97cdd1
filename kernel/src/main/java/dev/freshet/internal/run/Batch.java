package dev.freshet.internal.run;

import dev.freshet.Interval;
import dev.freshet.internal.progress.Position;
import java.util.Optional;

/**
 * What an attempt is to commit.
 *
 * @param setup empty if the source has shown no columns yet
 * @param work empty if only progress moves
 * @param chunk the interval that it finishes, if any
 */
record Batch(
    Position position, Optional<Setup> setup, Optional<Work> work, Optional<Interval> chunk) {
  static Batch of(Position position, Setup setup, Work work) {
    return new Batch(position, Optional.of(setup), Optional.of(work), Optional.empty());
  }

  static Batch ofProgress(Position position, Optional<Setup> setup) {
    return new Batch(position, setup, Optional.empty(), Optional.empty());
  }

  Batch finishing(Interval interval) {
    return new Batch(position, setup, work, Optional.of(interval));
  }
}
