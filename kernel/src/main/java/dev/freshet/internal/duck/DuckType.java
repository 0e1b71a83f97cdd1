package dev.freshet.internal.duck;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A type as DuckDB prints it, such as {@code STRUCT(a DECIMAL(9,2), b VARCHAR[])}, taken apart. */
public record DuckType(String sql) {
  private static final String LIST = "LIST";

  /** Its name in upper case, without parameters. That of any list or array is {@code LIST}. */
  public String name() {
    if (sql.endsWith("]")) {
      return LIST;
    }
    int open = sql.indexOf('(');
    return (open < 0 ? sql : sql.substring(0, open)).toUpperCase(Locale.ROOT);
  }

  public boolean is(String... names) {
    return List.of(names).contains(name());
  }

  /** Whether it, or a type at any depth within it, has one of these names. */
  public boolean contains(String... names) {
    return is(names) || members().stream().anyMatch(member -> member.duckType().contains(names));
  }

  /** Whether a struct at any depth within it has a field of this name. */
  public boolean hasMember(String name) {
    return members().stream()
        .anyMatch(member -> member.name().equals(name) || member.duckType().hasMember(name));
  }

  public boolean isFloat() {
    return is("FLOAT", "DOUBLE");
  }

  public boolean isWholeNumber() {
    return name().endsWith("INT") || is("INTEGER");
  }

  /** Whether it is a whole number or a decimal. */
  public boolean isExactNumber() {
    return isWholeNumber() || is("DECIMAL");
  }

  /** A decimal's digits in all. */
  public int precision() {
    return Integer.parseInt(parameters().get(0));
  }

  /** A decimal's digits after the point. */
  public int scale() {
    return Integer.parseInt(parameters().get(1));
  }

  /** Whether it is a date or a timestamp of any precision. */
  public boolean isDateOrTimestamp() {
    return is("DATE") || name().startsWith("TIMESTAMP");
  }

  public boolean isZonedTimestamp() {
    return is("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ", "TIMESTAMPTZ_NS");
  }

  /** Whether it has times that are finer than Delta's, at any depth. */
  public boolean hasNanoseconds() {
    return contains("TIMESTAMP_NS", "TIMESTAMPTZ_NS");
  }

  public boolean isList() {
    return is(LIST);
  }

  /** Whether it is the type of a bare {@code null}, which any column can hold. */
  public boolean isNull() {
    return is("\"NULL\"");
  }

  /** Whether it is the null type, or has that at any depth. */
  public boolean hasNull() {
    return !withNullAs("").equals(sql);
  }

  /** The type with another wherever it has the null type. A field may be named NULL too. */
  public String withNullAs(String other) {
    return sql.contains("\"NULL\"") ? sql.replaceAll("\"NULL\"(?! )", other) : sql;
  }

  /** A list's element, a map's key and value, or a struct's or union's members. */
  List<Field> members() {
    if (!isList() && parameters().isEmpty()) {
      return List.of();
    }
    return switch (name()) {
      case LIST -> List.of(new Field("element", sql.substring(0, sql.lastIndexOf('['))));
      case "MAP" ->
          List.of(new Field("key", parameters().get(0)), new Field("value", parameters().get(1)));
      case "STRUCT", "UNION" -> parameters().stream().map(DuckType::member).toList();
      default -> List.of();
    };
  }

  /** What stands in its parentheses. */
  List<String> parameters() {
    int open = sql.indexOf('(');
    return open < 0 || !sql.endsWith(")")
        ? List.of()
        : split(sql.substring(open + 1, sql.length() - 1), ',');
  }

  private static Field member(String text) {
    String name = split(text, ' ').get(0);
    String plain =
        name.startsWith("\"") ? name.substring(1, name.length() - 1).replace("\"\"", "\"") : name;
    return new Field(plain, text.substring(name.length()).strip());
  }

  /** Splits outside quotes and parentheses. */
  private static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int depth = 0;
    int start = 0;
    char quote = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (quote != 0) {
        quote = c == quote ? 0 : quote;
      } else if (c == '"' || c == '\'') {
        quote = c;
      } else if (c == '(' || c == ')') {
        depth += c == '(' ? 1 : -1;
      } else if (c == separator && depth == 0) {
        parts.add(text.substring(start, i).strip());
        start = i + 1;
      }
    }
    parts.add(text.substring(start).strip());
    return parts;
  }
}
