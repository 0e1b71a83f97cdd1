package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.sql.Terms;
import dev.freshet.internal.view.prune.Keys;
import dev.freshet.internal.view.prune.Operand;
import dev.freshet.internal.view.prune.Restriction;
import java.util.List;
import java.util.Optional;

/**
 * SQL that combines only rows with equal keys: any aggregate by groups, or a window with PARTITION
 * BY. Its change is its rows for the touched keys, less the rows that it had for them.
 *
 * <p>The latter are computed again too, unless the node is stored. It must be if its floats or ties
 * might not come out the same twice.
 */
public final class KeyedNode extends ViewNode {
  private final Template template;
  private final ViewNode child;
  private final List<Field> keys;
  private final String what;
  private final boolean isStored;

  /**
   * A node over its template's one table.
   *
   * @param template over one table
   * @param keys columns that the table and the result both have
   * @param what such as "window", for people to read
   */
  public KeyedNode(
      Heading heading, Template template, List<Field> keys, String what, boolean isStored) {
    super(heading, template.children(), template.ownInputs());
    this.template = template;
    this.child = template.tables().values().iterator().next();
    this.keys = keys;
    this.what = what;
    this.isStored = isStored;
  }

  @Override
  Optional<RowChange> change(Evaluation evaluation) {
    Optional<RowChange> below = evaluation.settledChangeOf(child);
    if (below.isEmpty()) {
      return Optional.empty();
    }
    Restriction touched =
        Restriction.of(List.of(Keys.sameAs(evaluation.session(), below.get().rows(), keys)));
    if (!isStored) {
      Versions members = evaluation.fetch(child, touched, below);
      evaluation.countRead(members.either());
      return Optional.of(
          RowChange.between(
              over(evaluation, members.now()), over(evaluation, members.before()), fields()));
    }
    String members = evaluation.fetch(child, touched, Optional.empty()).now();
    evaluation.countRead(members);
    StateTable state = state(evaluation);
    return Optional.of(state.change(state.fetch(touched), over(evaluation, members)));
  }

  @Override
  String restrict(Evaluation evaluation, Restriction wanted) {
    if (isStored) {
      evaluation.changeOf(this);
      return RowChange.project(state(evaluation).rows(wanted), fields());
    }
    // Only whole groups may be computed, so the child's rows must be exactly those of some keys.
    Restriction groups = wanted.through(this::key).cheapToTest(evaluation.session());
    return over(evaluation, groups.hasKeys() ? members(evaluation, groups) : evaluation.all(child));
  }

  @Override
  Optional<String> touched(Evaluation evaluation, List<Field> columns) {
    return !isStored && keys.containsAll(columns)
        ? child.touched(evaluation, columns)
        : super.touched(evaluation, columns);
  }

  @Override
  public Optional<Term> apartBy(Term value, String input) {
    return keys.containsAll(Terms.columns(value)) ? child.apartBy(value, input) : Optional.empty();
  }

  @Override
  public String describe() {
    return what + ": recomputes the touched groups" + (isStored ? "; stores its result" : "");
  }

  @Override
  public boolean isStored() {
    return isStored;
  }

  private String members(Evaluation evaluation, Restriction groups) {
    String members = evaluation.fetch(child, groups, Optional.empty()).now();
    evaluation.countRead(members);
    return members;
  }

  private Optional<Operand> key(String column) {
    return keys.stream().filter(key -> key.name().equals(column)).findFirst().map(Operand::column);
  }

  private StateTable state(Evaluation evaluation) {
    return evaluation.state(
        this, new StateTable.Layout(fields(), keys), () -> template.overAll(evaluation));
  }

  private String over(Evaluation evaluation, String rows) {
    return template.over(name -> rows, evaluation.valuesNow(template.scalars()));
  }
}
