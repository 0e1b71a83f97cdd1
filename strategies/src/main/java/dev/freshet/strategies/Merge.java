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
    if (!keyed.sequence().isEmpty()) {
      return keyed.followsDelta() && keyed.policy() == OnSourceDelete.APPLY
          ? new LiveEventMerge(keyed)
          : new EventMerge(keyed);
    }
    Optional<Column> interval =
        request.intervalColumn().filter(column -> !request.key().contains(column));
    if (interval.isPresent()) {
      throw Requests.invalid(
          request,
          "has a key without the interval column '"
              + interval.get().name()
              + "', so two intervals could claim one key",
          "Add the column to 'key', or set options.sequence_by to say which row wins.");
    }
    return new TableMerge(keyed);
  }
}
