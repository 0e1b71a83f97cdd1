package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Sizes;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.sql.Terms;
import dev.freshet.internal.view.prune.JoinPaths;
import dev.freshet.internal.view.prune.Operand;
import dev.freshet.internal.view.prune.Restriction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A SELECT that combines no rows: filters, expressions, joins of any kind and subqueries. With one
 * table it is simply linear. See {@link JoinBlock} for its change.
 */
public final class JoinNode extends ViewNode {
  private final Template template;
  private final List<JoinBlock> added;
  private final List<JoinBlock> subtracted;

  /**
   * A node of one or more blocks.
   *
   * @param added with {@code subtracted}, blocks whose rows come to the template's; there are
   *     several only for a FULL join
   */
  public JoinNode(
      Heading heading, Template template, List<JoinBlock> added, List<JoinBlock> subtracted) {
    super(heading, template.children(), template.ownInputs());
    this.template = template;
    this.added = added;
    this.subtracted = subtracted;
  }

  @Override
  Optional<RowChange> change(Evaluation evaluation) {
    List<RowChange> changes = new ArrayList<>();
    added.forEach(block -> block.change(evaluation).ifPresent(changes::add));
    subtracted.forEach(
        block -> block.change(evaluation).map(RowChange::reversed).ifPresent(changes::add));
    if (changes.isEmpty()) {
      return Optional.empty();
    }
    RowChange all = RowChange.together(changes);
    return Optional.of(
        subtracted.isEmpty() ? all : all.summed(evaluation.session(), evaluation.mayCollate()));
  }

  @Override
  String restrict(Evaluation evaluation, Restriction wanted) {
    Optional<String> start = only().flatMap(block -> start(evaluation, block.paths(), wanted));
    if (start.isEmpty()) {
      return only()
          .map(block -> block.plain().in(evaluation.session()))
          .orElse(template)
          .over(name -> sized(evaluation, name), evaluation.valuesNow(template.scalars()));
    }
    JoinBlock block = only().orElseThrow();
    ViewNode child = template.table(start.get());
    Restriction own =
        on(block.paths(), start.get(), wanted).and(block.paths().ownNeeds(start.get()));
    String rows =
        template.tables().size() == 1
            ? evaluation.exactly(child, own)
            : evaluation.fetch(child, own, Optional.empty()).now();
    return block.over(evaluation, start.get(), rows).apply(rows);
  }

  @Override
  public String describe() {
    String clock = template.readsClock() || !template.scalars().isEmpty() ? valueUse() : "";
    if (template.tables().size() <= 1) {
      return "linear: the changed rows" + clock;
    }
    return (subtracted.isEmpty() ? "join" : "full join")
        + ": the changed rows and those that join them"
        + clock;
  }

  @Override
  public String describeReading(ViewNode child) {
    List<String> columns = new ArrayList<>();
    boolean isWhole = false;
    for (JoinBlock block : added) {
      for (String name : template.tables().keySet()) {
        List<String> others =
            template.tables().keySet().stream().filter(other -> !other.equals(name)).toList();
        if (template.table(name).equals(child) && !others.isEmpty()) {
          List<String> sought = block.paths().soughtBy(name, others);
          columns.addAll(sought);
          isWhole |= sought.isEmpty();
        }
      }
    }
    if (isWhole) {
      return "read whole when the other side changes, as no condition bounds a column of it";
    }
    return columns.isEmpty()
        ? ""
        : "read within the change's values of ("
            + String.join(", ", columns.stream().distinct().toList())
            + ")";
  }

  /** A small table that everything else is tied to spares reading the others whole. */
  @Override
  public boolean readsInputWhole() {
    return super.readsInputWhole() && only().flatMap(block -> smallStart(block.paths())).isEmpty();
  }

  @Override
  public boolean isLinearIn(String input) {
    return linearTableOf(input).filter(name -> template.table(name).isLinearIn(input)).isPresent();
  }

  @Override
  UnaryOperator<String> linearOver(Evaluation evaluation, String input, String rows) {
    String start = linearTableOf(input).orElseThrow();
    UnaryOperator<String> below = template.table(start).linearOver(evaluation, input, rows);
    UnaryOperator<String> own = only().orElseThrow().over(evaluation, start, below.apply(rows));
    return part -> own.apply(below.apply(part));
  }

  /** Over one node, the touched values follow from the values that were touched there. */
  @Override
  Optional<String> touched(Evaluation evaluation, List<Field> columns) {
    List<Operand> origins = new ArrayList<>();
    only()
        .ifPresent(
            block ->
                columns.forEach(
                    column -> origin(block.paths(), column.name()).ifPresent(origins::add)));
    if (children().size() > 1
        || template.tables().size() != 1
        || template.readsClock()
        || origins.size() < columns.size()) {
      return super.touched(evaluation, columns);
    }
    List<String> values = new ArrayList<>();
    origins.forEach(
        origin -> values.add(origin.sql() + " as " + columns.get(values.size()).quoted()));
    List<Field> read =
        origins.stream().flatMap(origin -> origin.reads().stream()).distinct().toList();
    return children()
        .get(0)
        .touched(evaluation, read)
        .map(
            rows ->
                "(select " + String.join(", ", values) + " from " + rows + " " + Operand.ROW + ")");
  }

  @Override
  public Optional<Term> apartBy(Term value, String input) {
    Optional<String> table = linearTableOf(input);
    return table.flatMap(
        name ->
            Terms.replacing(
                    value,
                    column ->
                        origin(added.get(0).paths(), column.name())
                            .filter(operand -> operand.relation().equals(table))
                            .map(Operand::term))
                .flatMap(below -> template.table(name).apartBy(below, input)));
  }

  private Optional<JoinBlock> only() {
    return subtracted.isEmpty() ? Optional.of(added.get(0)) : Optional.empty();
  }

  /** The one table through which the input is read, if there is just one and it is linear. */
  private Optional<String> linearTableOf(String input) {
    List<String> reading =
        template.tables().keySet().stream()
            .filter(name -> template.table(name).inputs().contains(input))
            .toList();
    boolean isAlone =
        reading.size() == 1
            && template.scalars().values().stream()
                .noneMatch(child -> child.inputs().contains(input));
    return only()
        .filter(block -> isAlone && block.paths().linear().contains(reading.get(0)))
        .map(block -> reading.get(0));
  }

  /** The linear table to read first: the one that the keys say the most about. */
  private Optional<String> start(Evaluation evaluation, JoinPaths paths, Restriction wanted) {
    Optional<String> best = Optional.empty();
    int most = 0;
    for (String name : paths.linear()) {
      int strength = on(paths, name, wanted).strength();
      if (strength > most) {
        most = strength;
        best = Optional.of(name);
      }
    }
    return best.or(
        () ->
            evaluation.isStep() && super.readsInputWhole() ? smallStart(paths) : Optional.empty());
  }

  private Optional<String> smallStart(JoinPaths paths) {
    return paths.linear().stream()
        .filter(name -> !template.table(name).readsInputWhole())
        .filter(
            name ->
                template.tables().keySet().stream()
                    .allMatch(
                        other ->
                            !template.table(other).readsInputWhole()
                                || paths.from(name).contains(other)))
        .findFirst();
  }

  private Restriction on(JoinPaths paths, String table, Restriction wanted) {
    return wanted.through(
        column ->
            origin(paths, column).filter(operand -> operand.relation().equals(Optional.of(table))));
  }

  private Optional<Operand> origin(JoinPaths paths, String column) {
    return paths.column(fields().stream().map(Field::name).toList().indexOf(column));
  }

  /** DuckDB needs the tables' sizes to order a join. */
  private String sized(Evaluation evaluation, String name) {
    ViewNode child = template.table(name);
    String rows = evaluation.all(child);
    long size =
        child instanceof ScanNode && template.tables().size() > 1
            ? evaluation.input(child.name()).estimatedRows()
            : 0;
    return size == 0 ? rows : Sizes.sizedForJoins(rows, child.fields(), size);
  }

  private String valueUse() {
    String value = template.readsClock() ? "the clock" : "a subquery's value";
    return added.get(0).paths().moving().constants().isEmpty()
        ? "; as " + value + " moves, those between its old and new edges"
        : "; all rows when " + value + " changes";
  }
}
