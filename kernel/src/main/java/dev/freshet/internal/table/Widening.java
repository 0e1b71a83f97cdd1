package dev.freshet.internal.table;

import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Which types hold all values of which, by the protocol's "Type Widening". */
public final class Widening {
  private static final List<ColumnType> WHOLE =
      List.of(Primitive.BYTE, Primitive.SHORT, Primitive.INTEGER, Primitive.LONG);

  private static final int MOST_DIGITS = 38;

  private Widening() {}

  public static boolean isWholeNumber(ColumnType type) {
    return WHOLE.contains(type);
  }

  /**
   * Whether files of one type can be read as the other: it is the same, wider, or has more struct
   * fields.
   */
  public static boolean holds(ColumnType wide, ColumnType narrow) {
    return matches(wide, narrow, Widening::holdsValue);
  }

  /** As {@link #holds}, where any type holds the parts that have the open one. */
  public static boolean holdsAllBut(ColumnType wide, ColumnType narrow, ColumnType open) {
    return matches(wide, narrow, (to, from) -> from.equals(open) || holdsValue(to, from));
  }

  /** As {@link #holds}, with no value's type changed. */
  public static boolean onlyAddsFields(ColumnType wide, ColumnType narrow) {
    return matches(wide, narrow, Object::equals);
  }

  /** A type that holds both, as a struct does that has the fields of two. */
  public static Optional<ColumnType> common(ColumnType first, ColumnType second) {
    if (holds(first, second)) {
      return Optional.of(first);
    }
    if (holds(second, first)) {
      return Optional.of(second);
    }
    if (first instanceof ColumnType.Struct one && second instanceof ColumnType.Struct other) {
      return commonFields(one, other);
    }
    if (first instanceof ColumnType.ArrayOf one && second instanceof ColumnType.ArrayOf other) {
      return common(one.element(), other.element()).map(ColumnType.ArrayOf::new);
    }
    if (first instanceof ColumnType.MapOf one && second instanceof ColumnType.MapOf other) {
      return common(one.key(), other.key())
          .flatMap(
              key ->
                  common(one.value(), other.value())
                      .map(value -> new ColumnType.MapOf(key, value)));
    }
    int scale = Math.max(scaleOf(first), scaleOf(second));
    for (int precision = Math.max(1, scale); precision <= MOST_DIGITS; precision++) {
      ColumnType decimal = new ColumnType.Decimal(precision, scale);
      if (holds(decimal, first) && holds(decimal, second)) {
        return Optional.of(decimal);
      }
    }
    return Optional.empty();
  }

  private static Optional<ColumnType> commonFields(
      ColumnType.Struct first, ColumnType.Struct second) {
    Map<String, Column> fields = new LinkedHashMap<>();
    first.fields().forEach(field -> fields.put(field.name().toLowerCase(Locale.ROOT), field));
    for (Column field : second.fields()) {
      String name = field.name().toLowerCase(Locale.ROOT);
      Column known = fields.getOrDefault(name, field);
      Optional<ColumnType> type = common(known.type(), field.type());
      if (type.isEmpty()) {
        return Optional.empty();
      }
      fields.put(name, new Column(known.name(), type.get()));
    }
    return Optional.of(new ColumnType.Struct(List.copyOf(fields.values())));
  }

  private static int scaleOf(ColumnType type) {
    return type instanceof ColumnType.Decimal decimal ? decimal.scale() : 0;
  }

  /** As {@link #holds}, with no whole number made a float and no date a timestamp. */
  public static boolean keepsKinds(ColumnType wide, ColumnType narrow) {
    return matches(
        wide,
        narrow,
        (to, from) ->
            to.equals(from)
                || (holdsValue(to, from)
                    && from != Primitive.DATE
                    && !(to == Primitive.DOUBLE && isWholeNumber(from))));
  }

  private static boolean matches(
      ColumnType wide, ColumnType narrow, BiPredicate<ColumnType, ColumnType> leaves) {
    if (wide instanceof ColumnType.Struct outer && narrow instanceof ColumnType.Struct inner) {
      return inner.fields().stream()
          .allMatch(
              old ->
                  outer.fields().stream()
                      .anyMatch(
                          field ->
                              field.name().equalsIgnoreCase(old.name())
                                  && matches(field.type(), old.type(), leaves)));
    }
    if (wide instanceof ColumnType.ArrayOf outer && narrow instanceof ColumnType.ArrayOf inner) {
      return matches(outer.element(), inner.element(), leaves);
    }
    if (wide instanceof ColumnType.MapOf outer && narrow instanceof ColumnType.MapOf inner) {
      return matches(outer.key(), inner.key(), leaves)
          && matches(outer.value(), inner.value(), leaves);
    }
    return leaves.test(wide, narrow);
  }

  private static boolean holdsValue(ColumnType wide, ColumnType narrow) {
    if (wide instanceof ColumnType.Decimal outer) {
      int digits = outer.precision() - outer.scale();
      if (narrow instanceof ColumnType.Decimal inner) {
        return outer.scale() >= inner.scale() && digits >= inner.precision() - inner.scale();
      }
      return isWholeNumber(narrow) && digits >= (narrow == Primitive.LONG ? 20 : 10);
    }
    if (isWholeNumber(narrow)) {
      return WHOLE.indexOf(wide) >= WHOLE.indexOf(narrow)
          || (wide == Primitive.DOUBLE && narrow != Primitive.LONG);
    }
    return wide == narrow
        || (narrow == Primitive.FLOAT && wide == Primitive.DOUBLE)
        || (narrow == Primitive.DATE && wide == Primitive.TIMESTAMP_NTZ);
  }
}
