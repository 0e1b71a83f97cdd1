package dev.freshet.strategies;

import dev.freshet.spi.Binding;
import dev.freshet.spi.Option;
import dev.freshet.spi.Request;
import dev.freshet.spi.Strategy;
import java.util.List;

/** Keeps one row for each version of a key, with the range in which it was valid. */
public final class Scd2 implements Strategy {
  @Override
  public String name() {
    return "scd2";
  }

  @Override
  public String description() {
    return "Keeps one row for each version of a key, with _valid_from and _valid_to.";
  }

  @Override
  public List<Option<?>> options() {
    return Keyed.OPTIONS;
  }

  @Override
  public Binding bind(Request request) {
    Requests.refuseIntervals(request, name());
    Keyed keyed = Keyed.of(request, name());
    if (keyed.sequence().isEmpty()) {
      return new TableHistory(keyed);
    }
    if (keyed.sequence().size() > 1) {
      throw Requests.invalid(
          request,
          "has several columns in options.sequence_by, and scd2 stores one value as _valid_from",
          "Name one column, or compute one in the SQL.");
    }
    if (keyed.policy() == OnSourceDelete.APPLY) {
      throw Requests.invalid(
          request,
          "applies source deletes to a log of events, and a removed row has no sequence at which to end its version",
          "Mark deletes with options.delete_when, or remove options.sequence_by to date versions by their load.");
    }
    return new EventHistory(keyed);
  }
}
