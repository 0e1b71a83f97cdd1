package dev.freshet.internal.yaml;

import java.util.List;
import java.util.Map;

/** A YAML value and its line. A scalar stays text, so that {@code 007} and {@code no} survive. */
sealed interface Node {
  int line();

  /** A value is plain if it has no quotes, in which case it may stand for a number or a null. */
  record Scalar(int line, String text, boolean isPlain) implements Node {
    boolean isNull() {
      return isPlain && text.matches("|~|null|Null|NULL");
    }
  }

  record Sequence(int line, List<Node> items) implements Node {}

  record Mapping(int line, Map<String, Entry> entries) implements Node {}

  /** The line is the name's, which a nested value's is not. */
  record Entry(int line, Node value) {}
}
