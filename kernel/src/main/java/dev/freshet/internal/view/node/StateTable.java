package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Sizes;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.view.prune.Operand;
import dev.freshet.internal.view.prune.Restriction;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One node's state: the rows in files, less those that this run has removed, plus those that it has
 * added. A row in a file has its position as {@code _fr_row}, and a new one a negative number.
 */
public final class StateTable {
  private static final long MANY_ROWS = 100_000;

  private final Session session;
  private final Layout layout;
  private final Optional<Input> stored;
  private @Nullable String removed;
  private @Nullable String added;

  /** The same rows as they were given, which a copy with numbers does not replace. */
  private @Nullable String toWrite;

  private boolean areAddedShared = true;
  private long addedRows;

  /** A table of keys for which the files have no row left. */
  private @Nullable String emptied;

  /**
   * What a run has done to the rows in files.
   *
   * @param isShared whether another session can read the edit
   */
  public record Edited(List<Column> columns, Edit edit, long addedRows, boolean isShared) {}

  /**
   * The columns of a state. In files they are {@code c0}, {@code c1} and so on, and a type that
   * Delta lacks is kept as its text.
   *
   * @param keys those that rows are sought by, and sorted by
   */
  public record Layout(List<Field> fields, List<Field> keys) {

    /** Whether values of these types come back from files as they were. */
    public static boolean canHold(List<Field> fields) {
      return fields.stream()
          .noneMatch(
              field ->
                  field
                      .duckType()
                      .contains("TUPLE", "UNION", "VARIANT", "AGGREGATE_STATE", "GEOMETRY"));
    }

    public List<Column> columns() {
      return IntStream.range(0, fields.size()).mapToObj(this::column).toList();
    }

    private Column column(int index) {
      String type = fields.get(index).type();
      Optional<ColumnType> exact = Types.parse(type).filter(found -> !type.contains("_NS"));
      return new Column("c" + index, exact.orElse(ColumnType.Primitive.STRING));
    }

    private Optional<Operand> inFiles(String name) {
      return IntStream.range(0, fields.size())
          .filter(index -> fields.get(index).name().equals(name))
          .mapToObj(index -> Operand.column(Field.of(List.of(column(index))).get(0)))
          .findFirst();
    }

    private String positional() {
      return Sql.names(columns());
    }
  }

  StateTable(Session session, Layout layout, Optional<Input> stored) {
    this.session = session;
    this.layout = layout;
    this.stored = stored;
  }

  Edited edited() {
    boolean isShared = areAddedShared && (removed == null || session.isShared(removed));
    return new Edited(layout.columns(), edit(), addedRows, isShared);
  }

  private Edit edit() {
    Edit edit = Edit.none();
    if (removed != null && session.count(removed) > 0) {
      edit = edit.removing("select _fr_row from " + removed);
    }
    if (addedRows > 0) {
      String keys =
          Sql.each(layout.keys(), key -> String.valueOf(layout.fields().indexOf(key) + 1));
      edit = edit.adding("from " + toWrite + (keys.isEmpty() ? "" : " order by " + keys));
    }
    return edit;
  }

  /** A relation of the columns and {@code _fr_row}: at least the rows that are asked for. */
  String rows(Restriction wanted) {
    List<String> typed = new ArrayList<>();
    for (Field field : layout.fields()) {
      typed.add("c" + typed.size() + "::" + field.type() + " as " + field.quoted());
    }
    String select = "select " + String.join(", ", typed);
    List<String> parts = new ArrayList<>();
    stored
        .filter(files -> added == null || files.isTiny() || !isEmptiedOf(wanted))
        .ifPresent(files -> parts.add(select + ", _fr_row from " + left(files, wanted)));
    if (added != null) {
      // Only a table numbers its rows.
      added = session.isMaterialized(added) ? added : session.materialize("from " + added);
      parts.add(select + ", -1 - rowid as _fr_row from " + added);
    }
    return "(" + String.join(" union all ", parts) + ")";
  }

  /** A join with the groups mostly asks for those that its own change has just touched. */
  private boolean isEmptiedOf(Restriction wanted) {
    return emptied != null && wanted.isAmong(session, emptied, layout.keys());
  }

  private String left(Input files, Restriction wanted) {
    String rows =
        files.within(
            files.isTiny() ? List.of(Bounds.ANY) : wanted.through(layout::inFiles).bounds(session));
    return removed == null
        ? rows
        : "%s anti join %s using (_fr_row)"
            .formatted(Sizes.sized(rows, files.fields().size(), files.estimatedRows()), removed);
  }

  /** A table of the columns and {@code _fr_row}: exactly the rows that are asked for. */
  String fetch(Restriction wanted) {
    long size = addedRows + stored.map(Input::estimatedRows).orElse(0L);
    Restriction tested = size > MANY_ROWS ? wanted.checkedForNulls(session) : wanted;
    return hold("from " + tested.filter(session, rows(wanted), layout.fields().size() + 1, size));
  }

  /** A table of rows that come or go, from which another session may write the edit. */
  String hold(String query) {
    return session.sharing(() -> session.materialize(query));
  }

  /** Puts rows in place of those that were just fetched, and gives the change. */
  RowChange change(String fetched, String rows) {
    String now = hold("from " + rows);
    replace(fetched, now);
    return RowChange.between(now, RowChange.project(fetched, layout.fields()), layout.fields());
  }

  /**
   * Puts rows in place of all those of some keys, which were just fetched.
   *
   * @param keys a table that has the key's columns
   */
  void replace(String keys, String fetched, String rows) {
    replace(fetched, rows);
    emptied = keys;
  }

  /** Removes rows that were fetched since the last edit, and adds others. */
  private void replace(String fetched, String rows) {
    if (added == null) {
      removed = fetched;
      add(rows);
      return;
    }
    String inFiles = "select _fr_row from " + fetched + " where _fr_row >= 0";
    removed =
        session.materialize(
            inFiles + (removed == null ? "" : " union all select _fr_row from " + removed));
    added =
        session.materialize(
            Sql.of(
                    "from {rows} union all from {earlier} where -1 - rowid not in (select _fr_row from {fetched})")
                .with("rows", positional(rows))
                .with("earlier", added)
                .with("fetched", fetched)
                .build());
    toWrite = added;
    areAddedShared = false;
    addedRows = session.count(added);
  }

  /** For the first rows that the run adds. */
  void add(String rows) {
    boolean isHeld = session.isMaterialized(rows);
    added = isHeld ? positional(rows) : session.materialize("from " + positional(rows));
    toWrite = added;
    areAddedShared = session.isShared(rows);
    addedRows = session.count(isHeld ? rows : added);
  }

  private String positional(String rows) {
    return "(from %s _fr_new(%s))"
        .formatted(RowChange.project(rows, layout.fields()), layout.positional());
  }
}
