package dev.freshet.internal.input.extract.convert;

import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.time.ZoneId;
import java.time.ZoneOffset;

/**
 * SQL that reads text as a scalar type. DuckDB's own casts are too forgiving: they round 1.5 to an
 * integer, take 0x10 for a number, and drop a time or an offset. Here each of these gives null.
 *
 * @param zone of times that have none
 */
public record ScalarText(ColumnType type, Basis basis, ZoneId zone) {
  /** Why a column has its type. The less is known, the more its text must prove. */
  public enum Basis {
    GUESSED,
    FIRST_LOAD,
    DECLARED,
    /** As declared, but Freshet chose the scale of a decimal, so further digits may be rounded. */
    ASSUMED
  }

  public static final String NOT_FINITE = "(?i:[-+]?(nan|inf|infinity))";
  private static final String WHOLE = "-?(0|[1-9]\\d*)";
  private static final String DATE = "\\d{4}-\\d\\d-\\d\\d";
  private static final String TIME = "[T ]\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?";
  private static final String OFFSET = "(Z| UTC| ?[-+]\\d\\d(:?\\d\\d)?)";
  private static final String NUMBER = "[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?";

  /** The text's value, or null if it is none of this type. */
  String value(String text) {
    // The commonest forms are told at a third of the cost of a regular expression.
    String isPlain =
        switch (type.sql()) {
          case "BIGINT", "INTEGER" -> "{cast}::varchar = {text}";
          case "BOOLEAN" -> "{text} = 'true' or {text} = 'false'";
          case "DATE" -> "{text} like '20__-__-__'";
          case "TIMESTAMP" -> "{text} like '20__-__-_____:__:__'";
          case "TIMESTAMPTZ" ->
              "{text} like '20__-__-_____:__:__Z' or {text} like '20__-__-_____:__:__+00'";
          default -> "";
        };
    String value = byShape(text);
    if (isTime() && isStated()) {
      value =
          sql(
                  """
          case {text} when 'infinity' then '9999-12-31 23:59:59.999999'::{type}
            when '-infinity' then '0001-01-01'::{type} else {value} end""",
                  text)
              .with("value", value)
              .build();
    }
    return isPlain.isEmpty() || !text.matches("\\w+")
        ? value
        : sql("case when " + isPlain + " then {cast} else {value} end", text)
            .with("value", value)
            .build();
  }

  /**
   * Null if the text was kept as the value, and otherwise a {@link ValueChange}'s mark and the
   * text.
   *
   * @param cell the text as the user spelled it
   */
  String finding(String cell, boolean blankIsNull, String text, String value) {
    String changes = "";
    if (type == Primitive.DOUBLE || type == Primitive.FLOAT) {
      changes = "when {inexact} then {rounded} || {cell}";
    } else if (type instanceof ColumnType.Decimal && basis == Basis.ASSUMED) {
      changes = "when {digits} <> {kept_digits} then {rounded} || {cell}";
    } else if (isTime()) {
      changes =
          """
          when (case when strlen({cell}) > 22 then regexp_matches({cell}, ':\\d\\d\\.\\d{6}\\d*[1-9]') end) then {cut} || {cell}
          when {cell} in ('infinity', '-infinity') then {bounded} || {cell}""";
    }
    return sql("case when {value} is null then {barred} || {present} " + changes + " end", text)
        .with("cell", cell)
        .with("present", blankIsNull ? "nullif(trim(%s), '')".formatted(cell) : cell)
        .with("value", value)
        .with("barred", ValueChange.BARRED.mark())
        .with("inexact", isInexact(text, value))
        .with("digits", digits(text))
        .with("kept_digits", digits(value + "::varchar"))
        .with("rounded", ValueChange.ROUNDED.mark())
        .with("cut", ValueChange.CUT.mark())
        .with("bounded", ValueChange.LIMITED.mark())
        .build();
  }

  private String byShape(String text) {
    boolean guessed = basis == Basis.GUESSED;
    String cast = sql("{cast}", text).build();
    if (!(type instanceof Primitive primitive)) {
      return when(isDecimal(text), cast);
    }
    return switch (primitive) {
      case STRING, BINARY, VARIANT -> cast;
      case BOOLEAN ->
          when(
              guessed ? matches(text, "(?i:true|false)") : "true",
              "try_cast(trim(" + text + ") as boolean)");
      case BYTE, SHORT, INTEGER, LONG ->
          when(
              matches(text, (isStated() ? "[-+]?\\d+" : WHOLE) + (guessed ? "" : "(\\.0*)?")),
              cast);
      case FLOAT, DOUBLE ->
          when(isStated() ? isStatedFloat(text, cast) : isInferredFloat(text), cast);
      case DATE -> when(matches(text, guessed ? DATE : DATE + "([T ]00:00(:00(\\.0+)?)?)?"), cast);
      case TIMESTAMP_NTZ -> when(matches(text, DATE + "(" + TIME + ")?"), cast);
      case TIMESTAMP ->
          sql(
                  """
              case when {has_offset} then try_cast(regexp_replace({text}, ' ([-+])', '\\1') as timestamptz)
                else {local} end""",
                  text)
              .with("has_offset", matches(text, DATE + TIME + OFFSET))
              .with(
                  "local",
                  inZone(new ScalarText(Primitive.TIMESTAMP_NTZ, basis, zone).byShape(text)))
              .build();
    };
  }

  /** A whole number is a count or an id, and is never rounded. Nor does a number turn infinite. */
  private String isStatedFloat(String text, String cast) {
    return sql(
            """
            case when {is_whole} then {inexact} is not true when {is_number} then isfinite({cast})
              else {is_not_finite} end""",
            text)
        .with("is_whole", matches(text, "[-+]?\\d+"))
        .with("inexact", isInexact(text, cast))
        .with("is_number", matches(text, NUMBER))
        .with("is_not_finite", matches(text, NOT_FINITE))
        .build();
  }

  /** Whole numbers past 15 digits are ids, whose last digits a double would lose. */
  private String isInferredFloat(String text) {
    String exponent = "[eE](-\\d+|\\+?0*([12]?\\d?\\d|30[0-8]))";
    String fraction = "(%s|-?)\\.\\d+(%s)?".formatted(WHOLE, exponent);
    String shape =
        matches(
            text, String.join("|", "-?(0|[1-9]\\d{0,14})", fraction, WHOLE + exponent, NOT_FINITE));
    return basis == Basis.FIRST_LOAD
        ? shape
        : "%s and (strlen(%s) <= 18 or strlen(%s) <= 17)".formatted(shape, text, digits(text));
  }

  /** Whether a float prints with other digits than the text's. Short text always comes back. */
  private String isInexact(String text, String value) {
    return sql(
            """
            (case when strlen({text}) > {safe} or {value} = 0 then {digits} <> {kept_digits}
              and trim({text}) is distinct from try_cast({value} as hugeint)::varchar end)""",
            text)
        .with("safe", type == Primitive.FLOAT ? "6" : "15")
        .with("value", value)
        .with("digits", digits(text))
        .with("kept_digits", digits(value + "::varchar"))
        .build();
  }

  private String isDecimal(String text) {
    String plain = "[-+]?\\d*(\\.\\d{0,%s}0*)?".formatted(((ColumnType.Decimal) type).scale());
    return sql(
            basis == Basis.ASSUMED
                ? "{is_number}"
                : "{is_plain} or ({is_number} and {digits} = {kept_digits})",
            text)
        .with("is_plain", matches(text, plain))
        .with("is_number", matches(text, NUMBER))
        .with("digits", digits(text))
        .with("kept_digits", digits(sql("{cast}::varchar", text).build()))
        .build();
  }

  private String inZone(String local) {
    return zone.normalized() instanceof ZoneOffset offset
        ? "(%s - to_seconds(%s))::timestamptz".formatted(local, offset.getTotalSeconds())
        : "timezone(%s, %s)".formatted(Sql.text(zone.getId()), local);
  }

  private boolean isTime() {
    return type == Primitive.DATE || type == Primitive.TIMESTAMP || type == Primitive.TIMESTAMP_NTZ;
  }

  private boolean isStated() {
    return basis == Basis.DECLARED || basis == Basis.ASSUMED;
  }

  private Sql sql(String template, String text) {
    return Sql.of(template)
        .with("text", text)
        .with("type", type.sql())
        .with("cast", "try_cast(%s as %s)".formatted(text, type.sql()));
  }

  /** A number's significant digits. */
  private static String digits(String text) {
    return "trim(regexp_replace(%s, '[eE].*|\\D', '', 'g'), '0')".formatted(text);
  }

  public static String matches(String text, String regex) {
    return "regexp_full_match(%s, %s)".formatted(text, Sql.text(" *(" + regex + ") *"));
  }

  private static String when(String condition, String value) {
    return "case when %s then %s end".formatted(condition, value);
  }
}
