package dev.freshet.cli;

import dev.freshet.IntervalSelection;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that select a part of a pipeline's intervals. */
final class RangeOptions {
  @Option(
      names = "--from",
      paramLabel = "T",
      description = "The range's start, in the pipeline's zone.")
  @Nullable String from;

  @Option(names = "--until", paramLabel = "T", description = "The first time after the range.")
  @Nullable String until;

  @Option(
      names = "--scope",
      paramLabel = "V",
      description = "A scope value, as V or COLUMN=V. Repeatable.")
  List<String> scope = new ArrayList<>();

  boolean isGiven() {
    return from != null || until != null || !scope.isEmpty();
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
    part = from == null ? part : part.from(intervals.parseTime(from));
    part = until == null ? part : part.until(intervals.parseTime(until));
    for (String value : scope) {
      part = part.scope(value);
    }
    return part;
  }
}
