package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/** The time that a run takes for the present. */
final class AsOfOption {
  private final Supplier<Optional<Instant>> time;

  AsOfOption(Usage usage) {
    time =
        usage.option(
            "--as-of",
            "T",
            Instant.class,
            "The time of an extract and of the SQL's clock, in UTC unless it has an offset. Default: now.");
  }

  boolean isGiven() {
    return time.get().isPresent();
  }

  /** Where a chain has an extract, the time is meant for that and not for intervals. */
  RunOptions addTo(RunOptions options, Chain chain, Pipeline pipeline) {
    boolean isForOthers =
        pipeline.intervals().isPresent()
            && chain.pipelines().stream().anyMatch(AsOfOption::loadsAnExtract);
    return isForOthers ? options : time.get().map(options::asOf).orElse(options);
  }

  private static boolean loadsAnExtract(Pipeline pipeline) {
    return pipeline.source().extract().isPresent() && pipeline.intervals().isEmpty();
  }
}
