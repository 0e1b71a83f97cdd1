package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.spi.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** The states of a tree's stored nodes during one run, through any number of steps. */
public final class States {
  /** Where states lie between runs. */
  public interface Store {
    Store EMPTY =
        new Store() {
          @Override
          public boolean has(String name) {
            return false;
          }

          @Override
          public Input open(String name, List<Column> columns) {
            throw new IllegalStateException("there is no state " + name);
          }
        };

    boolean has(String name);

    /** The rows of a state that it has, each with its {@code _fr_row}. */
    Input open(String name, List<Column> columns);
  }

  private final Session session;
  private final Store store;
  private final Map<String, StateTable> tables = new TreeMap<>();

  public States(Session session, Store store) {
    this.session = session;
    this.store = store;
  }

  /** By name, what the run has done to each state that it has opened or filled. */
  public Map<String, StateTable.Edited> edits() {
    Map<String, StateTable.Edited> edits = new TreeMap<>();
    tables.forEach((name, table) -> edits.put(name, table.edited()));
    return edits;
  }

  /** Whether each of these nodes has its state. */
  public boolean hasAll(List<ViewNode> nodes) {
    return nodes.stream()
        .map(ViewNode::name)
        .allMatch(name -> tables.containsKey(name) || store.has(name));
  }

  StateTable of(String name, StateTable.Layout layout, Supplier<String> fill) {
    StateTable table = tables.get(name);
    if (table == null) {
      Optional<Input> stored =
          store.has(name) ? Optional.of(store.open(name, layout.columns())) : Optional.empty();
      table = new StateTable(session, layout, stored);
      if (stored.isEmpty()) {
        table.add(fill.get());
      }
      tables.put(name, table);
    }
    return table;
  }
}
