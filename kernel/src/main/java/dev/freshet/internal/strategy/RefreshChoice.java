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
import dev.freshet.internal.view.node.BetterRecomputed;
import dev.freshet.internal.view.node.ReadBudget;
import dev.freshet.internal.view.rule.JoinKey;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Chooses between following the changes and recomputing.
 *
 * @param isAccepted whether this very run goes on past a change of the pipeline or the target
 */
public record RefreshChoice(
    Program program, Inputs inputs, TargetState target, boolean isAccepted) {
  private static final String TO_STORE_GROUPS =
      "it now stores an input in groups, which makes the next small changes cheap";

  /** Any other recompute leaves the groups out, since the next run may well be one too. */
  public static boolean isToStoreGroups(Advance advance) {
    return advance instanceof Advance.Resync whole && whole.reason().equals(TO_STORE_GROUPS);
  }

  /** Whether the SQL would gain by an input in groups, and the target does not have them. */
  public boolean lacksGroups() {
    Tree tree = program.view().tree();
    return !tree.options().grouped().isEmpty()
        && new ViewStates(inputs.scans(), target.location(), target.recorded().states())
                .kept(tree)
                .size()
            < tree.stored().size();
  }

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
        .or(() -> costs().whyRecompute(changes))
        .or(() -> byScatteredKeys(changes));
  }

  private Optional<String> byScatteredKeys(Advance changes) {
    List<JoinKey> keys =
        program.view().tree().options().grouped().stream()
            .filter(key -> changes.byInput().containsKey(key.input()))
            .toList();
    if (keys.isEmpty() || !inputs.scans().index().limits().weighs()) {
      return Optional.empty();
    }
    if (costs().isSlight(changes)) {
      return Optional.of(TO_STORE_GROUPS).filter(any -> lacksGroups());
    }
    return Optional.of(BetterRecomputed.SCATTERED)
        .filter(any -> lacksGroups() || keys.stream().anyMatch(this::sparesLittle));
  }

  /** Several columns make nearly a group for each row, and a second use scans the input anyway. */
  private boolean sparesLittle(JoinKey key) {
    return key.columns().size() > 1 || program.query().repeatedInputs().contains(key.input());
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
