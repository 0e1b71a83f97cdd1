package dev.freshet.internal.view.node;

import java.util.Optional;

/**
 * Some rows of a node, now and before its change.
 *
 * @param either a relation of every row that is in one of the two
 * @param change the part of the node's change that falls among these rows
 */
record Versions(String now, String either, Optional<RowChange> change, boolean mayCollate) {
  static Versions unchanged(String rows) {
    return new Versions(rows, rows, Optional.empty(), false);
  }

  String before() {
    return change.map(some -> some.undoneIn(now, mayCollate)).orElse(now);
  }

  /** The rows that the change left alone. */
  String kept() {
    return change.map(some -> some.keptOf(now, mayCollate)).orElse(now);
  }
}
