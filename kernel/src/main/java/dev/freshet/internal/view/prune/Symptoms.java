package dev.freshet.internal.view.prune;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Node;
import dev.freshet.internal.sql.Node.Join;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.sql.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds a query's {@link Symptom}, through any CTEs and subqueries that only filter and compute.
 *
 * <pre>
 * from t where x &lt; 0                                    => Present
 * from t group by k having count(*) > 1                 => Repeated
 * from t anti join p on t.k = p.id                      => Unmatched
 * from t left join p on t.k = p.id where p.id is null   => Unmatched
 * </pre>
 */
public final class Symptoms {
  /** A step, and the conditions of the plain SELECTs above it. */
  private record Filtered(Node step, List<Term> conditions) {
    static Filtered from(Node node, List<Term> above) {
      return node instanceof Node.Select select
              && select.groupings().isEmpty()
              && select.subqueries().isEmpty()
              && select.shaping().equals(select.where())
          ? from(select.from(), both(above, select.where()))
          : new Filtered(node, above);
    }
  }

  private final Session session;
  private final Query query;

  private Symptoms(Session session, Query query) {
    this.session = session;
    this.query = query;
  }

  /** Empty for any other form, and for SQL that reads the clock. It reads no rows. */
  public static Optional<Symptom> of(Session session, Query query) {
    Symptoms symptoms = new Symptoms(session, query);
    Filtered top = Filtered.from(query.root(), List.of());
    if (top.step() instanceof Node.Select select) {
      return symptoms.repeated(select, top.conditions());
    }
    if (top.step() instanceof Join join) {
      return symptoms.unmatched(join, top.conditions());
    }
    return symptoms.rows(top, List.of()).map(Symptom.Present::new);
  }

  private Optional<Symptom> repeated(Node.Select select, List<Term> above) {
    if (select.groupings().size() != 1
        || !select.groupings().get(0).name().equals("GROUP BY")
        || !select.subqueries().isEmpty()
        || both(above, select.shaping()).stream().noneMatch(Symptoms::needsTwoRows)) {
      return Optional.empty();
    }
    List<Term> keys = select.groupings().get(0).keys().stream().distinct().toList();
    return rows(Filtered.from(select.from(), select.where()), keys)
        .filter(any -> areColumns(keys))
        .map(Symptom.Repeated::new);
  }

  private Optional<Symptom> unmatched(Join join, List<Term> above) {
    List<Term> childKeys = new ArrayList<>();
    List<Term> parentKeys = new ArrayList<>();
    for (Term condition : join.on()) {
      if (!(condition instanceof Term.Call call && call.is("COMPARE_EQUAL", 2))) {
        return Optional.empty();
      }
      int parent = join.right().uses().containsAll(Terms.uses(call.inputs().subList(1, 2))) ? 1 : 0;
      parentKeys.add(call.inputs().get(parent));
      childKeys.add(call.inputs().get(1 - parent));
    }
    List<Term> others = above.stream().filter(term -> !isMissing(term, parentKeys)).toList();
    boolean keepsUnmatched =
        join.kind() == Join.Kind.ANTI
            || (join.kind() == Join.Kind.LEFT && others.size() < above.size());
    if (join.isAsOf() || !keepsUnmatched || !areColumns(parentKeys)) {
      return Optional.empty();
    }
    Optional<Symptom.Rows> child = rows(Filtered.from(join.left(), others), childKeys);
    Optional<Symptom.Rows> parent = rows(Filtered.from(join.right(), List.of()), parentKeys);
    return child.isPresent() && parent.isPresent() && types(child.get()).equals(types(parent.get()))
        ? Optional.of(new Symptom.Unmatched(child.get(), parent.get()))
        : Optional.empty();
  }

  /** Empty unless the step is an input, and all the terms can be written over one row of it. */
  private Optional<Symptom.Rows> rows(Filtered filtered, List<Term> keys) {
    List<Term> terms = both(filtered.conditions(), keys);
    if (!(filtered.step() instanceof Node.Scan scan)
        || !Set.of(scan.use()).containsAll(Terms.uses(terms))
        || !query.placeholders().namesIn(terms).isEmpty()) {
      return Optional.empty();
    }
    String input = scan.use().input();
    Operands operands =
        Operands.of(session, terms, Map.of(input, query.usedColumns(input)), query.placeholders());
    List<Operand> conditions =
        filtered.conditions().stream()
            .flatMap(term -> operands.find(term).stream())
            .filter(operand -> operand.type().equals("BOOLEAN"))
            .toList();
    List<Operand> values = keys.stream().flatMap(term -> operands.find(term).stream()).toList();
    return Optional.of(new Symptom.Rows(input, conditions, values))
        .filter(any -> conditions.size() + values.size() == terms.size());
  }

  private static boolean needsTwoRows(Term condition) {
    return condition instanceof Term.Call call
        && call.is("COMPARE_GREATERTHAN", 2)
        && Terms.isCount(call.inputs().get(0))
        && Terms.literal(call.inputs().get(1)).equals(Optional.of("1"));
  }

  /** A key that has joined is not null, so this holds only where the join has found no row. */
  private static boolean isMissing(Term condition, List<Term> parentKeys) {
    return condition instanceof Term.Call call
        && call.is("OPERATOR_IS_NULL", 1)
        && parentKeys.contains(call.inputs().get(0));
  }

  private static boolean areColumns(List<Term> keys) {
    return !keys.isEmpty()
        && keys.stream().allMatch(Term.Leaf.class::isInstance)
        && Set.copyOf(keys).size() == keys.size();
  }

  private static List<String> types(Symptom.Rows rows) {
    return rows.keys().stream().map(Operand::type).toList();
  }

  private static List<Term> both(List<Term> first, List<Term> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
