package dev.freshet.strategies;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * The row hash, format 1, as specified in {@code docs/row-hash.md}. Stored hashes must stay valid,
 * so the text that is hashed may never change.
 *
 * <p>The text is built by one {@code concat} of many parts, which skips nulls and copies each part
 * once. Dates, times and floats go through integers, whose printing is quick and portable.
 */
public final class RowHash {
  /** The bits of Java's and Spark's canonical NaN. */
  private static final long NAN = Double.doubleToLongBits(Double.NaN);

  private static final String STRING_OR_ZEROS =
      "(\"(?:[^\"\\\\]|\\\\.)*\")|(\\.\\d*[1-9])0+\\b|\\.0+\\b";

  private RowHash() {}

  /** An expression for the hash of these columns: 32 lower-case hex digits. */
  public static String of(List<Column> columns) {
    return "md5(" + fields(columns, Column::quoted, 0) + ")";
  }

  /** An expression for the same 128 bits as a UHUGEINT. */
  static String number(List<Column> columns) {
    return "md5_number(" + fields(columns, Column::quoted, 0) + ")";
  }

  private static String fields(List<Column> columns, Function<Column, String> access, int depth) {
    List<Column> sorted =
        columns.stream()
            .sorted(
                Comparator.comparing(
                    column -> label(column).getBytes(UTF_8), Arrays::compareUnsigned))
            .toList();
    return sorted.isEmpty()
        ? "''"
        : "concat("
            + Sql.each(
                sorted,
                column -> {
                  String value = access.apply(column);
                  return unlessNull(value, Sql.text(";" + label(column) + "="))
                      + ", "
                      + parts(value, column.type(), depth);
                })
            + ")";
  }

  private static String label(Column column) {
    return column
        .name()
        .toLowerCase(Locale.ROOT)
        .replace("%", "%25")
        .replace(";", "%3b")
        .replace("=", "%3d");
  }

  /** Arguments of {@code concat} that spell a value, and are all null if it is null. */
  private static String parts(String value, ColumnType type, int depth) {
    String item = "_fr_item" + depth;
    if (type instanceof ColumnType.Struct struct) {
      return enclosed(
          value,
          "{",
          fields(
              struct.fields(),
              field -> "struct_extract(" + value + ", " + Sql.text(field.name()) + ")",
              depth),
          "}");
    }
    if (type instanceof ColumnType.ArrayOf array) {
      return enclosed(
          value, "[", joined(each(value, item, parts(item, array.element(), depth + 1))), "]");
    }
    if (type instanceof ColumnType.MapOf map) {
      String entry =
          parts("struct_extract(" + item + ", 'key')", map.key(), depth + 1)
              + ", '=', "
              + parts("struct_extract(" + item + ", 'value')", map.value(), depth + 1);
      return enclosed(
          value,
          "[",
          joined("list_sort(" + each("map_entries(" + value + ")", item, entry) + ")"),
          "]");
    }
    return type instanceof ColumnType.Decimal decimal
        ? decimal(value, decimal)
        : primitive(value, (Primitive) type);
  }

  private static String primitive(String value, Primitive type) {
    return switch (type) {
      case BOOLEAN, BYTE, SHORT, INTEGER, LONG -> value;
      case STRING -> "strlen(" + value + "), " + unlessNull(value, "':'") + ", " + value;
      case BINARY -> unlessNull(value, "'x'") + ", hex(" + value + ")";
      // Adding zero turns -0.0 into 0.0.
      case FLOAT, DOUBLE ->
          "if(isnan(" + value + "), " + NAN + ", (" + value + "::double + 0)::bit::bigint)";
      case VARIANT -> primitive(json(value), Primitive.STRING);
      case DATE -> value + " - date '1970-01-01'";
      case TIMESTAMP, TIMESTAMP_NTZ ->
          "coalesce(epoch_us("
              + value
              + "), if("
              + value
              + " > '1970-01-01', "
              + Long.MAX_VALUE
              + ", "
              + unlessNull(value, "-" + Long.MAX_VALUE)
              + "))";
    };
  }

  /** With sorted keys, and without the zeros that end a fraction, which shredding adds. */
  private static String json(String variant) {
    return "if(%1$s is null, null, regexp_replace(variant_normalize(%1$s)::json::varchar, %2$s, '\\1\\2', 'g'))"
        .formatted(variant, Sql.text(STRING_OR_ZEROS));
  }

  /** Without the zeros that depend on the precision and scale, so that widening changes nothing. */
  private static String decimal(String value, ColumnType.Decimal type) {
    if (type.scale() == 0) {
      return value;
    }
    String text = value + "::varchar";
    // DuckDB prints no digit before the point if the type has room for none.
    String padded = type.precision() == type.scale() ? "replace(" + text + ", '.', '0.')" : text;
    // Trimming is eight times as slow as printing, so the common cases go round it.
    return Sql.of(
            """
        case when not ends_with({text}, '0') then {text}
          when ends_with({text}, {zeros}) then replace({text}, {zeros}, '')
          else rtrim({text}, '0') end""")
        .with("text", padded)
        .with("zeros", Sql.text("." + "0".repeat(type.scale())))
        .build();
  }

  private static String each(String list, String item, String parts) {
    return "list_transform(" + list + ", lambda " + item + ": concat(" + parts + ", ','))";
  }

  private static String joined(String texts) {
    return "array_to_string(" + texts + ", '')";
  }

  private static String enclosed(String value, String open, String text, String close) {
    return unlessNull(value, "concat('" + open + "', " + text + ", '" + close + "')");
  }

  private static String unlessNull(String value, String sql) {
    return "case when " + value + " is not null then " + sql + " end";
  }
}
