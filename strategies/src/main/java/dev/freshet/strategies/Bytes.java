package dev.freshet.strategies;

import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;

/** Compares rows by their bytes, where SQL's equality would take -0.0 for 0.0. */
final class Bytes {
  private Bytes() {}

  /** Whether equal values of these columns can have other bytes. */
  static boolean differFromEquality(List<Column> columns) {
    return columns.stream().anyMatch(column -> hasFloats(column.type()));
  }

  /** A relation of at least those rows that may equal one of other bytes. */
  static String inDoubt(String relation, List<Column> columns) {
    List<String> doubts =
        columns.stream()
            .filter(column -> hasFloats(column.type()))
            .map(column -> column.type() instanceof Primitive ? column.quoted() + " = 0" : "true")
            .toList();
    return Relations.where(relation, String.join(" or ", doubts));
  }

  /** The expressions to group or partition by. */
  static String of(List<Column> columns) {
    List<String> terms = new ArrayList<>(List.of(Sql.names(columns)));
    terms.addAll(signs("", columns));
    return String.join(", ", terms);
  }

  /** A relation of these columns of the distinct rows. */
  static String distinct(String relation, List<Column> columns) {
    return "(select %s from %s group by %s)".formatted(Sql.names(columns), relation, of(columns));
  }

  /** A condition: the two aliases hold the same bytes in all the columns. */
  static String same(String left, String right, List<Column> columns) {
    List<String> all = new ArrayList<>(List.of(Sql.same(left, right, columns)));
    List<String> lefts = signs(left + ".", columns);
    List<String> rights = signs(right + ".", columns);
    for (int i = 0; i < lefts.size(); i++) {
      all.add(lefts.get(i) + " is not distinct from " + rights.get(i));
    }
    return String.join(" and ", all);
  }

  /** For each column with floats, a value that shows the signs of its zeros. */
  private static List<String> signs(String prefix, List<Column> columns) {
    List<String> signs = new ArrayList<>();
    for (Column column : columns) {
      String value = prefix + column.quoted();
      if (hasFloats(column.type())) {
        signs.add(
            column.type() instanceof Primitive
                ? "(%1$s = 0 and signbit(%1$s))".formatted(value)
                : "md5_number(replace(" + value + "::varchar, '-nan', 'nan'))");
      }
    }
    return signs;
  }

  private static boolean hasFloats(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return struct.fields().stream().anyMatch(field -> hasFloats(field.type()));
    }
    if (type instanceof ColumnType.ArrayOf array) {
      return hasFloats(array.element());
    }
    if (type instanceof ColumnType.MapOf map) {
      return hasFloats(map.key()) || hasFloats(map.value());
    }
    return type == Primitive.FLOAT || type == Primitive.DOUBLE;
  }
}
