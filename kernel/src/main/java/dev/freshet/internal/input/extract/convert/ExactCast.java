package dev.freshet.internal.input.extract.convert;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.input.extract.convert.ScalarText.Basis;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * One column's way into its type.
 *
 * @param value SQL that is null where the input does not fit
 * @param finding from SQL for the value, SQL that is null where the input was kept, and otherwise a
 *     {@link ValueChange}'s mark followed by the input; absent if nothing can change
 */
public record ExactCast(Field field, String value, Optional<UnaryOperator<String>> finding) {
  public static ExactCast keep(Field field, String value) {
    return new ExactCast(field, value, Optional.empty());
  }

  /**
   * Reads a cell of a text file, where a blank is null.
   *
   * @param text the cell in standard spelling
   */
  public static ExactCast ofCell(Field field, String cell, String text, Basis basis, ZoneId zone) {
    ScalarText scalar = new ScalarText(Types.stored(field).type(), basis, zone);
    return new ExactCast(
        field, scalar.value(text), Optional.of(value -> scalar.finding(cell, true, text, value)));
  }

  /** Reads text in standard spelling. A list, map or struct is JSON whose leaves are strings. */
  public static ExactCast ofText(Field field, String text, Basis basis, ZoneId zone) {
    ColumnType type = Types.stored(field).type();
    return ofLeaves(
        field,
        isScalar(type) ? text : FetchRequest.fromJson(text, withTextLeaves(type).sql()),
        basis,
        zone);
  }

  /** Gives a typed column another type, or the same one less its nanoseconds. */
  public static ExactCast ofColumn(Field found, Field wanted) {
    String column = found.quoted();
    Optional<ColumnType> type = Types.parse(wanted.type());
    if (found.type().equals(wanted.type())) {
      return keep(wanted, column);
    }
    if (type.isEmpty()
        || type.get() == Primitive.STRING
        || Types.isStoredAs(found, new Column(found.name(), type.get()))
        || found.type().equals("\"NULL\"")) {
      return keep(wanted, column + "::" + wanted.type());
    }
    // A float's digits are those that it prints, which no cast back would show.
    boolean byDigits =
        wanted.duckType().isFloat()
            ? !found.duckType().is("FLOAT", "BOOLEAN")
            : found.duckType().isFloat() && type.get() instanceof ColumnType.Decimal;
    if (byDigits || found.duckType().is("VARCHAR", "ENUM") || !isScalar(type.get())) {
      String leaves = column + "::" + withTextLeaves(type.get()).sql();
      return ofLeaves(wanted, leaves, Basis.DECLARED, ZoneOffset.UTC);
    }
    String cut = hasNanos(found) ? "epoch_ns(%s) %% 1000 <> 0".formatted(column) : "false";
    // DuckDB rounds nanoseconds when it casts a timestamp, and cuts them when it casts text.
    String value =
        Sql.of(
                hasNanos(found)
                    ? "(case when {cut} then {column}::varchar::{micros} else {column}::{micros} end)"
                    : "{column}")
            .with("cut", cut)
            .with("column", column)
            .with("micros", found.type().replace("_NS", ""))
            .build();
    String exact =
        Sql.of(
                "case when try_cast(try_cast({value} as {wanted}) as {found}) = {value} then try_cast({value} as {wanted}) end")
            .with("value", value)
            .with("wanted", wanted.type())
            .with("found", found.type().replace("_NS", ""))
            .build();
    Sql finding =
        Sql.of(
                "case when {value} is null then {barred} || {column}::varchar when {cut} then {was_cut} || {column}::varchar end")
            .with("column", column)
            .with("cut", cut)
            .with("barred", ValueChange.BARRED.mark())
            .with("was_cut", ValueChange.CUT.mark());
    return new ExactCast(
        wanted, exact, Optional.of(result -> finding.with("value", result).build()));
  }

  /** Whether the type has timestamps that are finer than Delta's. */
  public static boolean hasNanos(Field field) {
    return field.duckType().hasNanoseconds();
  }

  /** The field with microseconds where it has nanoseconds. */
  public static Field lessNanos(Field field) {
    return Types.parse(field.type())
        .filter(type -> hasNanos(field))
        .map(type -> new Field(field.name(), type.sql()))
        .orElse(field);
  }

  public static boolean isScalar(ColumnType type) {
    return type instanceof Primitive || type instanceof ColumnType.Decimal;
  }

  /** Reads a value whose scalars are text in standard spelling. */
  public static ExactCast ofLeaves(Field field, String leaves, Basis basis, ZoneId zone) {
    ColumnType type = Types.stored(field).type();
    if (isScalar(type)) {
      ScalarText scalar = new ScalarText(type, basis, zone);
      return new ExactCast(
          field,
          scalar.value(leaves),
          Optional.of(value -> scalar.finding(leaves, false, leaves, value)));
    }
    NestedText nested = new NestedText(basis, zone);
    return new ExactCast(
        field, nested.value(leaves, type), nested.finding(leaves, type).map(sql -> value -> sql));
  }

  /** The same lists, maps and structs, of text. */
  public static ColumnType withTextLeaves(ColumnType type) {
    if (type instanceof ColumnType.Struct struct) {
      return new ColumnType.Struct(
          struct.fields().stream()
              .map(field -> new Column(field.name(), withTextLeaves(field.type())))
              .toList());
    } else if (type instanceof ColumnType.ArrayOf array) {
      return new ColumnType.ArrayOf(withTextLeaves(array.element()));
    }
    return type instanceof ColumnType.MapOf map
        ? new ColumnType.MapOf(Primitive.STRING, withTextLeaves(map.value()))
        : Primitive.STRING;
  }
}
