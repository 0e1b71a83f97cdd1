package dev.freshet.internal.duck;

import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Chooses the Delta type that holds a DuckDB type without loss. */
public final class Types {
  private static final Pattern STAND_IN = Pattern.compile("UNION\\(\"_fr_type ([^\"]*)\" ");

  private Types() {}

  /** A type for a column of a Delta type that cannot be carried. It keeps that one's name. */
  public static String standIn(String deltaType) {
    return "UNION(" + Sql.name("_fr_type " + deltaType) + " BOOLEAN)";
  }

  /**
   * The column as Delta stores it.
   *
   * @throws FreshetException {@code UNSUPPORTED_TYPE}
   */
  public static Column stored(Field field) {
    Matcher standIn = STAND_IN.matcher(field.type());
    if (standIn.find()) {
      throw new FreshetException(
          ErrorCode.UNSUPPORTED_TYPE,
          "column '%s' has the type %s, which Freshet cannot carry."
              .formatted(field.name(), standIn.group(1)),
          "Leave it out, as in: select * exclude (" + Sql.name(field.name()) + ").");
    }
    return new Column(
        field.name(),
        parse(field.type())
            .orElseThrow(
                () ->
                    new FreshetException(
                        ErrorCode.UNSUPPORTED_TYPE,
                        "column '%s' has the type %s, which Freshet cannot store in Delta."
                            .formatted(field.name(), field.type()),
                        waysToStore(field.duckType()))));
  }

  private static String waysToStore(DuckType type) {
    if (type.contains("BIGNUM")) {
      return "Store it as uint256_bytes(x), int256_bytes(x) or x::varchar.";
    }
    return type.is("INTERVAL")
        ? "Store a number, such as year(x) for the years of an age or epoch(x) for seconds, or cast it to varchar."
        : "Cast it in the SQL, for example to varchar.";
  }

  /** Whether the field is the column already, with no need of a cast. */
  public static boolean isStoredAs(Field field, Column column) {
    return field.name().equals(column.name())
        && field
            .type()
            .replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ")
            .equals(column.type().sql());
  }

  /** The Delta type for a type as DuckDB prints it, if there is one. */
  public static Optional<ColumnType> parse(String sql) {
    DuckType type = new DuckType(sql);
    List<String> parameters = type.parameters();
    if (parameters.isEmpty() && !type.isList()) {
      return simple(type.name());
    }
    List<Column> members = new ArrayList<>();
    for (Field member : type.members()) {
      Optional<ColumnType> stored = parse(member.type());
      if (stored.isEmpty()) {
        return Optional.empty();
      }
      members.add(new Column(member.name(), stored.get()));
    }
    return Optional.ofNullable(
        switch (type.name()) {
          case "LIST" -> new ColumnType.ArrayOf(members.get(0).type());
          case "MAP" -> new ColumnType.MapOf(members.get(0).type(), members.get(1).type());
          case "STRUCT" -> new ColumnType.Struct(members);
          case "DECIMAL" ->
              new ColumnType.Decimal(
                  Integer.parseInt(parameters.get(0)), Integer.parseInt(parameters.get(1)));
          case "ENUM" -> Primitive.STRING;
          default -> null;
        });
  }

  /**
   * The Delta type in which a field's values travel. One that Delta lacks, or would cut, is text.
   * DuckDB writes a variant only as a whole column, so a value that holds one travels as one.
   */
  public static ColumnType carrier(Field field) {
    if (field.duckType().contains("VARIANT")) {
      return Primitive.VARIANT;
    }
    return parse(field.type())
        .filter(type -> !field.duckType().hasNanoseconds())
        .filter(type -> !field.duckType().contains("HUGEINT", "UHUGEINT"))
        .orElse(Primitive.STRING);
  }

  private static Optional<ColumnType> simple(String type) {
    return Optional.ofNullable(
        switch (type) {
          case "BOOLEAN" -> Primitive.BOOLEAN;
          case "TINYINT" -> Primitive.BYTE;
          case "SMALLINT", "UTINYINT" -> Primitive.SHORT;
          case "INTEGER", "USMALLINT", "\"NULL\"" -> Primitive.INTEGER;
          case "BIGINT", "UINTEGER" -> Primitive.LONG;
          case "UBIGINT" -> new ColumnType.Decimal(20, 0);
          case "HUGEINT", "UHUGEINT" -> new ColumnType.Decimal(38, 0);
          case "FLOAT" -> Primitive.FLOAT;
          case "DOUBLE" -> Primitive.DOUBLE;
          case "VARCHAR", "UUID", "JSON" -> Primitive.STRING;
          case "BLOB" -> Primitive.BINARY;
          case "VARIANT" -> Primitive.VARIANT;
          case "DATE" -> Primitive.DATE;
          case "TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ", "TIMESTAMPTZ_NS" -> Primitive.TIMESTAMP;
          case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS" ->
              Primitive.TIMESTAMP_NTZ;
          default -> null;
        });
  }
}
