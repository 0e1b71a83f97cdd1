package dev.freshet.internal.sql;

import static dev.freshet.internal.sql.Analyses.analyse;
import static dev.freshet.internal.sql.Analyses.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.spi.Sql;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BigIntegersTest {
  private static final BigInteger RANGE = BigInteger.TWO.pow(256);

  @Test
  void decodesAndEncodesEveryWidth() {
    Random random = new Random(1);
    List<BigInteger> numbers = new ArrayList<>(List.of(BigInteger.ZERO));
    for (int bits = 1; bits <= 256; bits++) {
      numbers.add(new BigInteger(bits, random));
      numbers.add(BigInteger.TWO.pow(bits - 1));
      numbers.add(BigInteger.TWO.pow(bits).subtract(BigInteger.ONE));
    }
    assertThat(
            rows(
                "select uint256(b), int256(b), uint256_bytes(uint256(b)) = b, int256_bytes(int256(b)) = b from (select unhex(unnest(["
                    + Sql.each(numbers, n -> "'%064x'".formatted(n))
                    + "])) b)"))
        .containsExactlyInAnyOrderElementsOf(
            numbers.stream()
                .map(n -> n + "|" + (n.testBit(255) ? n.subtract(RANGE) : n) + "|true|true")
                .toList());
  }

  @Test
  void takesShortBlobsNullsAndOtherWholeNumbers() {
    assertThat(
            rows(
                "select uint256(unhex('ff')), int256(unhex('ff')), uint256(''::blob), uint256(null::blob), uint256_bytes(null), uint256(uint256_bytes(7.00)), int256(int256_bytes('-7'))"))
        .containsExactly("255|-1|0|null|null|7|-7");
  }

  @Test
  void sumsExactly() {
    assertThat(rows("select sum(uint256(unhex('0f' || repeat('ff', 31)))) - 1 from range(3)"))
        .containsExactly(
            BigInteger.TWO
                .pow(252)
                .subtract(BigInteger.ONE)
                .multiply(BigInteger.valueOf(3))
                .subtract(BigInteger.ONE)
                .toString());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "uint256_bytes(-1)",
        "uint256_bytes(1.5)",
        "uint256_bytes(uint256(unhex(repeat('ff', 32))) + 1)",
        "int256_bytes(uint256(unhex('80' || repeat('00', 31))))",
        "uint256(unhex(repeat('00', 33)))"
      })
  void failsOnWhatDoesNotFit(String call) {
    assertThatThrownBy(() -> rows("select " + call))
        .hasMessageMatching("(?s)SQL_FAILED: u?int256\\w* takes .*");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "uint256(raw) * 2",
        "uint256(raw) / 1e18",
        "int256(raw) // 10",
        "uint256(raw) % 2",
        "abs(int256(raw))",
        "avg(uint256(raw))",
        "(uint256(raw) * 2)::double",
        "uint256(raw) + amount",
        "n::bignum * n",
        "uint256_bytes(amount)",
        "int256_bytes(uint256(raw)::double * 2)",
        "sum(uint256(raw)) / count(*)",
        "list_transform([raw], lambda x: uint256(x) * 2)"
      })
  void refusesSilentRounding(String expression) {
    assertThatThrownBy(() -> analyse("select " + expression + " as x from source"))
        .hasMessageStartingWith("SQL_INEXACT")
        .hasMessageNotContaining("cannot be checked");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "uint256(raw)::double / 1e18",
        "cast(int256(raw) as float8) * amount",
        "uint256_bytes(sum(uint256(raw)))",
        "uint256(raw) + n - 1",
        "-int256(raw)",
        "uint256(raw) > 0",
        "uint256(raw)::varchar::decimal(38,0) * 2",
        "uint256_bytes(amount::bignum)",
        "coalesce(uint256(raw), 0)",
        "sum(uint256(raw)) over (partition by token order by t)",
        "uint256(raw)::double / power(10, (select max(decimals) from tokens k where k.token = source.token))"
      })
  void allowsExactArithmeticAndStatedCasts(String expression) {
    assertThat(analyse("select " + expression + " as x from source").output()).hasSize(1);
  }
}
