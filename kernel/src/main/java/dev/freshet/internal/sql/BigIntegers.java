package dev.freshet.internal.sql;

import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.TextFunctions;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Sql;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The SQL functions between big-endian bytes and {@code BIGNUM}. */
public final class BigIntegers {
  /** The Java functions behind {@code uint256_bytes} and {@code int256_bytes}. */
  static final Set<String> ENCODERS = Set.of("_fr_uint256_hex", "_fr_int256_hex");

  private static final int BYTES = 32;
  private static final int BITS = BYTES * Byte.SIZE;
  private static final Pattern INTEGER = Pattern.compile("([+-]?[0-9]{1,200})(?:\\.0+)?");

  // Java functions take text only. Most real values fit 128 bits, and those never leave DuckDB.
  private static final String MACROS =
      """
    create macro {name}(bytes) as case
      when octet_length(bytes) = 32 and bytes[1:16] = unhex(repeat('00', 16))
        then bytes[17:32]::bit::uhugeint::bignum
      when octet_length(bytes) > 32 then {too_long}
      else _fr_{name}_digits(hex(bytes))::bignum end;
    create macro {name}_bytes(number) as unhex(
      coalesce(_fr_{name}_hex(number::varchar), case when number is not null then {too_large} end));
    """;

  private BigIntegers() {}

  /** Adds the four functions to the database. */
  public static void install(Database database) {
    try (Session session = database.open()) {
      TextFunctions.register(
          session, "_fr_uint256_digits", hex -> new BigInteger(1, bytes(hex)).toString());
      TextFunctions.register(
          session,
          "_fr_int256_digits",
          hex -> hex.isEmpty() ? "0" : new BigInteger(bytes(hex)).toString());
      TextFunctions.register(
          session,
          "_fr_uint256_hex",
          digits -> hex(digits, n -> n.signum() >= 0 && n.bitLength() <= BITS));
      TextFunctions.register(
          session, "_fr_int256_hex", digits -> hex(digits, n -> n.bitLength() < BITS));
      session.execute(
          macros("uint256", "0 to 2^256 - 1") + macros("int256", "-2^255 to 2^255 - 1"));
    }
  }

  private static String macros(String name, String range) {
    String remedy = "Nothing was committed. Fix the SQL or the rows that it fails on.";
    return Sql.of(MACROS)
        .with("name", name)
        .with(
            "too_long",
            Failures.raise(
                ErrorCode.SQL_FAILED,
                Sql.text(name + " takes up to 32 bytes, and got ") + ", octet_length(bytes), '.'",
                remedy))
        .with(
            "too_large",
            Failures.raise(
                ErrorCode.SQL_FAILED,
                Sql.text(name + "_bytes takes a whole number from " + range + ", and got ")
                    + ", number, '.'",
                remedy))
        .build();
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex);
  }

  private static @Nullable String hex(String digits, Predicate<BigInteger> fits) {
    Matcher whole = INTEGER.matcher(digits);
    if (!whole.matches()) {
      return null;
    }
    BigInteger number = new BigInteger(whole.group(1));
    if (!fits.test(number)) {
      return null;
    }
    byte[] shortest = number.toByteArray();
    byte[] word = new byte[BYTES];
    Arrays.fill(word, (byte) (number.signum() < 0 ? -1 : 0));
    int length = Math.min(BYTES, shortest.length);
    System.arraycopy(shortest, shortest.length - length, word, BYTES - length, length);
    return HexFormat.of().formatHex(word);
  }
}
