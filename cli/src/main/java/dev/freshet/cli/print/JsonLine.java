package dev.freshet.cli.print;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.freshet.Interval;
import dev.freshet.Warning;
import dev.freshet.spi.FreshetException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A JSON object on one line, with its fields in the order given. Absent values are left out. */
public final class JsonLine {
  private final StringJoiner fields = new StringJoiner(", ", "{", "}");

  /** Takes text, numbers, booleans, instants, enums, maps, lists and optionals of these. */
  public JsonLine with(String name, @Nullable Object value) {
    if (value instanceof Optional<?> optional) {
      return optional.isPresent() ? with(name, optional.get()) : this;
    }
    if (value instanceof OptionalLong optional) {
      return optional.isPresent() ? with(name, optional.getAsLong()) : this;
    }
    fields.add(text(name) + ": " + text(value));
    return this;
  }

  @Override
  public String toString() {
    return fields.toString();
  }

  private static String text(@Nullable Object value) {
    if (value == null
        || value instanceof Number
        || value instanceof Boolean
        || value instanceof JsonLine) {
      return String.valueOf(value);
    }
    if (value instanceof Map<?, ?> map) {
      JsonLine object = new JsonLine();
      map.forEach((name, item) -> object.with(String.valueOf(name), item));
      return object.toString();
    }
    if (value instanceof Collection<?> items) {
      return items.stream().map(JsonLine::text).collect(joining(", ", "[", "]"));
    }
    if (value instanceof Interval interval) {
      return new JsonLine()
          .with("from", interval.from())
          .with("until", interval.until())
          .with("scope", interval.scope())
          .toString();
    }
    if (value instanceof Warning warning) {
      return new JsonLine()
          .with("code", warning.code())
          .with("message", warning.message())
          .toString();
    }
    if (value instanceof FreshetException error) {
      return new JsonLine()
          .with("code", error.code().name())
          .with("message", error.detail())
          .toString();
    }
    String plain = value instanceof Enum<?> constant ? Words.name(constant) : value.toString();
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(plain)) + '"';
  }
}
