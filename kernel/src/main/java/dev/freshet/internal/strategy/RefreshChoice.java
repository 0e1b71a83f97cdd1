package dev.freshet.internal.strategy;

import dev.freshet.Refresh;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.ClockMove;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.view.RefreshCosts;
import dev.freshet.internal.view.Tree;
import dev.freshet.internal.view.node.ReadBudget;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Chooses between following the changes and recomputing.
 *
 * @param isAccepted whether this very run goes on past a change of the pipeline or the target
 */
public record RefreshChoice(
    Program program, Inputs inputs, TargetState target, boolean isAccepted) {
  /** Whether a recompute would leave the same rows. */
  public boolean isFree() {
    return program.keeping().recomputesTheSame() && !departs();
  }

  /** Whether the stored rows differ from the SQL's by the user's wish, or may. */
  public boolean departs() {
    return target.progress().isEmpty() || target.signature().departs() || isAccepted;
  }

  /** Whether {@link #whyRecompute} may give a reason. */
  public boolean mayRecompute() {
    return program.pipeline().refresh() == Refresh.FULL || weighs();
  }

  /** Why not to follow these changes, as far as that can be told without reading a row. */
  public Optional<String> whyRecompute(Advance changes, ClockMove clock) {
    if (program.pipeline().refresh() == Refresh.FULL) {
      return Optional.of("it has 'refresh: full'");
    }
    if (!weighs()) {
      return Optional.empty();
    }
    Set<String> changed = new HashSet<>(changes.byInput().keySet());
    if (clock.moves()) {
      changed.add(Placeholders.CLOCK);
    }
    return program
        .view()
        .tree()
        .obstacleTo(changed)
        .map(Tree.Obstacle::clause)
        .or(() -> costs().whyRecompute(changes));
  }

  /** What following these changes may read. */
  public ReadBudget budget(Advance advance) {
    return advance instanceof Advance.Changes && weighs()
        ? costs().budget(advance)
        : ReadBudget.unlimited();
  }

  private boolean weighs() {
    return program.pipeline().refresh() == Refresh.AUTO && isFree();
  }

  private RefreshCosts costs() {
    return new RefreshCosts(
        inputs,
        program.view().tree().root().inputs(),
        program.query().repeatedInputs(),
        target.files().stream().mapToLong(DataFile::size).sum());
  }
}
