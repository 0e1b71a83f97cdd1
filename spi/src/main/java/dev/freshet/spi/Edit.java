package dev.freshet.spi;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Rows to remove from and to add to the target or a state. Immutable. */
public final class Edit {
  private static final Edit NONE = new Edit(null, null);

  private final @Nullable String removals;
  private final @Nullable String additions;

  private Edit(@Nullable String removals, @Nullable String additions) {
    this.removals = removals;
    this.additions = additions;
  }

  /** Changes nothing. */
  public static Edit none() {
    return NONE;
  }

  /** Also removes the rows whose {@link Stored#ROW} the query gives in a column of that name. */
  public Edit removing(String query) {
    return new Edit(union(removals, query), additions);
  }

  /** Also adds the query's rows. Columns match by name, and others are dropped. */
  public Edit adding(String query) {
    return new Edit(removals, union(additions, query));
  }

  /** A query of the rows to remove, if any. */
  public Optional<String> removals() {
    return Optional.ofNullable(removals);
  }

  /** A query of the rows to add, if any. */
  public Optional<String> additions() {
    return Optional.ofNullable(additions);
  }

  private static String union(@Nullable String first, String second) {
    return first == null ? second : "(" + first + ") union all by name (" + second + ")";
  }
}
