package dev.freshet.strategies;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.fixtures.TestSql;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.ArrayOf;
import dev.freshet.spi.ColumnType.Decimal;
import dev.freshet.spi.ColumnType.MapOf;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.ColumnType.Struct;
import dev.freshet.spi.Sql;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Pins format 1. Stored hashes depend on it, so no expectation here may ever change. */
class RowHashTest {
  private static final ColumnType POINT =
      new Struct(List.of(new Column("y", Primitive.INTEGER), new Column("X", Primitive.STRING)));

  static Stream<Arguments> spellings() {
    return Stream.of(
        Arguments.of(Primitive.BOOLEAN, "true", "true"),
        Arguments.of(Primitive.BYTE, "-7", "-7"),
        Arguments.of(Primitive.LONG, "-7", "-7"),
        Arguments.of(new Decimal(38, 0), "100", "100"),
        Arguments.of(new Decimal(12, 2), "100", "100"),
        Arguments.of(new Decimal(12, 4), "-0.5", "-0.5"),
        Arguments.of(new Decimal(2, 2), "-0.5", "-0.5"),
        Arguments.of(new Decimal(2, 2), "0", "0"),
        Arguments.of(Primitive.FLOAT, "1.5", "4609434218613702656"),
        Arguments.of(Primitive.DOUBLE, "1.5", "4609434218613702656"),
        Arguments.of(Primitive.DOUBLE, "-2", "-4611686018427387904"),
        Arguments.of(Primitive.DOUBLE, "'-0.0'", "0"),
        Arguments.of(Primitive.DOUBLE, "'-nan'", "9221120237041090560"),
        Arguments.of(Primitive.STRING, "''", "0:"),
        Arguments.of(Primitive.STRING, "'é;b=1'", "6:é;b=1"),
        Arguments.of(Primitive.BINARY, "'\\x00\\xff'", "x00FF"),
        Arguments.of(Primitive.DATE, "'1969-12-31'", "-1"),
        Arguments.of(Primitive.TIMESTAMP, "'1970-01-01 01:00:01.5+01'", "1500000"),
        Arguments.of(Primitive.TIMESTAMP_NTZ, "'1970-01-01 00:00:01.5'", "1500000"),
        Arguments.of(Primitive.TIMESTAMP, "'infinity'", "9223372036854775807"),
        Arguments.of(new ArrayOf(Primitive.STRING), "[]", "[]"),
        Arguments.of(new ArrayOf(Primitive.STRING), "['a', null, '']", "[1:a,,0:,]"),
        Arguments.of(new ArrayOf(new ArrayOf(Primitive.INTEGER)), "[[1], [], null]", "[[1,],[],,]"),
        Arguments.of(
            new MapOf(Primitive.STRING, Primitive.INTEGER),
            "map {'b': null, 'a': 1}",
            "[1:a=1,1:b=,]"),
        Arguments.of(POINT, "{y: 1, x: 'a'}", "{;x=1:a;y=1}"),
        Arguments.of(POINT, "{y: null, x: null}", "{}"));
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void spellsEachTypeAndSkipsItsNull(ColumnType type, String value, String text)
      throws NoSuchAlgorithmException {
    assertThat(hashes(List.of(new Column("C", type)), "(" + value + "), (null)"))
        .containsExactlyInAnyOrder(md5(";c=" + text), md5(""));
  }

  @Test
  void matchesTheDocumentedVector() {
    List<Column> columns =
        List.of(
            new Column("name", Primitive.STRING),
            new Column("note", Primitive.STRING),
            new Column("id", Primitive.INTEGER));

    assertThat(hashes(columns, "('Ada', null, 7)"))
        .containsExactly("f41194afe3b40ecd1604498a7350f4de");
  }

  @Test
  void escapesTheSeparatorsInNames() throws NoSuchAlgorithmException {
    assertThat(hashes(List.of(new Column("a=1;b%", Primitive.INTEGER)), "(2)"))
        .containsExactly(md5(";a%3d1%3bb%25=2"));
  }

  @Test
  void tellsLookalikeRowsApart() {
    List<Column> columns =
        List.of(new Column("a", Primitive.STRING), new Column("b", Primitive.STRING));

    assertThat(
            hashes(
                columns,
                "('ab', 'c'), ('a', 'bc'), (null, 'x'), ('x', null), ('x', ''), (null, null), ('', ''), ('x;b=0:', null)"))
        .hasSize(8)
        .doesNotHaveDuplicates();
  }

  private static List<String> hashes(List<Column> columns, String rows) {
    return TestSql.rows(
        "select "
            + RowHash.of(columns)
            + " from (select "
            + Sql.each(columns, c -> c.quoted() + "::" + c.type().sql() + " as " + c.quoted())
            + " from (values "
            + rows
            + ") t("
            + Sql.names(columns)
            + "))");
  }

  private static String md5(String text) throws NoSuchAlgorithmException {
    return HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(text.getBytes(UTF_8)));
  }
}
