package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.view.prune.Restriction;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** A part of a query that gives rows. Immutable, and shared where the SQL says the same twice. */
public abstract sealed class ViewNode
    permits ScanNode, JoinNode, UnionNode, KeyedNode, AdditiveNode, WholeNode {
  private final Heading heading;
  private final List<ViewNode> children;
  private final Set<String> inputs = new TreeSet<>();

  /**
   * What a node is called and what it gives.
   *
   * @param name the same for the same SQL over the same types; it names the node's state
   * @param collated the columns that may have a collation, and so equal texts of other bytes
   */
  public record Heading(String name, List<Field> fields, Set<String> collated) {}

  ViewNode(Heading heading, List<ViewNode> children, Set<String> ownInputs) {
    this.heading = heading;
    this.children = children;
    inputs.addAll(ownInputs);
    children.forEach(child -> inputs.addAll(child.inputs));
  }

  /** Empty if nothing changed. Ask {@link Evaluation#changeOf}, which does this once. */
  abstract Optional<RowChange> change(Evaluation evaluation);

  /**
   * A relation of its rows as they are now: all that the restriction asks for, and perhaps more.
   *
   * @param wanted by plain columns
   */
  abstract String restrict(Evaluation evaluation, Restriction wanted);

  /** How the node is kept, in a few words. */
  public abstract String describe();

  /** Whether it has a table of state. */
  public boolean isStored() {
    return false;
  }

  /** Whether asking for all its rows reads all of an input. */
  public boolean readsInputWhole() {
    return !isStored() && children.stream().anyMatch(ViewNode::readsInputWhole);
  }

  /** Whether its rows over a union of the input's rows are the union of its rows over each. */
  public boolean isLinearIn(String input) {
    return false;
  }

  /**
   * For a node that {@link #isLinearIn is linear in} the input: its rows over any part of some rows
   * of that input. The other inputs are restricted to those rows, once.
   */
  UnaryOperator<String> linearOver(Evaluation evaluation, String input, String rows) {
    throw new IllegalStateException(describe() + " is not linear in " + input);
  }

  /** A relation of at least the values that these columns have in the rows of its change. */
  Optional<String> touched(Evaluation evaluation, List<Field> columns) {
    return evaluation
        .settledChangeOf(this)
        .map(change -> RowChange.project(change.rows(), columns));
  }

  /**
   * A value of its rows, as a term over the row of the input that they come from. Empty unless the
   * node can be computed for each such value by itself.
   *
   * @param value over its own columns
   */
  public Optional<Term> apartBy(Term value, String input) {
    return Optional.empty();
  }

  /** How a child's rows are found when something else changes, or nothing if they need not be. */
  public String describeReading(ViewNode child) {
    return "";
  }

  /** The columns that SQL over it may name. */
  public List<Field> visibleFields() {
    return fields();
  }

  /** The columns of its relations. */
  public final List<Field> fields() {
    return heading.fields();
  }

  /** The columns whose equal values are equal to an index or a state too. */
  public final List<Field> plainFields() {
    return fields().stream().filter(field -> !heading.collated().contains(field.name())).toList();
  }

  final Heading heading() {
    return heading;
  }

  public final String name() {
    return heading.name();
  }

  public final List<ViewNode> children() {
    return children;
  }

  /** The inputs that it depends on, the clock among them. */
  public final Set<String> inputs() {
    return inputs;
  }
}
