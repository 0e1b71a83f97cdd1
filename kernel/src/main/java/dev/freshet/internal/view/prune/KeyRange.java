package dev.freshet.internal.view.prune;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Term;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Inclusive limits on an operand, as SQL over a row of {@link Keys#values}. A side without SQL is
 * open, and a limit whose value is null asks for the rows where the operand is null.
 */
public record KeyRange(Operand of, @Nullable String low, @Nullable String high) {
  boolean isEquality() {
    return low != null && low.equals(high);
  }

  /** Of a range on a plain column. */
  Field column() {
    return ((Term.Leaf) of.term()).field();
  }

  /** What the limits say about the column that the operand is computed from. */
  Optional<KeyRange> onColumn() {
    return Preimage.of(of.term(), isEquality())
        .map(
            preimage ->
                new KeyRange(
                    Operand.column(preimage.leaf().field()),
                    low == null ? null : preimage.low().apply(low),
                    high == null ? null : preimage.high().apply(high)));
  }

  /** Either limit. A row that asks for nulls has null in both. */
  String anyLimit() {
    return String.valueOf(low == null ? high : low);
  }

  /** Only a plain equality lets DuckDB hand the sought values down to a scan. */
  String condition(boolean isNullIdle) {
    if (isEquality()) {
      return of.sql() + (isNullIdle ? " = " : " is not distinct from ") + low;
    }
    String within =
        "(%s and %s)"
            .formatted(
                low == null ? "true" : of.sql() + " >= " + low,
                high == null ? "true" : of.sql() + " <= " + high);
    return isNullIdle
        ? within
        : "(%s or (%s is null and %s is null))".formatted(within, of.sql(), anyLimit());
  }
}
