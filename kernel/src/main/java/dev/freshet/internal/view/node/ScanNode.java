package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.sql.Terms;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.view.prune.Operand;
import dev.freshet.internal.view.prune.Restriction;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** An input. Keys become bounds, and bounds skip files and row groups. */
public final class ScanNode extends ViewNode {
  private final List<Field> declared;

  /**
   * A scan of some of the input's columns.
   *
   * @param used the columns that are read
   */
  public ScanNode(String input, List<Field> used, List<Field> declared) {
    super(new Heading(input, used, Set.of()), List.of(), Set.of(input));
    this.declared = declared;
  }

  @Override
  Optional<RowChange> change(Evaluation evaluation) {
    return evaluation.changeOfInput(name());
  }

  @Override
  String restrict(Evaluation evaluation, Restriction wanted) {
    return within(evaluation, wanted.bounds(evaluation.session()));
  }

  String within(Evaluation evaluation, List<Bounds> anyOf) {
    String rows = evaluation.read(name(), anyOf);
    return evaluation.input(name()).fields().equals(fields())
        ? rows
        : RowChange.project(rows, fields());
  }

  @Override
  public String describe() {
    return "scan " + name();
  }

  @Override
  public boolean readsInputWhole() {
    return true;
  }

  @Override
  public boolean isLinearIn(String input) {
    return name().equals(input);
  }

  @Override
  UnaryOperator<String> linearOver(Evaluation evaluation, String input, String rows) {
    return UnaryOperator.identity();
  }

  @Override
  Optional<String> touched(Evaluation evaluation, List<Field> columns) {
    return evaluation.changeOf(this).map(change -> RowChange.project(change.rows(), columns));
  }

  @Override
  public List<Field> visibleFields() {
    return declared;
  }

  @Override
  public Optional<Term> apartBy(Term value, String input) {
    return name().equals(input)
        ? Terms.replacing(value, column -> Optional.of(Operand.column(column).term()))
        : Optional.empty();
  }
}
