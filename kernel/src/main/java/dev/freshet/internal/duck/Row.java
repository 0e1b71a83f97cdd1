package dev.freshet.internal.duck;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One row of a small result. Columns count from zero. Lists, maps and blobs are plain Java. */
public record Row(List<@Nullable Object> values) {
  public @Nullable Object get(int column) {
    return values.get(column);
  }

  public long number(int column) {
    return ((Number) Objects.requireNonNull(get(column))).longValue();
  }

  public String text(int column) {
    return Objects.requireNonNull(get(column)).toString();
  }

  public @Nullable String textOrNull(int column) {
    Object value = get(column);
    return value == null ? null : value.toString();
  }

  public boolean isTrue(int column) {
    return Boolean.TRUE.equals(get(column));
  }
}
