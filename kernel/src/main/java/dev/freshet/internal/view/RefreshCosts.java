package dev.freshet.internal.view;

import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.InputChange;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.view.node.ReadBudget;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;

/**
 * Weighs following the changes against recomputing, by sizes that the logs give. It reads no rows.
 *
 * @param repeated the inputs that the SQL reads more than once
 * @param targetBytes what a recompute reads of the target, to find the differences
 */
public record RefreshCosts(
    Inputs inputs, Set<String> used, Set<String> repeated, long targetBytes) {
  /** Below this, fixed costs decide, and no input's list of files is worth loading. */
  private static final long LEAST_WEIGHED = 256 << 10;

  /**
   * What a byte of change takes, beside a byte that is only scanned: its rows are audited, held,
   * summed and joined. Measured on TPC-H.
   */
  private static final double CHANGED_WEIGHT = 12;

  /** The same for a byte of the target, whose row a recompute hashes and compares. */
  private static final double TARGET_WEIGHT = 6;

  private static final long SLIGHT_IS_ONE_IN = 1000;
  private static final long LITTLE_IS_ONE_IN = 50;
  private static final double MOST_READ = 0.7;
  private static final double MOST_WASTED = 0.15;

  /** Why a recompute is expected to be cheaper than following these changes, if it is. */
  public Optional<String> whyRecompute(Advance changes) {
    long changed = changedBytes(changes);
    double beyondTheTarget = CHANGED_WEIGHT * changed - TARGET_WEIGHT * targetBytes;
    if (changed < LEAST_WEIGHED || beyondTheTarget <= 0) {
      return Optional.empty();
    }
    long all = recomputeBytes();
    return beyondTheTarget < all - targetBytes
        ? Optional.empty()
        : Optional.of(
            "the changes come to about %s%% of the bytes that a recompute reads"
                .formatted(Math.round(100.0 * changed / Math.max(1, all))));
  }

  /** Whether the changes are next to nothing beside what a recompute reads. */
  public boolean isSlight(Advance changes) {
    return SLIGHT_IS_ONE_IN * changedBytes(changes) <= recomputeBytes();
  }

  /** What a step may read before a recompute is the better way. */
  public ReadBudget budget(Advance changes) {
    return new ReadBudget(
        changedBytes(changes),
        Math.max(LEAST_WEIGHED, (long) (MOST_READ * targetBytes)),
        this::recomputeBytes,
        repeated,
        () -> touchesLittleOfOneInput(changes),
        MOST_READ,
        MOST_WASTED);
  }

  private boolean touchesLittleOfOneInput(Advance changes) {
    Set<String> changed = changes.byInput().keySet();
    return changed.size() == 1
        && Collections.disjoint(changed, repeated)
        && LITTLE_IS_ONE_IN * changedBytes(changes)
            <= inputs.open(changed.iterator().next()).bytes();
  }

  private long recomputeBytes() {
    return targetBytes
        + inputs.byName().keySet().stream()
            .filter(used::contains)
            .mapToLong(name -> inputs.open(name).bytes())
            .sum();
  }

  private static long changedBytes(Advance changes) {
    return changes.byInput().values().stream().mapToLong(InputChange::estimatedBytes).sum();
  }
}
