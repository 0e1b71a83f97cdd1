package dev.freshet.internal.view.rule;

import dev.freshet.internal.duck.DuckType;
import dev.freshet.spi.Sql;
import java.util.Optional;
import java.util.Set;

/**
 * A variance or a standard deviation from exact sums, so that nothing is lost where they cancel.
 *
 * <pre>
 * var_pop(x)   =>   (sum(x * x) - sum(x) * sum(x) / count(x)) / count(x)
 * </pre>
 *
 * @param scale the values' digits after the point
 */
record Spread(String function, int scale) {
  static final Set<String> FUNCTIONS =
      Set.of("variance", "var_samp", "var_pop", "stddev", "stddev_samp", "stddev_pop");

  /** The squares of longer numbers could overflow their sum. */
  private static final int MOST_DIGITS = 15;

  /** Empty unless the type is exact and short enough. */
  static Optional<Spread> of(String function, DuckType type) {
    if (type.is("DECIMAL") && type.precision() <= MOST_DIGITS) {
      return Optional.of(new Spread(function, type.scale()));
    }
    return type.is("TINYINT", "UTINYINT", "SMALLINT", "USMALLINT", "INTEGER", "UINTEGER")
        ? Optional.of(new Spread(function, 0))
        : Optional.empty();
  }

  /** The value without its point. */
  String asWholeNumber(String value) {
    return "((%s)::decimal(38, %s) * 1%s)::hugeint".formatted(value, scale, "0".repeat(scale));
  }

  /**
   * SQL over the count, the sum and the sum of squares, as {@code _0} to {@code _2}. It squares
   * only the remainder of the mean, which cannot overflow.
   */
  String formula() {
    String variance =
        Sql.of(
                """
            ((_2 - (_1 // {n}) * (_1 + {rest}) - {rest} * {rest} // {n})::double - ({rest} * {rest} % {n})::double / {n})
              / nullif(_0 - {lost}, 0) / 1e{digits}""")
            .with("n", "nullif(_0, 0)")
            .with("rest", "(_1 % nullif(_0, 0))")
            .with("lost", function.endsWith("_pop") ? "0" : "1")
            .with("digits", String.valueOf(2 * scale))
            .build();
    return function.startsWith("stddev") ? "sqrt(" + variance + ")" : variance;
  }
}
