package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Types;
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
  private final Session session;
  private final Layout layout;
  private final Optional<Input> stored;
  private @Nullable String removed;
  private @Nullable String added;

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

  public List<Column> columns() {
    return layout.columns();
  }

  public long addedRows() {
    return added == null ? 0 : session.count(added);
  }

  /** What the run has done to the rows in files. */
  public Edit edit() {
    Edit edit = Edit.none();
    if (removed != null && session.count(removed) > 0) {
      edit = edit.removing("from " + removed);
    }
    if (added != null && session.count(added) > 0) {
      String casts =
          Sql.each(
              columns(),
              column -> "%1$s::%2$s as %1$s".formatted(column.quoted(), column.type().sql()));
      String keys =
          Sql.each(layout.keys(), key -> String.valueOf(layout.fields().indexOf(key) + 1));
      edit =
          edit.adding(
              "select " + casts + " from " + added + (keys.isEmpty() ? "" : " order by " + keys));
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
    stored.ifPresent(
        files ->
            parts.add(
                select
                    + ", _fr_row from "
                    + files.within(wanted.through(layout::inFiles).bounds(session))
                    + (removed == null ? "" : " anti join " + removed + " using (_fr_row)")));
    if (added != null) {
      parts.add(select + ", -1 - rowid as _fr_row from " + added);
    }
    return "(" + String.join(" union all ", parts) + ")";
  }

  /** A table of the columns and {@code _fr_row}: exactly the rows that are asked for. */
  String fetch(Restriction wanted) {
    return session.materialize(
        "from " + wanted.filter(session, rows(wanted), layout.fields().size() + 1));
  }

  /** Puts rows in place of those that are asked for, and gives the change. */
  RowChange replace(Restriction wanted, String rows) {
    String before = fetch(wanted);
    String now = session.materialize("from " + rows);
    replace(before, now);
    return RowChange.between(now, RowChange.project(before, layout.fields()), layout.fields());
  }

  /** Removes rows that were fetched since the last edit, and adds others. */
  void replace(String fetched, String rows) {
    String inFiles = "select _fr_row from " + fetched + " where _fr_row >= 0";
    removed =
        session.materialize(removed == null ? inFiles : inFiles + " union all from " + removed);
    String earlier = added;
    add(rows);
    if (earlier != null) {
      added =
          session.materialize(
              Sql.of(
                      "from {added} union all from {earlier} where -1 - rowid not in (select _fr_row from {fetched})")
                  .with("added", String.valueOf(added))
                  .with("earlier", earlier)
                  .with("fetched", fetched)
                  .build());
    }
  }

  void add(String rows) {
    added =
        session.materialize(
            "from "
                + RowChange.project(rows, layout.fields())
                + " _fr_new("
                + layout.positional()
                + ")");
  }
}
