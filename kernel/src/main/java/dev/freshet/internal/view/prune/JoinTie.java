package dev.freshet.internal.view.prune;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.sql.Truncation;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.view.prune.Comparison.Op;
import dev.freshet.spi.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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
        Keys.of(
            session,
            Keys.valuesOf(session, theirRows, values, filters, required),
            List.copyOf(ranges.values()),
            required.stream().map(Keys::value).collect(Collectors.toSet())));
  }

  /** What the span of a time among the other relation's rows says about this one's column. */
  Bounds roughly(Function<Field, Optional<LongSummaryStatistics>> spans) {
    Optional<Truncation> cut = Truncation.of(theirs.term());
    if (matchesNulls
        || !(mine.term() instanceof Term.Leaf own)
        || !(cut.map(Truncation::time).orElse(theirs.term()) instanceof Term.Leaf time)) {
      return Bounds.ANY;
    }
    long slack = cut.map(some -> some.unit().micros() - 1).orElse(0L);
    return spans
        .apply(time.field())
        // Earlier times are cut in more than one way.
        .filter(micros -> micros.getMin() >= 0)
        .flatMap(
            micros ->
                Types.parse(own.field().type())
                    .map(
                        type ->
                            Bounds.ofTimes(
                                new Column(own.field().name(), type),
                                op.limitsBelow() ? micros.getMin() - slack : null,
                                op.limitsAbove() ? micros.getMax() : null)))
        .orElse(Bounds.ANY);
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
