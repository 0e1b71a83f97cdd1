package dev.freshet.strategies;

import dev.freshet.spi.Binding;
import dev.freshet.spi.Column;
import dev.freshet.spi.Option;
import dev.freshet.spi.Request;
import dev.freshet.spi.Strategy;
import java.util.List;
import java.util.Optional;

/** Keeps one row for each key. */
public final class Merge implements Strategy {
  @Override
  public String name() {
    return "merge";
  }

  @Override
  public String description() {
    return "Keeps one row for each key.";
  }

  @Override
  public List<Option<?>> options() {
    return Keyed.OPTIONS;
  }

  @Override
  public Binding bind(Request request) {
    Keyed keyed = Keyed.of(request, name());
    Optional<Column> interval =
        request.intervalColumn().filter(column -> !request.key().contains(column));
    if (interval.isPresent()) {
      requireOrderAcrossIntervals(keyed, interval.get());
    }
    if (!keyed.sequence().isEmpty()) {
      return keyed.followsDelta() && keyed.policy() == OnSourceDelete.APPLY
          ? new LiveEventMerge(keyed)
          : new EventMerge(keyed);
    }
    return new TableMerge(keyed);
  }

  /** A key without the interval column has rows in several intervals, which load in any order. */
  private static void requireOrderAcrossIntervals(Keyed keyed, Column interval) {
    String problem = "has a key without the interval column '" + interval.name() + "'";
    if (keyed.sequence().isEmpty() || keyed.sequence().contains(Keyed.COMMIT)) {
      throw Requests.invalid(
          keyed.request(),
          problem + ", so two intervals could claim one key",
          "Add the column to 'key', or set options.sequence_by to output columns that say which row wins.");
    }
    if (keyed.policy() == OnSourceDelete.APPLY) {
      throw Requests.invalid(
          keyed.request(),
          problem + ", so one interval cannot show that a key has left the source",
          "Remove options.on_source_delete, and mark deletes with options.delete_when.");
    }
  }
}
