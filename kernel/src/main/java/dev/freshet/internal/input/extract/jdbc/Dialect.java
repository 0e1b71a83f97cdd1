package dev.freshet.internal.input.extract.jdbc;

import dev.freshet.Warning;
import dev.freshet.internal.input.extract.spec.FetchRequest;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import java.sql.Connection;
import java.sql.JDBCType;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What differs among the databases that have been tried. */
enum Dialect {
  POSTGRESQL("set time zone 'UTC'"),
  MYSQL("set time_zone = '+00:00'"),
  H2("set time zone 'UTC'"),
  SQLITE(""),
  UNTRIED("");

  private static final int MOST_DIGITS = 38;

  /** For decimals whose scale is not known or too large. Their values may be rounded. */
  static final ColumnType ANY_NUMBER = new ColumnType.Decimal(MOST_DIGITS, 18);

  /**
   * Sets the session's zone, which is otherwise the JVM's or the server's; empty if it has none.
   */
  final String toUtc;

  Dialect(String toUtc) {
    this.toUtc = toUtc;
  }

  /** The connection's dialect, with a warning if its driver has not been tried. */
  static Dialect of(@Nullable Connection connection, FetchRequest request) throws SQLException {
    String driver =
        connection == null ? "unknown" : String.valueOf(connection.getMetaData().getDriverName());
    Dialect dialect =
        switch (driver) {
          case "PostgreSQL JDBC Driver" -> POSTGRESQL;
          case "MariaDB Connector/J", "MySQL Connector/J" -> MYSQL;
          case "H2 JDBC Driver" -> H2;
          case "SQLite JDBC" -> SQLITE;
          default -> UNTRIED;
        };
    if (dialect == UNTRIED) {
      request.warn(
          new Warning(
              "DRIVER_UNTRIED",
              "the JDBC driver '%s' has not been tried with Freshet. Compare some rows with the database, its times and decimals above all."
                  .formatted(driver)));
    }
    return dialect;
  }

  ColumnType typeOf(ResultSetMetaData meta, int column) throws SQLException {
    return typeOf(
        meta.getColumnType(column),
        meta.getColumnTypeName(column),
        meta.getPrecision(column),
        meta.getScale(column));
  }

  /** The type that the first release gave a column. */
  ColumnType formerTypeOf(ResultSetMetaData meta, int column) throws SQLException {
    String name = String.valueOf(meta.getColumnTypeName(column)).toLowerCase(Locale.ROOT);
    if (this == MYSQL && name.startsWith("tinyint")) {
      // It left the drivers to take a tinyint(1) for a flag.
      return Primitive.BOOLEAN;
    }
    return name.equals("money") ? Primitive.STRING : UNTRIED.typeOf(meta, column);
  }

  /** Anything that Delta has no type for, such as a time of day or a UUID, is its text. */
  ColumnType typeOf(int code, @Nullable String typeName, int precision, int scale) {
    String name = Objects.requireNonNullElse(typeName, "").toLowerCase(Locale.ROOT);
    JDBCType type =
        Arrays.stream(JDBCType.values())
            .filter(known -> known.getVendorTypeNumber() == code)
            .findFirst()
            .orElse(JDBCType.OTHER);
    if (this == SQLITE) {
      return byAffinity(name, precision, scale);
    } else if (type == JDBCType.ARRAY) {
      return new ColumnType.ArrayOf(elementOf(name.replaceAll("^_|\\(.*| array.*|\\[]", "")));
    } else if (name.matches("timestamp_?l?tz|datetimeoffset|timestamp.* with (local )?time zone")
        || (this == MYSQL && name.equals("timestamp"))) {
      return Primitive.TIMESTAMP;
    } else if (this == MYSQL && name.matches("year|boolean|tinyint")) {
      return Primitive.SHORT;
    } else if (name.matches("uuid|json") || (name.equals("money") && type != JDBCType.DECIMAL)) {
      return Primitive.STRING;
    }
    boolean unsigned = name.contains("unsigned");
    return switch (type) {
      case BOOLEAN -> Primitive.BOOLEAN;
      case BIT -> precision == 0 || precision == 1 ? Primitive.BOOLEAN : Primitive.STRING;
      case TINYINT -> Primitive.SHORT;
      case SMALLINT -> unsigned ? Primitive.INTEGER : Primitive.SHORT;
      case INTEGER -> unsigned ? Primitive.LONG : Primitive.INTEGER;
      case BIGINT -> unsigned ? new ColumnType.Decimal(20, 0) : Primitive.LONG;
      case REAL -> Primitive.FLOAT;
      case FLOAT, DOUBLE -> Primitive.DOUBLE;
      case NUMERIC, DECIMAL -> name.equals("decfloat") ? ANY_NUMBER : decimal(precision, scale);
      case BINARY, VARBINARY, LONGVARBINARY, BLOB -> Primitive.BINARY;
      case DATE -> Primitive.DATE;
      case TIMESTAMP -> Primitive.TIMESTAMP_NTZ;
      case TIMESTAMP_WITH_TIMEZONE -> Primitive.TIMESTAMP;
      default -> Primitive.STRING;
    };
  }

  private static ColumnType decimal(int precision, int scale) {
    if (precision <= 0 || scale < 0) {
      return ANY_NUMBER;
    }
    return new ColumnType.Decimal(
        Math.min(Math.max(precision, scale), MOST_DIGITS),
        Math.min(scale, precision > MOST_DIGITS ? 18 : MOST_DIGITS));
  }

  /** SQLite's numbers all have 64 bits, and its driver's type codes follow the first row. */
  private static ColumnType byAffinity(String name, int precision, int scale) {
    if (name.contains("int")) {
      return Primitive.LONG;
    } else if (name.matches(".*(real|floa|doub).*")) {
      return Primitive.DOUBLE;
    }
    return switch (name) {
      case "bool", "boolean" -> Primitive.BOOLEAN;
      case "blob", "binary", "varbinary" -> Primitive.BINARY;
      case "date" -> Primitive.DATE;
      case "datetime", "timestamp" -> Primitive.TIMESTAMP_NTZ;
      case "numeric", "decimal" -> decimal(precision, scale);
      default -> Primitive.STRING;
    };
  }

  /** JDBC tells an array's element type by name only. */
  private static ColumnType elementOf(String name) {
    return switch (name) {
      case "bool", "boolean" -> Primitive.BOOLEAN;
      case "int2", "int4", "smallint", "integer" -> Primitive.INTEGER;
      case "int8", "bigint" -> Primitive.LONG;
      case "float4", "real" -> Primitive.FLOAT;
      case "float8", "double", "double precision" -> Primitive.DOUBLE;
      case "numeric", "decimal" -> ANY_NUMBER;
      case "bytea", "binary varying" -> Primitive.BINARY;
      case "date" -> Primitive.DATE;
      case "timestamp" -> Primitive.TIMESTAMP_NTZ;
      case "timestamptz", "timestamp with time zone" -> Primitive.TIMESTAMP;
      default -> Primitive.STRING;
    };
  }
}
