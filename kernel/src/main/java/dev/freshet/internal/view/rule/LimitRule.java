package dev.freshet.internal.view.rule;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.sql.Syntax;
import dev.freshet.internal.view.node.ViewNode;
import dev.freshet.internal.view.node.WholeNode;
import java.util.List;

/**
 * LIMIT needs all rows, so it is parted from the rest of its SELECT. Above an aggregate it then
 * reads only the stored result.
 *
 * <pre>
 * select k from t group by k order by sum(x) limit 10
 *   => Whole: select c0 from below order by c1 limit 10
 *        below: select k as c0, sum(x) as c1 from t group by k
 * </pre>
 */
final class LimitRule {
  private LimitRule() {}

  static ViewNode apply(TreeBuilder builder, SelectBlock block, Wanted goal) {
    Lowering lowering = new Lowering(block);
    List<ObjectNode> items =
        block.items().stream().map(item -> Syntax.column(lowering.add(item))).toList();
    List<ObjectNode> orders =
        block.orders().stream()
            .map(
                order ->
                    order
                        .deepCopy()
                        .<ObjectNode>set("expression", lowering.column(order.path("expression"))))
            .toList();

    ObjectNode below = lowering.into(block.without("modifiers"));
    if (block.distinct().isPresent()) {
      ArrayNode kept = below.putArray("modifiers").add(block.distinct().get());
      if (block.distinct().get().has("distinct_on_targets")) {
        SelectBlock.modifier(block.tree(), SelectBlock.ORDER).ifPresent(kept::add);
      } else if (lowering.size() > items.size()) {
        throw new NoFit("DISTINCT with an ORDER BY of other values");
      }
    }

    ObjectNode top = Syntax.select(items, Syntax.table(builder.cut(below).name()));
    ArrayNode modifiers = top.putArray("modifiers");
    if (!orders.isEmpty()) {
      modifiers.addObject().put("type", SelectBlock.ORDER).putArray("orders").addAll(orders);
    }
    modifiers.add(block.limit().orElseThrow());
    WholeNode whole = Part.of(builder, top, goal).whole("LIMIT");
    JsonNode limit = block.limit().orElseThrow();
    boolean picksBest =
        lowering.size() == items.size()
            && Syntax.text(limit, "limit_type").equals("ROW_COUNT")
            && Syntax.is(limit.path("limit"), "CONSTANT")
            && builder.isFixed(limit)
            && !limit.has("offset");
    return picksBest ? whole.pickingBest() : whole;
  }
}
