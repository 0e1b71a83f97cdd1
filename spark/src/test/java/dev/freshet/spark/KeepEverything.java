package dev.freshet.spark;

import dev.freshet.spi.Binding;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Request;
import dev.freshet.spi.Strategy;
import java.util.List;

/** A third party's strategy, which the cluster gets only as a jar. */
public final class KeepEverything implements Strategy, Binding {
  private final List<Column> output;

  public KeepEverything() {
    this(List.of());
  }

  private KeepEverything(List<Column> output) {
    this.output = output;
  }

  @Override
  public String name() {
    return "keep-everything";
  }

  @Override
  public String description() {
    return "Adds every row image that the source ever gains.";
  }

  @Override
  public Binding bind(Request request) {
    return new KeepEverything(request.output());
  }

  @Override
  public Contract contract() {
    return Contract.of(Feed.PER_COMMIT, output).with(Contract.Trait.ADDS_ONLY);
  }

  @Override
  public Plan plan(Load load) {
    return Plan.of(Edit.none().adding("from " + load.rows() + " where " + Load.COUNT + " > 0"));
  }
}
