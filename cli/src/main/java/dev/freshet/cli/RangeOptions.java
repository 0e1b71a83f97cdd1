package dev.freshet.cli;

import dev.freshet.IntervalSelection;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The options that select a part of a pipeline's intervals. */
final class RangeOptions {
  private final Supplier<Optional<String>> from;
  private final Supplier<Optional<String>> until;
  private final Supplier<List<String>> scope;

  RangeOptions(Usage usage) {
    from = usage.option("--from", "T", String.class, "The range's start, in the pipeline's zone.");
    until = usage.option("--until", "T", String.class, "The first time after the range.");
    scope =
        usage.repeated(
            "--scope", "V", String.class, "A scope value, as V or COLUMN=V. Repeatable.");
  }

  boolean isGiven() {
    return from.get().isPresent() || until.get().isPresent() || !scope.get().isEmpty();
  }

  IntervalSelection of(Pipeline pipeline) {
    Intervals intervals =
        pipeline
            .intervals()
            .orElseThrow(
                () ->
                    Arguments.misuse(
                        pipeline
                            + " has no intervals, which --from, --until and --scope select from.",
                        "To rebuild a part of it, use --where."));
    IntervalSelection part = IntervalSelection.all();
    part = from.get().map(intervals::parseTime).map(part::from).orElse(part);
    part = until.get().map(intervals::parseTime).map(part::until).orElse(part);
    for (String value : scope.get()) {
      part = part.scope(value);
    }
    return part;
  }
}
