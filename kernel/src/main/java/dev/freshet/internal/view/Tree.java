package dev.freshet.internal.view;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.view.node.JoinNode;
import dev.freshet.internal.view.node.ScanNode;
import dev.freshet.internal.view.node.ViewNode;
import dev.freshet.internal.view.node.WholeNode;
import dev.freshet.internal.view.rule.JoinKey;
import dev.freshet.internal.view.rule.TreeBuilder;
import dev.freshet.internal.view.rule.TreeOptions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A query as nodes. Immutable.
 *
 * @param nodes each once, with children before their parents
 * @param groupable the keys that its options could have inputs grouped by
 */
public record Tree(
    ViewNode root, List<ViewNode> nodes, TreeOptions options, Set<JoinKey> groupable) {
  /**
   * A part that reads all of an input on every change.
   *
   * @param part such as "LIMIT"
   * @param inputs those whose change sets it off
   */
  public record Obstacle(String part, Set<String> inputs) {
    /** A clause that can follow "because". */
    public String clause() {
      String names =
          inputs.stream()
              .filter(name -> !name.equals(Placeholders.CLOCK))
              .map(name -> "'" + name + "'")
              .collect(joining(" and "));
      return "the SQL has " + part + ", which needs all rows of " + names;
    }
  }

  static Tree of(Session session, Query query, TreeOptions options) {
    Set<JoinKey> groupable = new HashSet<>();
    ViewNode root = TreeBuilder.build(session, query, options, groupable::add);
    Set<ViewNode> nodes = new LinkedHashSet<>();
    collect(root, nodes);
    return new Tree(root, List.copyOf(nodes), options, Set.copyOf(groupable));
  }

  private static void collect(ViewNode node, Set<ViewNode> found) {
    if (!found.contains(node)) {
      node.children().forEach(child -> collect(child, found));
      found.add(node);
    }
  }

  public List<ViewNode> stored() {
    return nodes.stream().filter(ViewNode::isStored).toList();
  }

  public List<Obstacle> obstacles() {
    List<Obstacle> obstacles = new ArrayList<>();
    for (ViewNode node : nodes) {
      if (node instanceof WholeNode whole && whole.isCostly()) {
        obstacles.add(new Obstacle(whole.reason(), whole.inputs()));
      }
    }
    return obstacles;
  }

  /** A part that a change of any of these inputs makes read all of an input. */
  public Optional<Obstacle> obstacleTo(Set<String> changed) {
    return obstacles().stream()
        .filter(obstacle -> !Collections.disjoint(obstacle.inputs(), changed))
        .findFirst();
  }

  /** Whether every change meets an obstacle. */
  public boolean isAlwaysCostly() {
    return !root.inputs().isEmpty()
        && root.inputs().stream().allMatch(input -> obstacleTo(Set.of(input)).isPresent());
  }

  /** Whether the output over a union of the input's rows is the union of the output over each. */
  public boolean isLinearIn(String input) {
    return root.isLinearIn(input);
  }

  /** The innermost part that needs several of the input's rows at once, such as "GROUP BY". */
  public String whyNotLinearIn(String input) {
    return nodes.stream()
        .filter(node -> node.inputs().contains(input) && !node.isLinearIn(input))
        .findFirst()
        .map(
            node ->
                node instanceof JoinNode
                    ? "a join or subquery that reads '" + input + "' twice, or on its optional side"
                    : node.describe().replaceFirst(":.*", ""))
        .orElse("rows that do not come from '" + input + "'");
  }

  /** A line for each node, indented under its parent: how it is kept, and how it is read. */
  public List<String> describe() {
    List<String> lines = new ArrayList<>();
    describe(root, "", "", new HashSet<>(), lines);
    return lines;
  }

  private static void describe(
      ViewNode node, String indent, String reading, Set<ViewNode> shown, List<String> lines) {
    boolean isRepeated = !shown.add(node) && !node.children().isEmpty();
    lines.add(
        indent
            + node.describe()
            + (reading.isEmpty() ? "" : "; " + reading)
            + (isRepeated ? "; shared with the one above" : ""));
    if (!isRepeated) {
      for (ViewNode child : node.children()) {
        describe(child, indent + "  ", node.describeReading(child), shown, lines);
      }
    }
  }

  /** How an input is read when others change, as a clause. */
  public String describeReading(String input) {
    List<String> ways = new ArrayList<>();
    for (ViewNode node : nodes) {
      node.children().stream()
          .filter(child -> child instanceof ScanNode && child.name().equals(input))
          .map(node::describeReading)
          .forEach(ways::add);
    }
    if (ways.isEmpty()) {
      return "not read by the SQL";
    }
    List<String> said = ways.stream().filter(way -> !way.isEmpty()).distinct().toList();
    return said.isEmpty() ? "read by its changes" : String.join(", and ", said);
  }
}
