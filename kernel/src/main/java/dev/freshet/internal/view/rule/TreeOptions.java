package dev.freshet.internal.view.rule;

import java.util.Set;

/**
 * What a tree of nodes is for.
 *
 * @param retracts whether its removed rows must be the very rows that it once gave. Only then does
 *     it keep state, and settle what the SQL leaves open, such as ties.
 * @param unfollowed the inputs whose changes it is not told of, so that no state may depend on them
 * @param ignored the result's columns that are never compared
 * @param grouped the keys by which to store an input in groups; see {@link EarlyGroups}
 */
public record TreeOptions(
    boolean retracts, Set<String> unfollowed, Set<String> ignored, Set<JoinKey> grouped) {
  public TreeOptions(boolean retracts, Set<String> unfollowed, Set<String> ignored) {
    this(retracts, unfollowed, ignored, Set.of());
  }

  public TreeOptions groupedBy(Set<JoinKey> keys) {
    return new TreeOptions(retracts, unfollowed, ignored, keys);
  }
}
