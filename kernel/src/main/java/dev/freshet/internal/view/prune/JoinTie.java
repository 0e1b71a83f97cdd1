package dev.freshet.internal.view.prune;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.view.prune.Comparison.Op;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A comparison that a row must meet with a row of another relation: {@code mine op theirs}.
 *
 * @param matchesNulls whether a null on either side also counts as a match, as in NOT IN
 */
record JoinTie(Operand mine, Op op, Operand theirs, boolean matchesNulls) {
  /** The same comparison, read from the other side. */
  JoinTie flipped() {
    return new JoinTie(/* mine= */ theirs, op.flipped(), /* theirs= */ mine, matchesNulls);
  }

  String other() {
    return theirs.relation().orElse("");
  }

  /**
   * Asks for the rows that meet all the ties with any of the other relation's rows. Empty if that
   * may be every row.
   *
   * @param filters what those rows must meet to count
   */
  static Optional<Keys> keys(
      Session session, List<JoinTie> ties, String theirRows, List<String> filters) {
    if (ties.get(0).matchesNulls()) {
      return ties.get(0).keysWithNull(session, theirRows, filters);
    }
    List<Integer> required = new ArrayList<>();
    Map<Operand, KeyRange> ranges = new LinkedHashMap<>();
    for (int i = 0; i < ties.size(); i++) {
      JoinTie tie = ties.get(i);
      if (tie.op() != Op.SAME) {
        required.add(i);
      }
      ranges.merge(tie.mine(), tie.range(Keys.value(i)), JoinTie::tighter);
    }
    List<String> values = ties.stream().map(tie -> tie.theirs().sql()).toList();
    return Optional.of(
        new Keys(
            Keys.valuesOf(session, theirRows, values, filters, required),
            List.copyOf(ranges.values()),
            required.stream().map(Keys::value).collect(Collectors.toSet())));
  }

  /** What a value of the other side says about this one. */
  KeyRange range(String value) {
    return new KeyRange(mine, op.limitsBelow() ? value : null, op.limitsAbove() ? value : null);
  }

  private static KeyRange tighter(KeyRange first, KeyRange second) {
    if (first.isEquality() || second.isEquality()) {
      return first.isEquality() ? first : second;
    }
    return new KeyRange(
        first.of(),
        first.low() == null ? second.low() : first.low(),
        first.high() == null ? second.high() : first.high());
  }

  /** One null among their values matches every row, and any value matches a null. */
  private Optional<Keys> keysWithNull(Session session, String theirRows, List<String> filters) {
    String values = Keys.valuesOf(session, theirRows, List.of(theirs.sql()), filters);
    if (session.count("(from " + values + " where _fr_v0 is null)") > 0) {
      return Optional.empty();
    }
    String withNull = "(from %1$s union all (select null from %1$s limit 1))".formatted(values);
    return Optional.of(new Keys(withNull, List.of(range(Keys.value(0)))));
  }
}
