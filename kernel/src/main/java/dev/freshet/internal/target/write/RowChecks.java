package dev.freshet.internal.target.write;

import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Fits rows to a table's columns, and stops the write at one that breaks a rule. */
public final class RowChecks {
  static final String GIVEN = "_fr_given";

  private RowChecks() {}

  /** A relation of the given columns, each with its type, and of the schema's others as nulls. */
  public static String fitted(String rows, List<Column> given, Schema schema) {
    Function<Column, String> value = fitting(given);
    return "(select "
        + Sql.each(schema.columns(), column -> value.apply(column) + " as " + column.quoted())
        + " from "
        + rows
        + " "
        + GIVEN
        + ")";
  }

  /** The values that {@link #fitted} selects, from a relation named {@link #GIVEN}. */
  static Function<Column, String> fitting(List<Column> given) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    given.forEach(column -> names.add(column.name()));
    return column ->
        (names.contains(column.name()) ? GIVEN + "." + column.quoted() : "null")
            + "::"
            + column.type().sql();
  }

  /** The same without the casts that are known to do nothing, which a small write would feel. */
  static Function<Column, String> fitting(List<Column> given, List<Column> typed) {
    Function<Column, String> cast = fitting(given);
    Set<Column> fit = new HashSet<>(typed);
    fit.retainAll(new HashSet<>(given));
    return column -> fit.contains(column) ? column.quoted() : cast.apply(column);
  }

  /** The same rows, which must honour the table's rules and lie within what the pipeline owns. */
  static String checked(String rows, Scope owned, TableRules rules, String pipeline) {
    List<String> cases = new ArrayList<>();
    for (TableRules.Rule rule : rules.all()) {
      cases.add(
          "when %s then %s"
              .formatted(
                  rule.broken(),
                  Failures.raise(
                      ErrorCode.CONSTRAINT_VIOLATED,
                      Sql.text(pipeline + " would write " + rule.offence() + "."),
                      "Nothing was written. " + rule.remedy())));
    }
    for (Scope.Term term : owned.terms()) {
      String values =
          Sql.each(
              term.columns(),
              column ->
                  Sql.text(" " + column.name() + "=")
                      + ", coalesce("
                      + column.quoted()
                      + "::varchar, 'null')");
      cases.add(
          "when ("
              + term.condition()
              + ") is not true then "
              + Failures.raise(
                  ErrorCode.ROW_NOT_OWNED,
                  Sql.text(pipeline + " gives a row outside what it owns:") + ", " + values,
                  "Nothing was written. Filter the row out in the SQL, or widen what the pipeline owns."));
    }
    return cases.isEmpty()
        ? rows
        : "(select * from "
            + rows
            + " "
            + Scope.ROW
            + " where case "
            + String.join(" ", cases)
            + " else true end)";
  }

  /**
   * A condition that some part of a value, at any depth, is at fault.
   *
   * @param fault gives that condition for one part, if it can be. It is asked depth first.
   */
  static Optional<String> anyPart(
      String value,
      SchemaField field,
      BiFunction<String, SchemaField, Optional<String>> fault,
      int depth) {
    List<String> ways = new ArrayList<>();
    fault.apply(value, field).ifPresent(ways::add);
    String item = "_fr_x" + depth;
    for (int i = 0; i < field.members().size(); i++) {
      SchemaField member = field.members().get(i);
      if (field.type() instanceof ColumnType.Struct) {
        anyPart(
                "struct_extract(" + value + ", " + Sql.text(member.name()) + ")",
                member,
                fault,
                depth)
            .ifPresent(way -> ways.add("(" + value + " is not null and " + way + ")"));
      } else {
        String items =
            field.members().size() == 1
                ? value
                : (i == 0 ? "map_keys(" : "map_values(") + value + ")";
        anyPart(item, member, fault, depth + 1)
            .ifPresent(
                way ->
                    ways.add(
                        "len(list_filter(" + items + ", lambda " + item + ": " + way + ")) > 0"));
      }
    }
    return ways.isEmpty() ? Optional.empty() : Optional.of("(" + String.join(" or ", ways) + ")");
  }
}
