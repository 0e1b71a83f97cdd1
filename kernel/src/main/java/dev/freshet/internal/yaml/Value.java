package dev.freshet.internal.yaml;

import dev.freshet.internal.wording.Spelling;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A field of a pipeline file. Converts it, and names its file, line and path in any error. */
final class Value {
  /** What the values of one file share. The origins fill up as fields are visited. */
  record Document(String label, Variables variables, Map<String, String> origins) {}

  private final Document document;
  private final String path;
  private final int line;
  private final @Nullable Node node;

  private Value(Document document, String path, int line, @Nullable Node node) {
    this.document = document;
    this.path = path;
    this.line = line;
    this.node = node instanceof Node.Scalar scalar && scalar.isNull() ? null : node;
  }

  static Value root(Document document, Node node) {
    return new Value(document, "", node.line(), node);
  }

  boolean isAbsent() {
    return node == null;
  }

  boolean isPlain() {
    return node instanceof Node.Scalar scalar && scalar.isPlain();
  }

  boolean isList() {
    return node instanceof Node.Sequence;
  }

  /** Requires a mapping with no fields but these. */
  Value allowing(List<String> names) {
    if (node != null && !(node instanceof Node.Mapping)) {
      throw invalid(
          "must be a mapping",
          "Give its fields as 'name: value'. Valid: " + String.join(", ", names) + ".");
    }
    entries()
        .forEach(
            (name, value) -> {
              if (!names.contains(name)) {
                throw value.invalid(
                    "is an unknown field",
                    name.contains("\u00a0")
                        ? "It holds a no-break space. Replace that with a plain one."
                        : Spelling.suggest(name, names));
              }
            });
    return this;
  }

  Value get(String name) {
    Node.Entry entry = node instanceof Node.Mapping mapping ? mapping.entries().get(name) : null;
    String inner = path.isEmpty() ? name : path + "." + name;
    if (entry == null) {
      return new Value(document, inner, line, null);
    }
    document.origins().put(inner, document.label() + " line " + entry.line());
    return new Value(document, inner, entry.line(), entry.value());
  }

  Value required(String name) {
    Value field = get(name);
    if (field.isAbsent()) {
      throw invalid("has no '" + name + "'", "Add it.");
    }
    return field;
  }

  /** Applies a field, if it is there, to an immutable value. */
  <T> T with(String name, T base, BiFunction<T, Value, T> setting) {
    Value field = get(name);
    return field.isAbsent() ? base : field.locating(() -> setting.apply(base, field));
  }

  /** The one of these fields that is there. */
  String oneOf(List<String> names) {
    List<String> found = names.stream().filter(name -> !get(name).isAbsent()).toList();
    if (found.size() != 1) {
      throw invalid(
          found.isEmpty()
              ? "does not say where its rows are"
              : "has both '" + String.join("' and '", found) + "'",
          "Give exactly one of " + String.join(", ", names) + ".");
    }
    return found.get(0);
  }

  /** A mapping's fields, in the file's order. */
  Map<String, Value> entries() {
    Map<String, Value> entries = new LinkedHashMap<>();
    if (node instanceof Node.Mapping mapping) {
      mapping.entries().keySet().forEach(name -> entries.put(name, get(name)));
    } else if (node != null) {
      throw invalid("must be a mapping", "Write it as {name: value}.");
    }
    return entries;
  }

  /** A mapping's fields, with parameters in their names replaced. */
  Map<String, Value> named() {
    Map<String, Value> named = new LinkedHashMap<>();
    entries()
        .forEach(
            (name, value) -> {
              if (named.put(document.variables().expand(name, value), value) != null) {
                throw value.invalid("repeats an earlier name", "Keep one of the two.");
              }
            });
    return named;
  }

  String rawText() {
    if (node instanceof Node.Scalar scalar) {
      return scalar.text();
    }
    throw node == null
        ? invalid("has no value", "Give one. For the text null, or for no text, use quotes.")
        : invalid(
            "must be a single value",
            "Put it in quotes if it starts with a bracket or holds ': '.");
  }

  String text() {
    return document.variables().expand(rawText(), this);
  }

  /** A list's items. A single value counts as a list of one. */
  List<String> texts() {
    return items().stream().map(Value::text).toList();
  }

  boolean flag() {
    return switch (text().toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw invalid("is '" + text() + "'", "Give true or false.");
    };
  }

  double number() {
    try {
      return new BigDecimal(text()).doubleValue();
    } catch (NumberFormatException e) {
      throw invalid("is '" + text() + "'", "Give a number, such as 0.5.");
    }
  }

  int wholeNumber() {
    if (!text().matches("-?[0-9]{1,9}")) {
      throw invalid("is '" + text() + "'", "Give a whole number.");
    }
    return Integer.parseInt(text());
  }

  Duration duration() {
    Matcher parts = Pattern.compile("([0-9]{1,9}) ?(ms|s|m|h|d)").matcher(text());
    if (!parts.matches()) {
      throw invalid(
          "is '" + text() + "'", "Give a number and one of ms, s, m, h and d, as in 30s.");
    }
    long amount = Long.parseLong(parts.group(1));
    return switch (parts.group(2)) {
      case "ms" -> Duration.ofMillis(amount);
      case "s" -> Duration.ofSeconds(amount);
      case "m" -> Duration.ofMinutes(amount);
      case "h" -> Duration.ofHours(amount);
      default -> Duration.ofDays(amount);
    };
  }

  /** Text, a list or a map, as a strategy's option takes it. */
  Object plain() {
    if (node instanceof Node.Mapping) {
      Map<String, Object> map = new LinkedHashMap<>();
      named().forEach((name, value) -> map.put(name, value.plain()));
      return map;
    }
    return isList() ? items().stream().map(Value::plain).toList() : text();
  }

  /** Adds this place to what the public builders refuse. */
  <T> T locating(Supplier<T> work) {
    try {
      return work.get();
    } catch (FreshetException e) {
      throw e.detail().startsWith(document.label() + " line ") ? e : relocated(e, where());
    }
  }

  static FreshetException relocated(FreshetException e, String place) {
    String[] parts = e.detail().split("\n", 2);
    ErrorCode code =
        e.code().equals(ErrorCode.INVALID_ARGUMENT) ? ErrorCode.INVALID_PIPELINE : e.code();
    return new FreshetException(code, place + ": " + parts[0], parts[1], e);
  }

  String where() {
    return document.label() + " line " + line;
  }

  FreshetException invalid(String problem, String remedy) {
    String subject = path.isEmpty() ? "the pipeline" : "'" + path + "'";
    return new FreshetException(
        ErrorCode.INVALID_PIPELINE, where() + ": " + subject + " " + problem + ".", remedy);
  }

  private List<Value> items() {
    return node instanceof Node.Sequence list
        ? list.items().stream().map(item -> new Value(document, path, item.line(), item)).toList()
        : List.of(this);
  }
}
