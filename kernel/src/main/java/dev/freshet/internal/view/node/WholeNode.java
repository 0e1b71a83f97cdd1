package dev.freshet.internal.view.node;

import dev.freshet.internal.view.prune.Restriction;
import java.util.List;
import java.util.Optional;

/**
 * Any SQL that no rule can cut further. Its change is its whole result, less the one that it had.
 * That is cheap above an aggregate, whose result is stored, and a recompute above an input.
 */
public final class WholeNode extends ViewNode {
  private final Template template;
  private final String reason;
  private final boolean isStored;
  private final boolean picksBest;

  /**
   * A node over all rows of its template's tables.
   *
   * @param reason what makes it need all rows, such as "LIMIT"
   */
  public WholeNode(Heading heading, Template template, String reason, boolean isStored) {
    this(heading, template, reason, isStored, false);
  }

  private WholeNode(
      Heading heading, Template template, String reason, boolean isStored, boolean picksBest) {
    super(heading, template.children(), template.ownInputs());
    this.template = template;
    this.reason = reason;
    this.isStored = isStored;
    this.picksBest = picksBest;
  }

  /**
   * The same node, whose SQL is known to give a fixed number of its table's best rows as they are.
   * While none of those goes, only they and the added rows can be the best.
   */
  public WholeNode pickingBest() {
    return new WholeNode(heading(), template, reason, isStored, true);
  }

  public String reason() {
    return reason;
  }

  /** Whether every change makes it read all of an input. */
  public boolean isCostly() {
    return template.tables().values().stream().anyMatch(ViewNode::readsInputWhole);
  }

  @Override
  Optional<RowChange> change(Evaluation evaluation) {
    boolean isTouched = template.hasNewValues(evaluation);
    for (ViewNode child : template.tables().values()) {
      isTouched |= evaluation.settledChangeOf(child).isPresent();
    }
    if (!isTouched) {
      return Optional.empty();
    }
    if (!isStored) {
      return Optional.of(template.changeOverAll(evaluation));
    }
    StateTable state = state(evaluation);
    String before = state.fetch(Restriction.ALL);
    return Optional.of(
        state.change(
            before, amongBest(evaluation, before).orElseGet(() -> template.overAll(evaluation))));
  }

  /** Its rows, if the stored ones and the added ones are enough to tell. */
  private Optional<String> amongBest(Evaluation evaluation, String stored) {
    if (!picksBest) {
      return Optional.empty();
    }
    RowChange below = evaluation.settledChangeOf(children().get(0)).orElseThrow();
    String best = RowChange.project(stored, fields());
    String lost = "(from " + best + " intersect from " + below.removed() + ")";
    String candidates = "(from " + below.added() + " union all from " + best + ")";
    return Optional.of(template.over(name -> candidates, sql -> sql))
        .filter(any -> evaluation.session().count(lost) == 0);
  }

  @Override
  String restrict(Evaluation evaluation, Restriction wanted) {
    if (!isStored) {
      return template.overAll(evaluation);
    }
    evaluation.changeOf(this);
    return RowChange.project(state(evaluation).rows(wanted), fields());
  }

  @Override
  public String describe() {
    if (children().isEmpty()) {
      return template.readsClock() ? "constant until the clock changes" : "constant";
    }
    return reason
        + (isCostly() ? ": recomputed from all rows" : ": recomputed from the stored rows below")
        + (isStored ? "; stores its result" : "");
  }

  @Override
  public boolean isStored() {
    return isStored;
  }

  private StateTable state(Evaluation evaluation) {
    return evaluation.state(
        this, new StateTable.Layout(fields(), List.of()), () -> template.overAll(evaluation));
  }
}
