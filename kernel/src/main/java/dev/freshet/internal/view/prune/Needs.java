package dev.freshet.internal.view.prune;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.sql.Terms;
import dev.freshet.internal.sql.Use;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.view.prune.Comparison.Op;
import dev.freshet.internal.view.prune.Conditions.Condition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What a row of one relation of a join must meet to have any effect on the result.
 *
 * @param always holds for every such row
 * @param cases of which one holds, each including the former; more than one where there is an OR
 */
record Needs(Way always, List<Way> cases) {
  private static final int MOST_CASES = 8;

  /**
   * Conditions that hold together.
   *
   * @param own those on the row alone
   * @param nearest for the right side of an ASOF join, the tie on which the latest row wins
   */
  record Way(List<JoinTie> ties, Restriction.Part own, Optional<JoinTie> nearest) {
    /**
     * The ties to another relation. One that matches nulls says little, and comes last and alone.
     */
    List<JoinTie> tiesTo(String other) {
      List<JoinTie> all = ties.stream().filter(tie -> tie.other().equals(other)).toList();
      List<JoinTie> strict = all.stream().filter(tie -> !tie.matchesNulls()).toList();
      return strict.isEmpty() ? all.stream().limit(1).toList() : strict;
    }

    /** Of these relations, the one with the most equalities, if it is tied to any. */
    Optional<String> closest(List<String> others) {
      Optional<String> best = Optional.empty();
      int most = 0;
      for (String other : others) {
        int score = tiesTo(other).stream().mapToInt(tie -> tie.op().isEquality() ? 2 : 1).sum();
        if (score > most) {
          most = score;
          best = Optional.of(other);
        }
      }
      return best;
    }
  }

  /**
   * Turns conditions into needs.
   *
   * @param mayBePadded whether an outer join can give nulls in place of that relation's row
   */
  record Reader(
      Session session,
      Operands operands,
      Placeholders placeholders,
      Predicate<String> mayBePadded) {
    Needs read(Conditions conditions) {
      List<Condition> always = simplified(conditions.all());
      List<List<Condition>> cases = cases(conditions.use(), always);
      Way common = way(conditions.use(), always, conditions.isNearest());
      return new Needs(
          common,
          cases.size() == 1
              ? List.of(common)
              : cases.stream().map(one -> way(conditions.use(), one, false)).toList());
    }

    private Way way(Use use, List<Condition> conditions, boolean isNearest) {
      List<JoinTie> ties = new ArrayList<>();
      List<String> filters = new ArrayList<>();
      List<JoinTie> constants = new ArrayList<>();
      for (Condition condition : conditions) {
        if (!placeholders.namesIn(List.of(condition.term())).isEmpty()) {
          continue;
        }
        Optional<JoinTie> tie = tie(use, condition);
        if (!Terms.uses(List.of(condition.term())).equals(Set.of(use))) {
          tie.ifPresent(ties::add);
        } else if (!condition.matchesNulls()) {
          tie.ifPresent(constants::add);
          operands
              .find(condition.term())
              .filter(operand -> operand.type().equals("BOOLEAN"))
              // Its own null is false, and only a failure is taken as a match.
              .ifPresent(
                  test -> filters.add("coalesce(try(coalesce(" + test.bare() + ", false)), true)"));
        }
      }
      List<JoinTie> ranges = ties.stream().filter(tie -> !tie.op().isEquality()).toList();
      boolean looksBack =
          isNearest
              && ties.size() + filters.size() == conditions.size()
              && ranges.size() == 1
              && ranges.get(0).op().limitsAbove();
      return new Way(
          ties,
          new Restriction.Part(List.of(), filters, bounds(constants)),
          looksBack ? Optional.of(ranges.get(0)) : Optional.empty());
    }

    private Optional<JoinTie> tie(Use use, Condition condition) {
      Comparison comparison =
          Comparison.of(condition.term()).flatMap(found -> found.seenFrom(use)).orElse(null);
      if (comparison == null || !holdsOnlyForRows(comparison, condition.matchesNulls())) {
        return Optional.empty();
      }
      Optional<Operand> mine = operands.find(comparison.left());
      Optional<Operand> theirs = operands.find(comparison.right());
      return mine.isPresent()
              && theirs.isPresent()
              && Operand.areComparable(mine.get().type(), theirs.get().type())
          ? Optional.of(
              new JoinTie(mine.get(), comparison.op(), theirs.get(), condition.matchesNulls()))
          : Optional.empty();
    }

    /** Whether the comparison fails where an outer join found no row for its right side. */
    private boolean holdsOnlyForRows(Comparison comparison, boolean matchesNulls) {
      return Terms.uses(List.of(comparison.right())).stream()
          .filter(other -> mayBePadded.test(other.input()))
          .allMatch(
              other ->
                  !matchesNulls
                      && comparison.op() != Op.SAME
                      && Comparison.isNullWithout(comparison.right(), other));
    }

    private Bounds bounds(List<JoinTie> constants) {
      List<KeyRange> ranges = constants.stream().map(tie -> tie.range(tie.theirs().sql())).toList();
      return new Keys("(select 1)", ranges)
          .map(KeyRange::onColumn)
          .map(keys -> keys.bounds(session).asConstants())
          .orElse(Bounds.ANY);
    }
  }

  /** The terms that {@link Reader} may need as operands. */
  static List<Term> termsOf(Conditions conditions) {
    List<Condition> always = simplified(conditions.all());
    List<Term> terms = new ArrayList<>();
    Stream.concat(Stream.of(always), cases(conditions.use(), always).stream())
        .flatMap(List::stream)
        .forEach(
            condition -> {
              terms.add(condition.term());
              Comparison.of(condition.term())
                  .ifPresent(sides -> terms.addAll(List.of(sides.left(), sides.right())));
            });
    return terms;
  }

  private static List<Condition> simplified(List<Condition> conditions) {
    List<Condition> simple = new ArrayList<>();
    for (Condition condition : conditions) {
      simple.addAll(condition.matchesNulls() ? List.of(condition) : parts(condition.term()));
    }
    return simple;
  }

  private static List<Condition> parts(Term condition) {
    return Terms.conjuncts(condition).stream()
        .flatMap(part -> Comparison.simplified(part).stream())
        .map(term -> new Condition(term, false))
        .flatMap(part -> Stream.concat(Stream.of(part), sharedByArms(part.term()).stream()))
        .toList();
  }

  /** What every arm of an OR asks for holds whichever is met. */
  private static List<Condition> sharedByArms(Term condition) {
    if (!(condition instanceof Term.Call or) || !or.name().equals("CONJUNCTION_OR")) {
      return List.of();
    }
    List<Condition> shared = new ArrayList<>(parts(or.inputs().get(0)));
    or.inputs().stream().skip(1).forEach(arm -> shared.retainAll(parts(arm)));
    return shared;
  }

  /** The conditions once for each way to meet the ORs that join this use to another. */
  private static List<List<Condition>> cases(Use use, List<Condition> conditions) {
    List<List<Condition>> cases = List.of(conditions);
    for (Condition condition : conditions) {
      Set<Use> uses = Terms.uses(List.of(condition.term()));
      List<Term> arms = Comparison.alternatives(condition.term());
      if (!condition.matchesNulls()
          && uses.contains(use)
          && uses.size() > 1
          && !arms.isEmpty()
          && cases.size() * arms.size() <= MOST_CASES) {
        List<List<Condition>> more = new ArrayList<>();
        for (List<Condition> before : cases) {
          arms.forEach(
              arm -> more.add(Stream.concat(before.stream(), parts(arm).stream()).toList()));
        }
        cases = more;
      }
    }
    return cases;
  }
}
