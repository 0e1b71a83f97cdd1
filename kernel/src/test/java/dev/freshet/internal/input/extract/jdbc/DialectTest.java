package dev.freshet.internal.input.extract.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.JDBCType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Columns as the drivers of SQL Server and Snowflake describe them, whose servers we lack. */
class DialectTest {
  @ParameterizedTest
  @CsvSource({
    "DECIMAL, money, 19, 4, 'DECIMAL(19,4)'",
    "DECIMAL, smallmoney, 10, 4, 'DECIMAL(10,4)'",
    "OTHER, datetimeoffset, 34, 7, TIMESTAMPTZ",
    "TIMESTAMP, TIMESTAMPLTZ, 0, 9, TIMESTAMPTZ",
    "TIMESTAMP, TIMESTAMPNTZ, 0, 9, TIMESTAMP"
  })
  void anUntriedDriversTypesAreKnownByName(
      JDBCType type, String name, int precision, int scale, String expected) {
    assertThat(Dialect.UNTRIED.typeOf(type.getVendorTypeNumber(), name, precision, scale).sql())
        .isEqualTo(expected);
  }
}
