package dev.freshet;

import java.io.Serializable;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * A half-open stretch of time for one scope value.
 *
 * @param from the first instant inside
 * @param until the first instant after
 * @param scope each scope column's value; empty if the pipeline has no scope
 */
public record Interval(Instant from, Instant until, Map<String, String> scope)
    implements Serializable {
  /** Copies the scope. */
  public Interval {
    scope = Collections.unmodifiableMap(new TreeMap<>(scope));
  }
}
