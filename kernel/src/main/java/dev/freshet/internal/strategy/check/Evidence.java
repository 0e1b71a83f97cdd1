package dev.freshet.internal.strategy.check;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.ColumnDrift;
import dev.freshet.internal.input.InputChange;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Movement;
import dev.freshet.internal.input.Pin;
import dev.freshet.internal.input.PinnedInput;
import dev.freshet.internal.input.PinnedTable;
import dev.freshet.internal.input.changes.CommitChange;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.Destination;
import dev.freshet.internal.target.progress.CheckMarks.Mark;
import dev.freshet.internal.view.node.Moment;
import dev.freshet.internal.view.node.RowChange;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * The rows that checks go by: the inputs and the target, and what has happened to each.
 *
 * @param others what other writers have done to the target since it was last judged
 */
public record Evidence(
    Inputs inputs,
    Supplier<Destination> destination,
    TargetEdit edit,
    List<CommitChange> others,
    Instant time) {
  Scans scans() {
    return inputs.scans();
  }

  /** Each input and the target as the commit would find and leave them. */
  Moment moment(Query query) {
    Map<String, Input> opened = new HashMap<>();
    return new Moment(name -> opened.computeIfAbsent(name, same -> open(query, name)), time);
  }

  /** A relation of a query's rows, computed as it was written. */
  String whole(CheckQuery check) {
    return asWritten(check, moment(check.query()));
  }

  String asWritten(CheckQuery check, Moment moment) {
    Query query = check.query();
    boolean joins = query.root().uses().size() > 1;
    return query.over(
        name -> {
          if (!check.inputs().contains(name)) {
            return Field.noRows(query.fields(name));
          }
          return joins ? moment.input(name).sized() : moment.input(name).all();
        },
        time);
  }

  /** The Delta tables that a query reads. */
  Map<String, Pin> pins(CheckQuery check) {
    Map<String, Pin> pins = new TreeMap<>();
    for (String name : check.inputs()) {
      if (!name.equals(CheckQuery.TARGET)
          && input(check.query(), name) instanceof PinnedTable table) {
        pins.put(name, table.pin());
      }
    }
    return pins;
  }

  /** The change of each input that has one. Empty if that cannot be told for all of them. */
  Optional<Map<String, InputChange>> movedSince(CheckQuery check, Mark mark) {
    Map<String, InputChange> changes = new HashMap<>();
    for (String name : check.inputs()) {
      Movement movement =
          name.equals(CheckQuery.TARGET)
              ? new Movement.Still()
              : input(check.query(), name)
                  .since(
                      mark.tables().getOrDefault(name, Pin.NONE),
                      Movement.Detail.NET,
                      new ColumnDrift(name, column -> false));
      if (movement instanceof Movement.Moved moved && moved.drift().isEmpty()) {
        if (!moved.change().isEmpty()) {
          changes.put(name, moved.change());
        }
      } else if (!(movement instanceof Movement.Still)) {
        return Optional.empty();
      }
    }
    return Optional.of(changes);
  }

  /** The change that other writers have made. A row may have both come and gone in it. */
  Optional<RowChange> othersChange(List<Field> fields) {
    if (others.isEmpty()) {
      return Optional.empty();
    }
    FileSet table = destination.get().target();
    Scope owned = destination.get().owned();
    List<Column> columns = Scans.columns(table.schema(), fields);
    String signed =
        new InputChange(table, owned.columnsWith(columns), others, null).signed(scans());
    return Optional.of(
        new RowChange(
            "(select " + Sql.names(columns) + ", _fr_count from " + owned.filter(signed) + ")",
            fields,
            false));
  }

  private Input open(Query query, String name) {
    return name.equals(CheckQuery.TARGET)
        ? edit.after(query.usedColumns(name))
        : input(query, name).rows().open(scans());
  }

  /** An extract has all its columns anyway, and remembers its change. */
  private PinnedInput input(Query query, String name) {
    PinnedInput input = inputs.get(name);
    return input instanceof PinnedTable ? input.using(query.usedColumns(name)) : input;
  }
}
