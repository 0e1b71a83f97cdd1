package dev.freshet.internal.table.scan;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** SQL that carries a value between its form in files and its form in the table. */
public final class Conversion {
  /** A variant as Delta's protocol stores it. */
  static final ColumnType BARE_VARIANT =
      new ColumnType.Struct(
          List.of(
              new Column("metadata", ColumnType.Primitive.BINARY),
              new Column("value", ColumnType.Primitive.BINARY)));

  private Conversion() {}

  /**
   * Gives struct fields their names in the table, and passes each innermost value through a
   * function.
   */
  static String toLogical(
      String value, SchemaField field, BiFunction<String, ColumnType, String> leaf) {
    return convert(value, field, SchemaField::physicalName, SchemaField::name, leaf, 0);
  }

  /**
   * A column of a scan that states its schema. DuckDB would push the choice of a struct's field
   * into the reader, which takes it by its place in the file's struct and not by its name. A test
   * of the whole value prevents that.
   */
  static String whole(String column, ColumnType type) {
    return type instanceof ColumnType.Struct
        ? "if(%1$s is null, null, %1$s)".formatted(column)
        : column;
  }

  /** The value with no collation on any text in it. A cast would keep them. */
  public static String uncollated(String value, Column column) {
    return toLogical(
        value,
        Schema.of(List.of(column)).fields().get(0),
        (leaf, type) ->
            type == ColumnType.Primitive.STRING ? "decode(encode(" + leaf + "))" : leaf);
  }

  /** SQL for the value that a partition column has in a file. */
  public static String partitionValue(SchemaField field, DataFile file) {
    String text = field.valueIn(file.partition());
    if (text.isEmpty()) {
      return "null::" + field.type().sql();
    }
    return field.type() == ColumnType.Primitive.BINARY
        ? "encode(" + Sql.text(text) + ")"
        : Sql.text(text) + "::" + field.type().sql();
  }

  /**
   * Gives struct fields their names in files. A variant gets its keys sorted, since readers search
   * them by halves. One inside another type is encoded here, which DuckDB's writer does not do.
   */
  public static String toPhysical(String value, SchemaField field) {
    String variant =
        field.members().isEmpty()
            ? "variant_normalize(%s)"
            : "if(%1$s is null, null, variant_to_parquet_variant(variant_normalize(%1$s))::"
                + BARE_VARIANT.sql()
                + ")";
    return convert(
        value,
        field,
        SchemaField::name,
        SchemaField::physicalName,
        (leaf, type) -> type == ColumnType.Primitive.VARIANT ? variant.formatted(leaf) : leaf,
        0);
  }

  private static String convert(
      String value,
      SchemaField field,
      Function<SchemaField, String> from,
      Function<SchemaField, String> to,
      BiFunction<String, ColumnType, String> leaf,
      int depth) {
    List<SchemaField> members = field.members();
    if (members.isEmpty()) {
      return leaf.apply(value, field.type());
    }
    String item = "_fr_x" + depth;
    boolean isStruct = field.type() instanceof ColumnType.Struct;
    boolean isArray = field.type() instanceof ColumnType.ArrayOf;
    boolean changed = false;
    List<String> parts = new ArrayList<>();
    for (SchemaField member : members) {
      String part =
          isStruct
              ? "struct_extract(" + value + ", " + Sql.text(from.apply(member)) + ")"
              : isArray ? item : item + (parts.isEmpty() ? "['key']" : "['value']");
      String converted = convert(part, member, from, to, leaf, depth + 1);
      changed |= !converted.equals(part) || !member.name().equals(member.physicalName());
      parts.add(isStruct ? Sql.name(to.apply(member)) + " := " + converted : converted);
    }
    if (!changed) {
      return value;
    }
    if (isStruct) {
      return "if(" + value + " is null, null, struct_pack(" + String.join(", ", parts) + "))";
    }
    return isArray
        ? "list_transform(" + value + ", lambda " + item + ": " + parts.get(0) + ")"
        : "map_from_entries(list_transform(map_entries("
            + value
            + "), lambda "
            + item
            + ": struct_pack(k := "
            + parts.get(0)
            + ", v := "
            + parts.get(1)
            + ")))";
  }
}
