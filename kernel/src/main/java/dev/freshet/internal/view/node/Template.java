package dev.freshet.internal.view.node;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.view.prune.Restriction;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A node's piece of the SQL, which names its children as tables and values.
 *
 * @param tables the child behind each table name, in the order of the SQL
 * @param scalars the child of at most one value behind each of the {@link Placeholders}
 * @param fields the columns that it gives, under the names that the node has for them
 */
public record Template(
    String sql,
    Map<String, ViewNode> tables,
    Map<String, ViewNode> scalars,
    boolean readsClock,
    List<Field> fields) {
  List<ViewNode> children() {
    return Stream.concat(tables.values().stream(), scalars.values().stream()).distinct().toList();
  }

  Template withSql(String other) {
    return new Template(other, tables, scalars, readsClock, fields);
  }

  Set<String> ownInputs() {
    return readsClock ? Set.of(Placeholders.CLOCK) : Set.of();
  }

  /**
   * A relation of its rows.
   *
   * @param rows a relation for each table name
   * @param values puts the values in
   */
  public String over(Function<String, String> rows, UnaryOperator<String> values) {
    return relation(sql, name -> visible(table(name), rows.apply(name), ""), values, "");
  }

  /**
   * Its change, from that of one table.
   *
   * @param signed its SQL as {@link SignedSql} gives it for that table
   * @param rows for that table, a relation whose every count is 1 or -1
   */
  RowChange signed(
      String signed, String changed, Function<String, String> rows, UnaryOperator<String> values) {
    String count = ", " + Load.COUNT;
    return new RowChange(
        relation(
            signed,
            name -> visible(table(name), rows.apply(name), name.equals(changed) ? count : ""),
            values,
            count),
        fields,
        false);
  }

  private String relation(
      String select, Function<String, String> rows, UnaryOperator<String> values, String more) {
    String with =
        Sql.each(
            tables.keySet(), name -> Sql.name(name) + " as not materialized " + rows.apply(name));
    return Sql.of("({with}select * from (\n{sql}\n) _fr_part({names}))")
        .with("with", with.isEmpty() ? "" : "with " + with + " ")
        .with("sql", values.apply(select))
        .with("names", Sql.each(fields, Field::quoted) + more)
        .build();
  }

  /** Its rows over all rows of its children. */
  String overAll(Evaluation evaluation) {
    return over(name -> evaluation.all(table(name)), evaluation.valuesNow(scalars));
  }

  /** Its change, from all rows of its children. */
  RowChange changeOverAll(Evaluation evaluation) {
    Map<String, Versions> all = new LinkedHashMap<>();
    tables.forEach(
        (name, child) ->
            all.put(
                name,
                evaluation.stream(child, Restriction.ALL, evaluation.settledChangeOf(child))));
    return RowChange.between(
        over(name -> requireNonNull(all.get(name)).now(), evaluation.valuesNow(scalars)),
        over(name -> requireNonNull(all.get(name)).before(), evaluation.valuesBefore(scalars)),
        fields);
  }

  /** Whether the clock or a scalar has another value than before. */
  boolean hasNewValues(Evaluation evaluation) {
    return evaluation.isStep()
        && !evaluation
            .valuesBefore(scalars)
            .apply(sql)
            .equals(evaluation.valuesNow(scalars).apply(sql));
  }

  ViewNode table(String name) {
    return requireNonNull(tables.get(name), name);
  }

  /** The SQL may name columns whose values it never needs, as in {@code * exclude (c)}. */
  private static String visible(ViewNode child, String rows, String more) {
    String columns =
        Sql.each(
            child.visibleFields(),
            field ->
                (child.fields().contains(field) ? "" : "null::" + field.type() + " as ")
                    + field.quoted());
    return "(select " + columns + more + " from " + rows + ")";
  }
}
