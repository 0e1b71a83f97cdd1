package dev.freshet.internal.view.rule;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Syntax;
import java.util.List;
import java.util.Set;

/**
 * Makes a window give the same rows twice where its ORDER BY has ties, by ordering on all columns
 * last. The result is one that the SQL allows, and its old rows can be computed instead of stored.
 *
 * @param window whose arguments are columns or constants
 * @param columns those of the rows that it is computed over
 */
record WindowTies(ObjectNode window, List<Field> columns) {
  private static final Set<String> BY_PEERS =
      Set.of("rank", "dense_rank", "rank_dense", "percent_rank", "cume_dist");
  private static final Set<String> BY_POSITION = Set.of("row_number", "ntile", "lag", "lead");
  private static final Set<String> IN_ANY_ORDER =
      Set.of(
          "count",
          "count_star",
          "count_if",
          "min",
          "max",
          "bool_and",
          "bool_or",
          "bit_and",
          "bit_or",
          "bit_xor",
          "median",
          "quantile",
          "quantile_cont",
          "quantile_disc",
          "mad");

  ObjectNode broken() {
    if (!canBeBroken()) {
      return window;
    }
    ObjectNode ordered = window.deepCopy();
    if (isOverWholePartition() && !BY_POSITION.contains(name())) {
      ordered.put("start", "UNBOUNDED_PRECEDING").put("end", "UNBOUNDED_FOLLOWING");
    }
    ArrayNode orders = ordered.withArrayProperty("orders");
    columns.forEach(column -> orders.add(Syntax.ascending(Syntax.column(column.name()))));
    return ordered;
  }

  boolean isRepeatableOnceBroken() {
    if (BY_PEERS.contains(name()) || (isInAnyOrder() && !countsRows())) {
      return true;
    }
    return canBeBroken()
        && !window.has("arg_orders")
        && (isInAnyOrder() || !(Syntax.isArithmetic(name()) || name().equals("mode")));
  }

  /** Whether more sort keys only choose among ties. In a frame of peers they would change it. */
  private boolean canBeBroken() {
    if (BY_POSITION.contains(name())) {
      return true;
    }
    if (BY_PEERS.contains(name()) || Syntax.text(window, "exclude_clause").matches("GROUP|TIES")) {
      return false;
    }
    boolean takesFirst =
        name().equals("first_value")
            && !window.path("ignore_nulls").asBoolean()
            && Syntax.text(window, "exclude_clause").equals("NO_OTHER")
            && frame().equals("UNBOUNDED_PRECEDING CURRENT_ROW_RANGE");
    return countsRows() || (!isInAnyOrder() && (isOverWholePartition() || takesFirst));
  }

  private boolean countsRows() {
    return frame().contains("ROWS");
  }

  private boolean isOverWholePartition() {
    return frame().equals("UNBOUNDED_PRECEDING UNBOUNDED_FOLLOWING")
        || (window.path("orders").isEmpty()
            && frame().equals("UNBOUNDED_PRECEDING CURRENT_ROW_RANGE"));
  }

  private boolean isInAnyOrder() {
    if (!name().matches("sum|avg|mean")) {
      return IN_ANY_ORDER.contains(name());
    }
    String argument = Syntax.arguments(window).get(0).path("column_names").path(0).asText();
    return columns.stream()
        .noneMatch(column -> column.name().equals(argument) && column.duckType().isFloat());
  }

  private String frame() {
    return Syntax.text(window, "start") + " " + Syntax.text(window, "end");
  }

  private String name() {
    return Syntax.functionName(window);
  }
}
