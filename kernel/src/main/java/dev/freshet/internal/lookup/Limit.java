package dev.freshet.internal.lookup;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.scan.Bounds;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Inclusive limits, as SQL, on a value that rises with one column. Null leaves a side open. */
record Limit(Preimage preimage, @Nullable String low, @Nullable String high) {
  /**
   * The bounds on columns that the limits give. Runs one statement, or none without limits.
   *
   * @param origins what follows FROM, for each set of rows that the limits' SQL is computed over
   */
  static Bounds bounds(Session session, List<Limit> limits, List<String> origins) {
    List<String> values = new ArrayList<>();
    List<Bounds.Bound> bounds = new ArrayList<>();
    for (Limit limit : limits) {
      Preimage preimage = limit.preimage();
      bounds.add(
          new Bounds.Bound(
              preimage.column(),
              end(limit.low(), preimage.low(), values),
              end(limit.high(), preimage.high(), values)));
    }
    if (bounds.isEmpty()) {
      return Bounds.ANY;
    }
    String columns =
        IntStream.range(0, values.size())
            .mapToObj(i -> values.get(i) + " as _fr_v" + i)
            .collect(Collectors.joining(", "));
    return Bounds.of(
        session,
        origins.stream()
            .map(from -> "select " + columns + " from " + from)
            .collect(Collectors.joining(" union all ", "(", ")")),
        bounds);
  }

  private static @Nullable String end(
      @Nullable String value, UnaryOperator<String> toColumn, List<String> values) {
    if (value == null) {
      return null;
    }
    if (!values.contains(value)) {
      values.add(value);
    }
    return toColumn.apply("_fr_v" + values.indexOf(value));
  }
}
