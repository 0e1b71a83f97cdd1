package dev.freshet.internal.target.write;

import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Partition values as the log spells them, and the folders named after them. */
public final class Partitions {
  private static final int LONGEST_FOLDER_VALUE = 120;

  private static final Set<ColumnType> TIMES =
      Set.of(Primitive.DATE, Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ);
  private static final Pattern SPELLABLE =
      Pattern.compile("(?!0000)\\d{4}-\\d\\d-\\d\\d([T ][\\d:.]+Z?)?");

  private Partitions() {}

  /** SQL for what DuckDB is to partition by. Where that is text, it is the protocol's spelling. */
  static String expression(SchemaField field, String value) {
    if (!(field.type() instanceof Primitive type)) {
      return "regexp_replace(" + value + "::varchar, '^(-?)\\.', '\\10.')";
    }
    return switch (type) {
      case TIMESTAMP -> "strftime(" + value + "::timestamp, '%Y-%m-%dT%H:%M:%S.%fZ')";
      case TIMESTAMP_NTZ -> "strftime(" + value + ", '%Y-%m-%d %H:%M:%S.%f')";
      case FLOAT, DOUBLE ->
          "replace(regexp_replace(("
              + value
              + " + 0)::varchar, '-?nan', 'NaN'), 'inf', 'Infinity')";
      // The mark keeps a value that reads like null apart from null.
      case STRING -> "'v' || nullif(" + value + ", '')";
      case BINARY ->
          Sql.of(
                  "if({value} is not null and try(decode({value})) is null, {refusal}, 'v' || nullif(decode({value}), ''))")
              .with("value", value)
              .with(
                  "refusal",
                  Failures.raise(
                      ErrorCode.UNSUPPORTED_TYPE,
                      Sql.text(
                          "the partition column '"
                              + field.name()
                              + "' has bytes that are not UTF-8, which other engines would misread from the log."),
                      "Nothing was written. Partition by hex() of the column."))
              .build();
      case BOOLEAN, BYTE, SHORT, INTEGER, LONG, DATE -> value;
      case VARIANT -> throw new IllegalArgumentException("a variant cannot partition");
    };
  }

  /** The value for the log, from the one that DuckDB reports. Empty text stands for null. */
  static String value(SchemaField field, @Nullable Object reported) {
    if (reported == null) {
      return "";
    }
    String text = reported.toString();
    if (TIMES.contains(field.type()) && !SPELLABLE.matcher(text).matches()) {
      throw new FreshetException(
          ErrorCode.UNSUPPORTED_TYPE,
          "the partition column '"
              + field.name()
              + "' has the value "
              + text
              + ", which Delta cannot spell.",
          "Keep its values within the years 1 to 9999.");
    }
    return field.type() == Primitive.STRING || field.type() == Primitive.BINARY
        ? text.substring(1)
        : text;
  }

  /** Whether the log can only have this text for the value. */
  public static boolean isSpelledOneWay(ColumnType type, String value) {
    return type instanceof Primitive primitive
        && switch (primitive) {
          case STRING -> !value.isEmpty() && !value.equals("__HIVE_DEFAULT_PARTITION__");
          case DATE -> value.matches("[1-9]\\d{3}-\\d\\d-\\d\\d");
          case BYTE, SHORT, INTEGER, LONG -> value.matches("0|-?[1-9]\\d*");
          default -> false;
        };
  }

  /** The partition's values by physical name, if the bounds leave just one. */
  static Optional<Map<String, String>> only(Schema schema, Bounds bounds) {
    Map<String, String> values = new HashMap<>();
    for (SchemaField field : schema.fields()) {
      if (field.isPartition()) {
        Optional<String> text =
            bounds
                .onlyValue(field.column())
                .map(
                    value ->
                        field.type() == Primitive.DATE ? LocalDate.ofEpochDay((Long) value) : value)
                .map(Object::toString)
                .filter(value -> isSpelledOneWay(field.type(), value));
        if (text.isEmpty()) {
          return Optional.empty();
        }
        values.put(field.physicalName(), text.get());
      }
    }
    return Optional.of(values);
  }

  /** Readers take values from the log, so a folder's name need only be safe and recognisable. */
  static String folder(String column, String value) {
    return escaped(column)
        + "="
        + (value.isEmpty() ? "__HIVE_DEFAULT_PARTITION__" : escaped(value))
        + "/";
  }

  private static String escaped(String text) {
    String safe = Locations.encode(text).replace("/", "%2F").replace("=", "%3D");
    return safe.length() <= LONGEST_FOLDER_VALUE
        ? safe
        : safe.substring(0, LONGEST_FOLDER_VALUE).replaceFirst("%.?$", "");
  }
}
