package dev.freshet.strategies;

import static java.util.stream.Collectors.joining;

import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Guard;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Sql;
import java.util.List;

/**
 * Reads a source as a log. An event is narrow: a key, a sequence, the hash of its values, and
 * whether it deletes. Its values stay behind in the rows that {@link #read} keeps.
 *
 * @param hashed the columns that tell two events with one key and sequence apart
 */
record Events(Keyed keyed, List<Column> hashed) {
  static final Column HASH = new Column("_fr_hash", ColumnType.Primitive.STRING);
  static final Column DELETES = new Column("_fr_deletes", ColumnType.Primitive.BOOLEAN);

  /** Ties an event to one of the rows that {@link #read} keeps. */
  static final Column ID = new Column("_fr_event", ColumnType.Primitive.LONG);

  /** The key, and the part of the sequence that is in the output. */
  List<Column> place() {
    return Relations.concat(
        keyed.key(),
        keyed.sequence().stream().filter(column -> !column.equals(Keyed.COMMIT)).toList());
  }

  /** What identifies an event. */
  List<Column> identity() {
    return Relations.concat(place(), List.of(HASH));
  }

  /** What a state keeps of an event. */
  List<Column> columns() {
    return Relations.concat(identity(), List.of(DELETES));
  }

  /** The load's rows, materialized, with {@link #HASH}, {@link #DELETES} and {@link #ID}. */
  String read(Load load) {
    return read(load, load.rows());
  }

  String read(Load load, String rows) {
    return load.materialize(
        Sql.of(
                "select *, {hash} as _fr_hash, {deletes} as _fr_deletes, row_number() over () as _fr_event from {rows}")
            .with("hash", RowHash.of(hashed))
            .with("deletes", keyed.deletes())
            .with("rows", rows)
            .build());
  }

  /**
   * Earlier events as input to {@link #settle}. They are older than any new commit. A Delta
   * snapshot overrules them, since it says exactly which events are still live. So does any load
   * whose change the user accepts.
   */
  String known(Load load, String events) {
    boolean overruled =
        load.acceptsChange() || (keyed.followsDelta() && load.kind() != Load.Kind.CHANGES);
    return "(select "
        + Sql.names(columns())
        + ", "
        + (overruled ? 0 : 1)
        + " as _fr_count, -1 as _fr_version from "
        + events
        + ")";
  }

  /**
   * Sums each event's signed copies, materialized. An event that the source has removed keeps its
   * place unless another takes it, which is how an event is corrected.
   */
  String settle(Load load, String known, String rows) {
    // DuckDB can no longer spill a sum once a short branch of a union has ended in it.
    String events = load.materialize("from " + Relations.union(known, rows));
    return load.materialize(
        Sql.of(
                """
        select * from (
          select {identity}, bool_or(_fr_deletes) as _fr_deletes, sum(_fr_count)::bigint as _fr_copies,
            max(_fr_version) filter (where _fr_count >= 0) as _fr_version,
            max(_fr_event) filter (where _fr_count > 0) as _fr_event
          from {events} group by {identity})
        where _fr_version is not null
        qualify _fr_copies > 0
          or row_number() over (partition by {position} order by _fr_copies > 0 desc, _fr_version desc, _fr_hash) = 1""")
            .with("identity", Sql.names(identity()))
            .with("events", events)
            .with("position", Sql.names(position()))
            .build());
  }

  /** Leaves out events without a sequence, which get past the guard once the source drops them. */
  String ordered(String events) {
    return Relations.where(events, "not (" + unordered() + ")");
  }

  /** Each key's event with the highest sequence. */
  String latest(String events) {
    return Relations.first(
        ordered(events),
        keyed.key(),
        Sql.each(keyed.sequence(), column -> column.quoted() + " desc"));
  }

  /** The positions that several of the settled events claim. */
  String ties(String settled) {
    return Sql.of(
            "(select {position}, count(*) as _fr_events from {events} group by all having count(*) > 1)")
        .with("position", Sql.names(position()))
        .with("events", settled)
        .build();
  }

  /** Adds the rules that every event has a sequence, and has it alone. */
  Plan guard(Plan plan, String settled) {
    String shown =
        Sql.each(
            position(),
            column ->
                column.equals(Keyed.COMMIT) ? "_fr_version as _commit_version" : column.quoted());

    return plan.guardedBy(
            new Guard(
                ErrorCode.SEQUENCE_INVALID,
                "select "
                    + shown
                    + " from "
                    + settled
                    + " where ("
                    + unordered()
                    + ") and _fr_copies > 0",
                "events whose sequence is null",
                "Give them a sequence, or filter them out in the SQL."))
        .guardedBy(
            new Guard(
                ErrorCode.SEQUENCE_INVALID,
                "select " + shown + ", _fr_events as events from " + ties(settled),
                "keys with different events at one sequence",
                "Remove the wrong event from the source, or order events by something finer in options.sequence_by. If one was loaded earlier, 'run --accept-change' takes the newer."));
  }

  /** Adds the rule of {@code on_source_delete: fail}, given the keys that were in the source. */
  Plan guardRemovals(Plan plan, Load load, String rows, String keys) {
    if (keyed.policy() != OnSourceDelete.FAIL
        || load.kind() == Load.Kind.PART
        || load.isRebuild()) {
      return plan;
    }
    String before =
        load.kind() == Load.Kind.CHANGES ? Relations.where(rows, "_fr_count < 0") : keys;
    return plan.guardedBy(
        Guards.nothingRemoved(
            Relations.lacking(before, Relations.where(rows, "_fr_count > 0"), keyed.key()),
            keyed.key()));
  }

  private List<Column> position() {
    return Relations.concat(keyed.key(), keyed.sequence());
  }

  private String unordered() {
    return keyed.sequence().stream()
        .map(column -> column.quoted() + " is null")
        .collect(joining(" or "));
  }
}
