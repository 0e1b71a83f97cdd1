package dev.freshet.internal.strategy;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.table.scan.KeyedRead;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.locate.FileLocator;
import dev.freshet.internal.target.locate.Hints;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.target.write.StagedEdit;
import dev.freshet.internal.target.write.StateWriter;
import dev.freshet.internal.view.Tree;
import dev.freshet.internal.view.node.StateTable;
import dev.freshet.internal.view.node.States;
import dev.freshet.spi.Column;
import dev.freshet.spi.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The states of a view's nodes, as files in the target's record.
 *
 * @param recorded the files of each state that the last run left, by its name in the record
 */
public record ViewStates(Scans scans, String table, Map<String, List<DataFile>> recorded)
    implements States.Store {
  private static final long MOST_BYTES_OF_A_TINY_STATE = 128 << 10;

  @Override
  public boolean has(String name) {
    return recorded.containsKey(nameInRecord(name));
  }

  @Override
  public Input open(String name, List<Column> columns) {
    StoredRows stored = stored(name, columns);
    List<Field> fields = new ArrayList<>(Field.of(columns));
    fields.add(new Field(Stored.ROW, "BIGINT"));
    return new Input() {
      @Override
      public List<Field> fields() {
        return fields;
      }

      @Override
      public String all() {
        return within(List.of(Bounds.ANY));
      }

      @Override
      public long estimatedRows() {
        return stored.table().liveRows().orElse(0);
      }

      @Override
      public boolean isTiny() {
        return scans.index().limits().weighs()
            && estimatedRows() <= TINY_ROWS
            && stored.table().bytes() <= MOST_BYTES_OF_A_TINY_STATE;
      }

      @Override
      public String within(List<Bounds> anyOf) {
        Optional<KeyedRead> keyed = KeyedRead.of(scans, stored.table(), anyOf);
        if (keyed.isPresent()) {
          return "(from %s union all from %s)"
              .formatted(stored.found(keyed.get()), scan(keyed.get().rest(), anyOf));
        }
        return scan(
            anyOf.stream()
                .flatMap(bounds -> stored.candidates(bounds).stream())
                .distinct()
                .sorted()
                .toList(),
            anyOf);
      }

      private String scan(List<Integer> files, List<Bounds> anyOf) {
        String condition =
            anyOf.stream()
                .map(bounds -> "(" + bounds.condition(stored.table(), columns) + ")")
                .collect(joining(" or "));
        return "(from " + stored.scan(files, columns, Scope.ALL) + " where " + condition + ")";
      }
    };
  }

  /** The recorded files of those of the tree's states that exist. */
  public Map<String, List<DataFile>> kept(Tree tree) {
    Map<String, List<DataFile>> files = new TreeMap<>(recorded);
    files
        .keySet()
        .retainAll(tree.stored().stream().map(node -> nameInRecord(node.name())).toList());
    return files;
  }

  /** Writes what a run has done to the states, and gives all files of each that it has opened. */
  public Map<String, List<DataFile>> stage(Map<String, StateTable.Edited> states, NewFiles made) {
    StateWriter writer = new StateWriter(scans, made);
    Map<String, List<DataFile>> files = new TreeMap<>();
    states.forEach(
        (name, state) -> {
          StoredRows stored = stored(name, state.columns());
          StagedEdit written =
              writer.write(stored, state.edit(), Stager.amountOf(state.addedRows()));
          files.put(nameInRecord(name), writer.finish(stored.table(), written));
        });
    return files;
  }

  private StoredRows stored(String name, List<Column> columns) {
    FileSet files =
        new FileSet(
            table, Schema.of(columns), recorded.getOrDefault(nameInRecord(name), List.of()));
    return new StoredRows(
        scans, new FileLocator(scans, Hints.NONE), files, columns, List.of(), Scope.ALL, Scope.ALL);
  }

  private static String nameInRecord(String node) {
    return Progress.VIEW_STATE + node.substring(node.lastIndexOf('_') + 1);
  }
}
