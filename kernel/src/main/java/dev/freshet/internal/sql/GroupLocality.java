package dev.freshet.internal.sql;

import dev.freshet.internal.sql.Node.Join;
import dev.freshet.internal.sql.Term.Call;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Proves that the SQL over the source equals the union of the SQL over each group, and that each
 * output row carries its group.
 *
 * <p>Every row of a step must come from the source rows of one group. The step's <em>anchors</em>
 * are the uses of the source from whose columns that group can still be computed.
 */
final class GroupLocality {
  private final Map<String, Term> groups;
  private final String subject;

  /**
   * @param groups each group's output column, with its expression over any one use of the source
   */
  GroupLocality(Map<String, Term> groups, String subject) {
    this.groups = groups;
    this.subject = subject;
  }

  void require(Node query, Function<String, Term> outputs) {
    if (!query.readsSource()) {
      throw crosses("it does not read 'source'");
    }
    Set<Use> anchors = anchors(query, List.of());
    groups.forEach(
        (column, group) -> {
          if (!Terms.cases(List.of(outputs.apply(column))).stream()
              .allMatch(output -> isGroup(output.get(0), group, anchors))) {
            throw new FreshetException(
                ErrorCode.SQL_CROSSES_GROUPS,
                subject
                    + " has an output column '"
                    + column
                    + "' that is not known to hold the value that group_by gives for it.",
                "Write the same expression over the source's columns in both places.");
          }
        });
  }

  /**
   * @param filters conditions that the step's rows must meet further up
   */
  private Set<Use> anchors(Node node, List<Term> filters) {
    if (node instanceof Node.Scan scan) {
      return Set.of(scan.use());
    }
    if (node instanceof Node.Select select) {
      return anchors(select);
    }
    if (node instanceof Join join) {
      return anchors(join, filters);
    }
    if (node instanceof Node.SetOperation operation) {
      Set<Use> anchors = new HashSet<>();
      for (Node branch : operation.children()) {
        if (!branch.readsSource()) {
          throw crosses("a branch of " + operation.name() + " does not read 'source'");
        }
        anchors.addAll(anchors(branch, List.of()));
      }
      if (!operation.isUnionAll()) {
        requireKeys(new Node.Grouping(operation.name(), operation.shaping()), anchors);
      }
      return anchors;
    }
    throw crosses("it has " + ((Node.Other) node).name() + " over the rows of 'source'");
  }

  private Set<Use> anchors(Node.Select select) {
    if (!select.from().readsSource()) {
      throw crosses("it reads 'source' in a subquery, but not in the FROM clause around it");
    }
    Set<Use> anchors = anchors(select.from(), select.where());
    select.groupings().forEach(grouping -> requireKeys(grouping, anchors));
    for (Node.Subquery subquery : select.subqueries()) {
      if (subquery.node().readsSource() && !isCorrelated(subquery.node(), anchors)) {
        throw crosses(
            "a subquery reads 'source' without an equality on each group to the row around it");
      }
    }
    return anchors;
  }

  /**
   * Whether the subquery's WHERE keeps it to the outer row's group, before it combines any rows.
   */
  private boolean isCorrelated(Node subquery, Set<Use> outer) {
    return subquery instanceof Node.Select select
        && select.from().readsSource()
        && select.subqueries().stream().noneMatch(inner -> inner.node().readsSource())
        && equatesGroups(select.where(), anchors(select.from(), select.where()), outer);
  }

  private Set<Use> anchors(Join join, List<Term> filters) {
    boolean inner = join.kind() == Join.Kind.INNER && !join.isAsOf();
    List<Term> conditions =
        inner ? Stream.concat(filters.stream(), join.on().stream()).toList() : join.on();
    List<Term> below = inner ? conditions : List.of();
    if (!join.left().readsSource() || !join.right().readsSource()) {
      RowWise.oneSided(join)
          .ifPresent(
              obstacle -> {
                throw crosses(obstacle);
              });
      return anchors(join.left().readsSource() ? join.left() : join.right(), below);
    }
    Set<Use> left = anchors(join.left(), below);
    if (join.kind() != Join.Kind.RIGHT
        && join.kind() != Join.Kind.FULL
        && isCorrelated(join.right(), left)) {
      return left;
    }
    Set<Use> right = anchors(join.right(), below);
    if (join.kind() == Join.Kind.FULL || !equatesGroups(conditions, left, right)) {
      throw crosses(
          join.kind() == Join.Kind.FULL
              ? "it has 'source' on both sides of a FULL join"
              : "it joins 'source' to itself without an equality on each group");
    }
    return switch (join.kind()) {
      case INNER -> Stream.concat(left.stream(), right.stream()).collect(Collectors.toSet());
      case RIGHT -> right;
      default -> left;
    };
  }

  private boolean equatesGroups(List<Term> conditions, Set<Use> left, Set<Use> right) {
    return Terms.cases(conditions).stream()
        .allMatch(
            all ->
                groups.values().stream()
                    .allMatch(
                        group ->
                            Terms.isConstant(group)
                                || all.stream()
                                    .anyMatch(
                                        condition -> equates(condition, group, left, right))));
  }

  private static boolean equates(Term condition, Term group, Set<Use> left, Set<Use> right) {
    if (!(condition instanceof Call call)
        || !call.name().matches("COMPARE_EQUAL|COMPARE_NOT_DISTINCT_FROM")) {
      return false;
    }
    Term a = call.inputs().get(0);
    Term b = call.inputs().get(1);
    if (!anonymous(a).equals(anonymous(b))
        && !(Truncation.of(a).isPresent()
            && Truncation.of(anonymous(a)).equals(Truncation.of(anonymous(b))))) {
      return false;
    }
    return (decide(List.of(a), group, left) && decide(List.of(b), group, right))
        || (decide(List.of(b), group, left) && decide(List.of(a), group, right));
  }

  private void requireKeys(Node.Grouping grouping, Set<Use> anchors) {
    groups.forEach(
        (column, group) -> {
          if (!Terms.cases(grouping.keys()).stream()
              .allMatch(keys -> decide(keys, group, anchors))) {
            throw crosses(
                grouping.name() + " combines rows with different values of '" + column + "'");
          }
        });
  }

  /** Whether rows that agree on the keys are of one group. */
  private static boolean decide(List<Term> keys, Term group, Set<Use> anchors) {
    return anchors.stream().anyMatch(anchor -> follows(over(group, anchor), keys));
  }

  private static boolean follows(Term term, List<Term> keys) {
    Optional<Truncation> wanted = Truncation.of(term);
    return keys.contains(term)
        || (term instanceof Call && term.inputs().stream().allMatch(input -> follows(input, keys)))
        || (wanted.isPresent()
            && keys.stream()
                .flatMap(key -> Truncation.of(key).stream())
                .anyMatch(
                    key ->
                        key.time().equals(wanted.get().time())
                            && key.unit().fitsIn(wanted.get().unit())));
  }

  private static boolean isGroup(Term output, Term group, Set<Use> anchors) {
    return anchors.stream()
        .map(anchor -> over(group, anchor))
        .anyMatch(
            wanted ->
                wanted.equals(output)
                    || (Truncation.of(wanted).isPresent()
                        && Truncation.of(wanted).equals(Truncation.of(output))));
  }

  private static Term anonymous(Term term) {
    return over(term, new Use(0, Query.SOURCE));
  }

  /** The same expression over another use. */
  private static Term over(Term term, Use use) {
    if (term instanceof Term.Leaf leaf) {
      return new Term.Leaf(use, leaf.field());
    }
    return term instanceof Call call
        ? new Call(call.shape(), call.inputs().stream().map(input -> over(input, use)).toList())
        : term;
  }

  private FreshetException crosses(String cause) {
    return new FreshetException(
        ErrorCode.SQL_CROSSES_GROUPS,
        subject
            + " cannot be computed one group of ("
            + String.join(", ", groups.keySet())
            + ") at a time: "
            + cause
            + ".",
        "Put each group_by expression in every GROUP BY and PARTITION BY, choose a coarser group_by, or use the 'replace' strategy.");
  }
}
