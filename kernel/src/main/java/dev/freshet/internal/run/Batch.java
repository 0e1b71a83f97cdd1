package dev.freshet.internal.run;

import dev.freshet.internal.plan.OutputRows;
import dev.freshet.internal.progress.Position;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What one commit accounts for.
 *
 * @param setup empty if the source has shown no columns yet
 * @param rows empty if only progress moves
 * @param shards if not empty, the rows of a whole load again, as output relations of about a file
 *     each
 */
record Batch(
    Position position,
    Optional<Setup> setup,
    Optional<OutputRows> rows,
    List<Supplier<String>> shards) {
  static Batch of(Position position, Setup setup, OutputRows rows) {
    return new Batch(position, Optional.of(setup), Optional.of(rows), List.of());
  }

  static Batch ofProgress(Position position, Optional<Setup> setup) {
    return new Batch(position, setup, Optional.empty(), List.of());
  }
}
