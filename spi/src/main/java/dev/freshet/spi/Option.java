package dev.freshet.spi;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A setting of a strategy. The engine checks values against it and lists it for users. Immutable.
 *
 * @param <T> the type of its value
 */
public final class Option<T> {
  private final String name;
  private final String type;
  private final String description;
  private final Function<Object, Optional<T>> reader;
  private final @Nullable T fallback;

  private Option(
      String name,
      String type,
      String description,
      Function<Object, Optional<T>> reader,
      @Nullable T fallback) {
    this.name = name;
    this.type = type;
    this.description = description;
    this.reader = reader;
    this.fallback = fallback;
  }

  /** Any text, such as a column name or a SQL expression. */
  public static Option<String> text(String name, String description) {
    return new Option<>(name, "text", description, Option::scalar, null);
  }

  /** True or false. */
  public static Option<Boolean> flag(String name, String description) {
    return oneOf(name, description, List.of(true, false));
  }

  /** A whole number. */
  public static Option<Long> integer(String name, String description) {
    return new Option<>(
        name,
        "a whole number",
        description,
        raw -> scalar(raw).filter(text -> text.matches("-?[0-9]{1,18}")).map(Long::valueOf),
        null);
  }

  /** One of an enum's constants, written in lower case. */
  public static <E extends Enum<E>> Option<E> choice(
      String name, String description, Class<E> choices) {
    return oneOf(name, description, List.of(choices.getEnumConstants()));
  }

  /** A list of names. A single name counts as a list of one. */
  public static Option<List<String>> names(String name, String description) {
    return new Option<>(name, "a list of names", description, Option::list, null);
  }

  /** Names with a SQL expression each. In a list, each name stands for the column of that name. */
  public static Option<Map<String, String>> expressions(String name, String description) {
    return new Option<>(
        name, "a list of names, or name: expression pairs", description, Option::pairs, null);
  }

  /** The same option with a default. */
  public Option<T> orElse(T value) {
    return new Option<>(name, type, description, reader, value);
  }

  /** The name under {@code options}. */
  public String name() {
    return name;
  }

  /** The values it takes, for people to read. */
  public String type() {
    return type;
  }

  /** What it does. */
  public String description() {
    return description;
  }

  /** The value when a pipeline sets none. */
  public Optional<T> defaultValue() {
    return Optional.ofNullable(fallback);
  }

  /** Converts a pipeline's value: a scalar, a list or a map. Empty if it is of the wrong type. */
  public Optional<T> read(Object raw) {
    return reader.apply(raw);
  }

  private static <V> Option<V> oneOf(String name, String description, List<V> values) {
    Map<String, V> spelled = new LinkedHashMap<>();
    values.forEach(value -> spelled.put(value.toString().toLowerCase(Locale.ROOT), value));
    return new Option<>(
        name,
        String.join(" | ", spelled.keySet()),
        description,
        raw -> scalar(raw).map(text -> spelled.get(text.toLowerCase(Locale.ROOT))),
        null);
  }

  private static Optional<String> scalar(Object raw) {
    return raw instanceof List || raw instanceof Map
        ? Optional.empty()
        : Optional.of(raw.toString());
  }

  private static Optional<List<String>> list(Object raw) {
    List<?> items = raw instanceof List<?> many ? many : Stream.of(raw).toList();
    List<String> texts = items.stream().flatMap(item -> scalar(item).stream()).toList();
    return texts.size() == items.size() ? Optional.of(texts) : Optional.empty();
  }

  private static Optional<Map<String, String>> pairs(Object raw) {
    Map<String, String> pairs = new LinkedHashMap<>();
    if (raw instanceof Map<?, ?> map) {
      map.forEach((key, value) -> scalar(value).ifPresent(sql -> pairs.put(key.toString(), sql)));
      return pairs.size() == map.size()
          ? Optional.of(Collections.unmodifiableMap(pairs))
          : Optional.empty();
    }
    return list(raw)
        .map(
            names -> {
              names.forEach(column -> pairs.put(column, Sql.name(column)));
              return Collections.unmodifiableMap(pairs);
            });
  }
}
