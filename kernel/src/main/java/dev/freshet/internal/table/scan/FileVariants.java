package dev.freshet.internal.table.scan;

import static java.util.stream.Collectors.toSet;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.PathLiteral;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * How a file stores its variants. DuckDB decodes those that have Parquet's annotation, shredded or
 * not. Delta does not ask for it, and without it a variant is a struct of two blobs.
 *
 * @param bare the physical names of the columns whose variants lack the annotation
 */
record FileVariants(Set<String> bare) {
  static final FileVariants NONE = new FileVariants(Set.of());

  /** Costs a statement. */
  static List<Field> columnsOf(Session session, String localPath) {
    return session.describe(
        "read_parquet(" + PathLiteral.of(localPath) + ", hive_partitioning = false)");
  }

  /** For reading these fields from a file that has these columns. */
  static FileVariants of(String file, List<Field> columns, List<SchemaField> fields) {
    return new FileVariants(
        fields.stream()
            .filter(field -> field.hasVariants() && isBare(file, columns, field))
            .map(SchemaField::physicalName)
            .collect(toSet()));
  }

  /** The type to ask DuckDB's reader for. */
  ColumnType typeOf(SchemaField field) {
    return bare.contains(field.physicalName())
        ? field.physicalType(Conversion.BARE_VARIANT)
        : field.physicalType();
  }

  /** A variant within the column, with its keys in an order that does not depend on the file. */
  String decoded(String value, SchemaField column) {
    return bare.contains(column.physicalName())
        ? "variant_normalize(variant_bytes_to_variant(%1$s['metadata'] || %1$s['value']))"
            .formatted(value)
        : "variant_normalize(" + value + ")";
  }

  /** DuckDB reads a variant that is JSON's null as SQL's, so a copy would change it. */
  void requireNoJsonNull(Session session, String file, String localPath, SchemaField column) {
    if (jsonNulls(session, localPath, column) > 0) {
      throw new FreshetException(
          ErrorCode.UNSUPPORTED_FEATURE,
          "%s must be written anew, and its column '%s' has a variant that is JSON's null, which Freshet would turn into SQL's."
              .formatted(file, column.name()),
          "The file is unchanged. Have Spark set the values for which is_variant_null is true to NULL, and then REORG the table with APPLY (PURGE).");
    }
  }

  private long jsonNulls(Session session, String localPath, SchemaField column) {
    List<String> leaves = new ArrayList<>();
    String read =
        count(
            Conversion.whole(Sql.name(column.physicalName()), typeOf(column)),
            column,
            column,
            "",
            leaves);
    // Each variant has a leaf 'metadata', which is null only where the variant is SQL's null.
    return session.number(
        Sql.of(
                """
            select coalesce((select sum(num_values - stats_null_count) from parquet_metadata({file})
                             where path_in_schema in ({leaves}))
                            - (select sum({read}) from {rows}), 0)::bigint""")
            .with("file", PathLiteral.of(localPath))
            .with("leaves", Sql.each(leaves, leaf -> Sql.text(column.physicalName() + leaf)))
            .with("read", read)
            .with(
                "rows",
                "read_parquet(%1$s, hive_partitioning = false, schema = map {%2$s: {name: %2$s, type: %3$s, default_value: null}})"
                    .formatted(
                        PathLiteral.of(localPath),
                        Sql.text(column.physicalName()),
                        Sql.text(typeOf(column).sql())))
            .build());
  }

  /** SQL for the number of variants in a value that DuckDB does not take for null. */
  private String count(
      String value, SchemaField part, SchemaField column, String path, List<String> leaves) {
    if (part.type() == Primitive.VARIANT) {
      leaves.add(path + ", metadata");
      return "(" + decoded(value, column) + " is not null)::integer";
    }
    if (part.type() instanceof ColumnType.Struct) {
      List<String> counts = new ArrayList<>();
      for (SchemaField member : part.members()) {
        if (member.hasVariants()) {
          String name = member.physicalName();
          counts.add(
              count(
                  value + "[" + Sql.text(name) + "]", member, column, path + ", " + name, leaves));
        }
      }
      return "(" + String.join(" + ", counts) + ")";
    }
    boolean isMap = part.type() instanceof ColumnType.MapOf;
    String item = "_fr_x" + path.length();
    String itemPath = path + (isMap ? ", key_value, value" : ", list, element");
    return "coalesce(list_sum(list_transform(%s, lambda %s: %s)), 0)"
        .formatted(
            isMap ? "map_values(" + value + ")" : value,
            item,
            count(item, part.members().get(isMap ? 1 : 0), column, itemPath, leaves));
  }

  private static boolean isBare(String file, List<Field> columns, SchemaField field) {
    List<Field> named =
        columns.stream().filter(it -> it.name().equalsIgnoreCase(field.physicalName())).toList();
    // A column that is matched by id may have any name, and is stored as the file's others are.
    if ((named.isEmpty() ? columns : named)
        .stream().anyMatch(column -> column.duckType().contains("VARIANT"))) {
      return false;
    }
    if (named.stream().anyMatch(column -> column.duckType().hasMember("typed_value"))) {
      throw new FreshetException(
          ErrorCode.UNSUPPORTED_FEATURE,
          "%s has shredded the variant column '%s' without Parquet's VARIANT annotation, which DuckDB needs to put it together."
              .formatted(file, field.name()),
          "Have Spark 4.2 write the file anew, as with: UPDATE the table SET %1$s = %1$s. Or leave the column out."
              .formatted(field.name()));
    }
    return true;
  }
}
