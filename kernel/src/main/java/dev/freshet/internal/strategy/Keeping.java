package dev.freshet.internal.strategy;

import static java.util.Objects.requireNonNull;

import dev.freshet.Pipeline;
import dev.freshet.internal.input.Following;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Request;
import java.util.Set;
import java.util.TreeSet;

/** The ways in which a pipeline's strategy lets its target be kept current, whatever the SQL. */
public record Keeping(Pipeline pipeline, Request.Origin origin, Contract contract) {
  public Following following() {
    Set<String> unrestated = new TreeSet<>(pipeline.lookups().keySet());
    unrestated.removeIf(name -> requireNonNull(pipeline.lookups().get(name)).restates());
    boolean recomputes = !contract.has(Trait.CANNOT_RESYNC) || resyncsByRebuilding();
    return new Following(
        pipeline.toString(),
        contract.feed(),
        recomputes,
        recomputes && pipeline.source().resyncs(),
        unrestated,
        pipeline.hasSource());
  }

  /**
   * Whether the strategy would take a whole load for new rows, though it keeps just the SQL's. It
   * has to find those again to remove them, so they must stay current, and a rebuild loses nothing.
   */
  public boolean resyncsByRebuilding() {
    return contract.has(Trait.CANNOT_RESYNC) && mirrors() && contract.states().isEmpty();
  }

  /** Whether the target has the SQL's rows and no others. */
  public boolean mirrors() {
    return !contract.has(Trait.ADDS_ONLY) && !contract.has(Trait.KEEPS_HISTORY);
  }

  /** Whether a recompute leaves the same rows as following the changes does. */
  public boolean recomputesTheSame() {
    Following following = following();
    return mirrors()
        && following.recomputes()
        && following.unrestated().isEmpty()
        && !following.keepsCommitsApart();
  }

  /** Whether the strategy is told of rows that go, and so needs the very rows that it was given. */
  boolean retracts() {
    return origin == Request.Origin.DELTA
        && contract.feed() != Feed.WHOLE
        && contract.feed() != Feed.GROUPS;
  }
}
