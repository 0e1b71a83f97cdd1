package dev.freshet;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A part of a pipeline's intervals. Immutable: each setting returns a copy. */
public final class IntervalSelection {
  private static final IntervalSelection ALL = new IntervalSelection(null, null, List.of());

  private final @Nullable Instant from;
  private final @Nullable Instant until;
  private final List<String> scope;

  private IntervalSelection(@Nullable Instant from, @Nullable Instant until, List<String> scope) {
    this.from = from;
    this.until = until;
    this.scope = scope;
  }

  /** All times and all scope values. */
  public static IntervalSelection all() {
    return ALL;
  }

  /** Exactly one interval, such as one that a {@link Verification} names. */
  public static IntervalSelection of(Interval interval) {
    return new IntervalSelection(
        interval.from(),
        interval.until(),
        interval.scope().entrySet().stream()
            .map(value -> value.getKey() + "=" + value.getValue())
            .toList());
  }

  /** Leaves out what is before this instant. */
  public IntervalSelection from(Instant time) {
    return new IntervalSelection(time, until, scope);
  }

  /** The first instant, if one was set. */
  public Optional<Instant> from() {
    return Optional.ofNullable(from);
  }

  /** Leaves out what is at or after this instant. */
  public IntervalSelection until(Instant time) {
    return new IntervalSelection(from, time, scope);
  }

  /** The first instant after, if one was set. */
  public Optional<Instant> until() {
    return Optional.ofNullable(until);
  }

  /**
   * Narrows a scope column to a value, or adds another value for it.
   *
   * @param value {@code column=value}, or the value alone if only one scope column has it
   */
  public IntervalSelection scope(String value) {
    return new IntervalSelection(
        from, until, Stream.concat(scope.stream(), Stream.of(value)).toList());
  }

  /** The scope values, as they were given. */
  public List<String> scope() {
    return scope;
  }
}
