package dev.freshet.internal.extract;

import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.duck.Field;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Sql;
import java.util.List;

/** Applies {@code columns} to rows that have types of their own. */
final class Casts {
  private Casts() {}

  static Delivery toDeclared(Order order, String relation) {
    List<Field> found = order.session().describe(relation);
    List<Field> wanted = order.retype(found);
    if (wanted.equals(found)) {
      return Delivery.of(relation, found);
    }
    String columns =
        Sql.each(
            wanted,
            field ->
                found.contains(field)
                    ? field.quoted()
                    : cast(order, field) + " as " + field.quoted());
    return Delivery.of("(select " + columns + " from " + relation + ")", wanted);
  }

  private static String cast(Order order, Field field) {
    String problem =
        "concat(%s, %s::varchar, %s)"
            .formatted(
                Sql.text(order.recipe() + ": '"),
                field.quoted(),
                Sql.text(
                    "' does not fit column '" + field.name() + "' of type " + field.type() + "."));
    return Sql.of(
            "coalesce(try_cast({value} as {type}), case when {value} is not null then {raise} end)")
        .with("value", field.quoted())
        .with("type", field.type())
        .with(
            "raise",
            Failures.raise(
                ErrorCode.EXTRACT_INVALID,
                problem,
                "Nothing was committed. Correct the value, or the type in 'columns'."))
        .build();
  }
}
