package dev.freshet.internal.sql;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Term.Call;
import dev.freshet.internal.sql.Term.Either;
import dev.freshet.internal.sql.Term.Leaf;
import dev.freshet.internal.sql.Term.Opaque;
import dev.freshet.internal.sql.Term.Padded;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Pure functions of terms. */
public final class Terms {
  private static final int MOST_CASES = 64;
  private static final int MOST_NODES = 300;

  private Terms() {}

  /** The terms and all that they are computed from, each once. */
  public static List<Term> closure(Collection<Term> terms) {
    Set<Term> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    List<Term> found = new ArrayList<>();
    Deque<Term> open = new ArrayDeque<>(terms);
    while (!open.isEmpty()) {
      Term term = open.pop();
      if (seen.add(term)) {
        found.add(term);
        open.addAll(term.inputs());
      }
    }
    return found;
  }

  /** The uses that the terms depend on. */
  public static Set<Use> uses(Collection<Term> terms) {
    Set<Use> uses = new LinkedHashSet<>();
    for (Term term : closure(terms)) {
      if (term instanceof Leaf leaf) {
        uses.add(leaf.use());
      } else if (term instanceof Opaque opaque) {
        uses.addAll(opaque.uses());
      } else if (term instanceof Padded padded) {
        uses.addAll(padded.uses());
      } else if (term instanceof Either either) {
        uses.addAll(either.uses());
      }
    }
    return uses;
  }

  /** Whether the term is made of columns and calls alone, and can therefore be written as SQL. */
  public static boolean isPlain(Term term) {
    return term instanceof Leaf
        || (term instanceof Call && term.inputs().stream().allMatch(Terms::isPlain));
  }

  /** The columns that the term is computed from. */
  public static List<Field> columns(Term term) {
    return closure(List.of(term)).stream()
        .filter(Leaf.class::isInstance)
        .map(leaf -> ((Leaf) leaf).field())
        .distinct()
        .toList();
  }

  /** Whether the term names a collation. */
  public static boolean isCollation(Term term) {
    return term instanceof Opaque opaque && opaque.kind() == Opaque.Kind.COLLATED;
  }

  /** Whether the term counts a group's rows, or some of them. */
  public static boolean isCount(Term term) {
    return term instanceof Opaque opaque && opaque.label().matches("count(_star)?\\(\\)");
  }

  /** The text of a string or number constant. */
  public static Optional<String> literal(Term term) {
    return term instanceof Call call
            && ParseTree.text(call.shape().path("literal"), "kind")
                .matches("STRING|INTEGER|NUMERIC")
        ? Optional.of(ParseTree.text(call.shape().path("literal"), "text"))
        : Optional.empty();
  }

  /** The parts that are joined by AND. */
  public static List<Term> conjuncts(Term condition) {
    return condition instanceof Call call && call.name().equals("CONJUNCTION_AND")
        ? call.inputs().stream().flatMap(part -> conjuncts(part).stream()).toList()
        : List.of(condition);
  }

  /** A comparison, by the parse tree's name for it. */
  public static Call comparison(String type, Term left, Term right) {
    ObjectNode shape = ParseTree.object().put("class", "COMPARISON").put("type", type);
    shape.set("left", hole(0));
    shape.set("right", hole(1));
    return new Call(shape, List.of(left, right));
  }

  /** The term for rows that come from the given branch of each set operation. */
  public static Term inBranches(Term term, Map<Integer, Integer> branches) {
    if (term instanceof Either either) {
      Integer branch = branches.get(either.operation());
      return branch == null ? term : inBranches(either.inputs().get(branch), branches);
    }
    if (term instanceof Padded padded) {
      return new Padded(inBranches(padded.value(), branches), padded.uses());
    }
    return term instanceof Call call
        ? new Call(call.shape(), inBranches(call.inputs(), branches))
        : term;
  }

  /** The same for several terms. */
  public static List<Term> inBranches(List<Term> terms, Map<Integer, Integer> branches) {
    return terms.stream().map(term -> inBranches(term, branches)).toList();
  }

  /**
   * The terms once for each way of taking branches. If those are too many, they stay as they are.
   */
  public static List<List<Term>> cases(List<Term> terms) {
    List<List<Term>> cases = new ArrayList<>();
    Deque<List<Term>> open = new ArrayDeque<>(List.of(terms));
    while (!open.isEmpty()) {
      if (cases.size() + open.size() > MOST_CASES) {
        return List.of(terms);
      }
      List<Term> next = open.pop();
      Optional<Either> either = firstEither(next);
      if (either.isEmpty()) {
        cases.add(next);
        continue;
      }
      for (int branch = 0; branch < either.get().inputs().size(); branch++) {
        open.add(inBranches(next, Map.of(either.get().operation(), branch)));
      }
    }
    return cases;
  }

  /** Whether rows of the given uses that agree on the keys also agree on the term. */
  public static boolean isDetermined(Term term, List<Term> keys, Set<Use> inside) {
    if (keys.contains(term)) {
      return true;
    }
    if (term instanceof Call) {
      return term.inputs().stream().allMatch(input -> isDetermined(input, keys, inside));
    }
    return !(term instanceof Opaque) && Collections.disjoint(uses(List.of(term)), inside);
  }

  /** Whether the term is the same for all rows of one statement. */
  static boolean isConstant(Term term) {
    if (term instanceof Either) {
      return term.inputs().stream().distinct().count() == 1 && isConstant(term.inputs().get(0));
    }
    return (term instanceof Call
            || (term instanceof Opaque opaque && opaque.kind() == Opaque.Kind.PER_RUN))
        && term.inputs().stream().allMatch(Terms::isConstant);
  }

  /**
   * Terms share their inputs, so CTEs can square their size at each step. Past a bound they turn
   * opaque.
   */
  static Term bounded(Term term) {
    return size(term) > MOST_NODES ? Opaque.of(List.of(term)) : term;
  }

  static ObjectNode hole(int index) {
    return ParseTree.object().put("hole", index);
  }

  private static int size(Term term) {
    return term instanceof Opaque ? 1 : 1 + term.inputs().stream().mapToInt(Terms::size).sum();
  }

  private static Optional<Either> firstEither(List<Term> terms) {
    for (Term term : terms) {
      Optional<Either> found =
          term instanceof Either either
              ? Optional.of(either)
              : term instanceof Opaque ? Optional.empty() : firstEither(term.inputs());
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  /** A plain term with each column replaced. Empty if one of them cannot be. */
  public static Optional<Term> replacing(Term term, Function<Field, Optional<Term>> column) {
    if (!(term instanceof Call call)) {
      return term instanceof Leaf leaf ? column.apply(leaf.field()) : Optional.empty();
    }
    List<Term> inputs =
        call.inputs().stream().flatMap(input -> replacing(input, column).stream()).toList();
    return inputs.size() == call.inputs().size()
        ? Optional.of(new Call(call.shape(), inputs))
        : Optional.empty();
  }
}
