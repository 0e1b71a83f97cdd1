package dev.freshet.internal.view.rule;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Resolution;
import dev.freshet.internal.sql.Syntax;
import dev.freshet.internal.sql.Term;
import dev.freshet.internal.sql.Terms;
import dev.freshet.internal.view.node.KeyedNode;
import dev.freshet.internal.view.node.Template;
import dev.freshet.internal.view.node.ViewNode;
import dev.freshet.internal.view.node.WholeNode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The SQL of one node. Its subqueries are cut, and each use of a table has a name of its own.
 *
 * @param tables the child behind each of those names
 * @param scalars the child behind each placeholder
 */
record Part(
    TreeBuilder builder,
    Wanted goal,
    ObjectNode tree,
    Map<String, ViewNode> tables,
    Map<String, ViewNode> scalars,
    boolean readsClock) {

  /** For SQL that a rule has made, which is to give what it gives. */
  static Part of(TreeBuilder builder, ObjectNode query) {
    Catalog catalog = builder.catalog();
    return of(builder, query, new Wanted(catalog.nameFor(query), catalog.require(query), Set.of()));
  }

  static Part of(TreeBuilder builder, ObjectNode query, Wanted goal) {
    Catalog catalog = builder.catalog();
    boolean readsTables = !catalog.tablesOf(query).isEmpty();
    Map<String, ViewNode> tables = new LinkedHashMap<>();
    ObjectNode tree =
        Syntax.replace(
            readsTables ? Subqueries.cut(builder, query) : query,
            table ->
                catalog
                    .named(table)
                    .map(
                        child -> {
                          String name = "_fr_use" + tables.size();
                          tables.put(name, child);
                          return Syntax.inPlaceOf(table, Syntax.table(name));
                        }));
    Set<String> values = new HashSet<>();
    Syntax.forEach(
        tree,
        node ->
            builder
                .placeholders()
                .nameIn(node.path("literal").path("text").asText())
                .ifPresent(values::add));
    boolean readsClock = values.remove(Placeholders.CLOCK);
    Map<String, ViewNode> scalars = new LinkedHashMap<>();
    values.stream().sorted().forEach(name -> scalars.put(name, catalog.find(name).orElseThrow()));
    return new Part(builder, goal, tree, tables, scalars, readsClock);
  }

  /** The same tables under other SQL, which gives columns of the same types. */
  Part with(ObjectNode other) {
    return new Part(builder, goal, other, tables, scalars, readsClock);
  }

  /**
   * @param isStored whether its node keeps its result, and so need not give the same one twice
   */
  Template template(boolean isStored) {
    ObjectNode settled =
        !isStored && builder.options().retracts() ? Determinism.apply(builder, tree) : tree;
    String sql = Syntax.print(builder.session(), settled);
    goal.requireSameTypes(
        builder
            .catalog()
            .bind(sql, columns(ViewNode::visibleFields))
            .orElseThrow(() -> new NoFit("SQL that cannot be taken apart")));
    return new Template(sql, tables, scalars, readsClock, goal.fields());
  }

  Resolution resolve() {
    return Resolution.of(tree, columns(ViewNode::visibleFields), goal.fields());
  }

  Map<String, List<Field>> columns(Function<ViewNode, List<Field>> ofChild) {
    Map<String, List<Field>> columns = new LinkedHashMap<>();
    tables.forEach((name, child) -> columns.put(name, ofChild.apply(child)));
    return columns;
  }

  ViewNode.Heading heading() {
    List<Term> terms = resolve().columns();
    Set<String> collated = new HashSet<>();
    for (int i = 0; i < terms.size(); i++) {
      Field field = goal.fields().get(i);
      if (field.duckType().contains("VARCHAR", "JSON", "TUPLE")
          && Terms.closure(List.of(terms.get(i))).stream().anyMatch(this::isCollated)) {
        collated.add(field.name());
      }
    }
    return new ViewNode.Heading(goal.name(), goal.fields(), collated);
  }

  /**
   * A node that is recomputed whole. Above an input it is not stored, since its result may be as
   * large as the input.
   *
   * @param reason what makes it need all rows
   */
  WholeNode whole(String reason) {
    ViewNode.Heading heading = heading();
    boolean isStored =
        !tables.isEmpty()
            && tables.values().stream().noneMatch(ViewNode::readsInputWhole)
            && mayStore(heading);
    return new WholeNode(heading, template(isStored), reason, isStored);
  }

  /**
   * A node that is recomputed by groups, for SQL over one table. Empty if it has no usable key.
   *
   * @param keys columns that both the table and the result have
   */
  Optional<ViewNode> keyed(List<String> keys, String what, boolean wantsStore) {
    List<Field> usable =
        tables.values().iterator().next().plainFields().stream()
            .filter(field -> keys.contains(field.name()))
            .toList();
    if (usable.isEmpty()) {
      return Optional.empty();
    }
    ViewNode.Heading heading = heading();
    boolean isStored = wantsStore && mayStore(heading);
    return Optional.of(new KeyedNode(heading, template(isStored), usable, what, isStored));
  }

  private boolean mayStore(ViewNode.Heading heading) {
    Set<String> inputs = new HashSet<>(readsClock ? Set.of(Placeholders.CLOCK) : Set.of());
    tables.values().forEach(child -> inputs.addAll(child.inputs()));
    scalars.values().forEach(child -> inputs.addAll(child.inputs()));
    return heading.collated().isEmpty()
        && !Syntax.has(tree, Syntax::isRandom)
        && builder.mayStore(inputs, heading.fields());
  }

  private boolean isCollated(Term term) {
    if (term instanceof Term.Leaf leaf) {
      ViewNode child = Optional.ofNullable(tables.get(leaf.use().input())).orElseThrow();
      return child.fields().contains(leaf.field()) && !child.plainFields().contains(leaf.field());
    }
    return Terms.isCollation(term);
  }
}
