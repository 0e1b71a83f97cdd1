package dev.freshet.spi;

import java.util.List;
import java.util.stream.Stream;

/** What {@code verify} checks for a strategy. Immutable. */
public final class Audit {
  private final String expected;
  private final String actual;
  private final List<Guard> rules;
  private final List<String> unchecked;

  private Audit(String expected, String actual, List<Guard> rules, List<String> unchecked) {
    this.expected = expected;
    this.actual = actual;
    this.rules = rules;
    this.unchecked = unchecked;
  }

  /** Two queries that must give the same rows, duplicates included, in the compared columns. */
  public static Audit comparing(String expected, String actual) {
    return new Audit(expected, actual, List.of(), List.of());
  }

  /** Adds a rule that the stored rows must keep. */
  public Audit withRule(Guard rule) {
    return new Audit(
        expected, actual, Stream.concat(rules.stream(), Stream.of(rule)).toList(), unchecked);
  }

  /** Tells the user, in a sentence, of something that cannot be checked. */
  public Audit leavingUnchecked(String note) {
    return new Audit(
        expected, actual, rules, Stream.concat(unchecked.stream(), Stream.of(note)).toList());
  }

  /** The rows that the source calls for. */
  public String expected() {
    return expected;
  }

  /** The rows that the target has. */
  public String actual() {
    return actual;
  }

  /** The rules. */
  public List<Guard> rules() {
    return rules;
  }

  /** What cannot be checked. */
  public List<String> unchecked() {
    return unchecked;
  }
}
