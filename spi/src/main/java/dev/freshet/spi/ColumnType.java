package dev.freshet.spi;

import java.io.Serializable;
import java.util.List;

/** A Delta type. Later releases may add cases. */
public sealed interface ColumnType extends Serializable {
  /** The DuckDB type that holds it. */
  String sql();

  /** A type without parameters. Later releases may add cases. */
  enum Primitive implements ColumnType {
    BOOLEAN("BOOLEAN"),
    BYTE("TINYINT"),
    SHORT("SMALLINT"),
    INTEGER("INTEGER"),
    LONG("BIGINT"),
    FLOAT("FLOAT"),
    DOUBLE("DOUBLE"),
    STRING("VARCHAR"),
    BINARY("BLOB"),
    DATE("DATE"),
    /** An instant, in microseconds. */
    TIMESTAMP("TIMESTAMPTZ"),
    /** A date and time without a zone, in microseconds. */
    TIMESTAMP_NTZ("TIMESTAMP"),
    /** A value of any shape, such as a JSON document. */
    VARIANT("VARIANT");

    private final String sql;

    Primitive(String sql) {
      this.sql = sql;
    }

    @Override
    public String sql() {
      return sql;
    }
  }

  /** A decimal of up to 38 digits, {@code scale} of them after the point. */
  record Decimal(int precision, int scale) implements ColumnType {
    @Override
    public String sql() {
      return "DECIMAL(" + precision + "," + scale + ")";
    }
  }

  /** An array. */
  record ArrayOf(ColumnType element) implements ColumnType {
    @Override
    public String sql() {
      return element.sql() + "[]";
    }
  }

  /** A map. */
  record MapOf(ColumnType key, ColumnType value) implements ColumnType {
    @Override
    public String sql() {
      return "MAP(" + key.sql() + ", " + value.sql() + ")";
    }
  }

  /** A struct. */
  record Struct(List<Column> fields) implements ColumnType {
    /** Copies the fields. */
    public Struct {
      fields = List.copyOf(fields);
    }

    @Override
    public String sql() {
      return "STRUCT(" + Sql.each(fields, field -> field.quoted() + " " + field.type().sql()) + ")";
    }
  }
}
