package dev.freshet.internal.sql;

import dev.freshet.internal.sql.Node.Join;
import java.util.Optional;

/** Proves that the SQL over a union of source rows equals the union of the SQL over each. */
final class RowWise {
  private RowWise() {}

  /** A clause that says what stands in the way, if anything does. */
  static Optional<String> obstacle(Node query) {
    return query.readsSource() ? below(query) : Optional.of("it does not read 'source'");
  }

  private static Optional<String> below(Node node) {
    return own(node)
        .or(
            () ->
                node.children().stream()
                    .filter(Node::readsSource)
                    .flatMap(child -> below(child).stream())
                    .findFirst());
  }

  private static Optional<String> own(Node node) {
    if (node instanceof Node.Select select) {
      if (select.subqueries().stream().anyMatch(subquery -> subquery.node().readsSource())) {
        return Optional.of("it reads 'source' in a subquery outside FROM");
      }
      return select.groupings().stream().findFirst().map(grouping -> over(grouping.name()));
    }
    if (node instanceof Join join) {
      return join.left().readsSource() && join.right().readsSource()
          ? Optional.of("it joins 'source' to itself")
          : oneSided(join);
    }
    if (node instanceof Node.SetOperation operation) {
      if (!operation.isUnionAll()) {
        return Optional.of(over(operation.name()));
      }
      return operation.children().stream().allMatch(Node::readsSource)
          ? Optional.empty()
          : Optional.of("a UNION ALL branch does not read 'source'");
    }
    return node instanceof Node.Other other && !other.isRowWise()
        ? Optional.of(over(other.name()))
        : Optional.empty();
  }

  /** What keeps a join that reads the source on one side from taking each source row alone. */
  static Optional<String> oneSided(Join join) {
    boolean onLeft = join.left().readsSource();
    if (join.isAsOf() && !onLeft) {
      return Optional.of("'source' is on the right side of an ASOF join");
    }
    return switch (join.kind()) {
      case INNER -> Optional.empty();
      case SEMI, ANTI ->
          onLeft
              ? Optional.empty()
              : Optional.of("'source' is on the right side of a SEMI or ANTI join");
      case LEFT, RIGHT, FULL ->
          join.kind() == (onLeft ? Join.Kind.LEFT : Join.Kind.RIGHT)
              ? Optional.empty()
              : Optional.of("'source' is on the null-supplying side of a " + join.kind() + " join");
    };
  }

  private static String over(String operation) {
    return "it has " + operation + " over the rows of 'source'";
  }
}
