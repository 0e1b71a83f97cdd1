package dev.freshet.strategies;

import dev.freshet.spi.Audit;
import dev.freshet.spi.Binding;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Guard;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * The history of a log of events that one thing orders and another dates, such as a database's log
 * position and the time of the change. The order decides: an event that is followed by one of the
 * same or an earlier date begins no version. Its values are then in no version, though a correction
 * may yet call for them, so the state keeps whole events.
 */
final class DatedHistory implements Binding {
  private static final String STATE = "dated_events";

  private final Keyed keyed;
  private final boolean followsCommits;
  private final Column date;
  private final DroppedValues dropped;
  private final Events events;
  private final Validity validity;

  DatedHistory(Keyed options, Column date) {
    this.followsCommits = options.sequence().contains(Keyed.COMMIT);
    this.keyed = options.withCommitAsColumn();
    this.date = date;
    this.dropped = new DroppedValues(keyed);
    this.events = new Events(keyed, dropped.telling());
    this.validity = new Validity(keyed, date.type());
  }

  @Override
  public Contract contract() {
    return validity
        .contract(followsCommits ? Feed.COMMIT_ORDER : Feed.PER_COMMIT)
        .with(Contract.Trait.ROWS_BY_HASH)
        .withState(STATE, stateColumns());
  }

  @Override
  public Plan plan(Load load) {
    String rows = read(load);
    String before = load.state(STATE).all();
    String stored = load.target().all();
    if (!load.isRebuild()) {
      String keys = load.materialize(Relations.query(Relations.distinct(rows, keyed.key())));
      before = Relations.fetch(load.state(STATE), keys);
      stored = Relations.fetch(load.target(), keys);
    }
    String known = Relations.where(before, String.valueOf(!load.isRebuild()));
    String settled = events.settle(load, events.known(load, known), rows);
    String all = load.materialize(Relations.query(withValues(settled, rows, known)));
    String dated = Relations.where(events.ordered(all), date.quoted() + " is not null");
    Plan plan =
        Plan.of(
                load.difference(
                    stored,
                    versions(dated),
                    Relations.concat(keyed.compared(), validity.columns())))
            .withState(STATE, load.difference(before, dated, events.columns()))
            .guardedBy(
                new Guard(
                    ErrorCode.SEQUENCE_INVALID,
                    Sql.of("select {place} from {events} where {date} is null and _fr_copies > 0")
                        .with("place", Sql.names(events.place()))
                        .with("events", all)
                        .with("date", date.quoted())
                        .build(),
                    "events whose options.valid_from is null",
                    "Give them a date, or filter them out in the SQL."));
    return events
        .guardRemovals(
            events.guard(plan, settled),
            load,
            rows,
            Relations.where(load.target().all(), Validity.CURRENT))
        .guardedBy(
            validity.explained(
                load,
                stored,
                Relations.union(all, known),
                date,
                "If the source still has their events, run 'rebuild' to record them. Otherwise load into a new target."));
  }

  @Override
  public Audit audit(Load whole) {
    String rows = read(whole);
    String known = whole.state(STATE).all();
    String all = withValues(events.settle(whole, events.known(whole, known), rows), rows, known);
    return validity.audit(
        whole, versions(Relations.where(events.ordered(all), date.quoted() + " is not null")));
  }

  private String read(Load load) {
    String rows = followsCommits ? Keyed.withCommitVersion(load) : load.rows();
    return events.read(
        load, dropped.fromEvents(load.state(STATE), dropped.fromVersions(load, rows, date)));
  }

  /** Each settled event with its values, from the load if that has them, else from the state. */
  private String withValues(String settled, String rows, String known) {
    return Sql.of(
            """
            (select {columns}, _fr_l._fr_copies from {settled} _fr_l join {rows} _fr_r using (_fr_event)
             union all
             select {columns}, _fr_l._fr_copies from {settled} _fr_l join {known} _fr_r on {same}
             where _fr_l._fr_event is null)""")
        .with("columns", Sql.names("_fr_r", stateColumns()))
        .with("settled", settled)
        .with("rows", rows)
        .with("known", known)
        .with("same", Sql.same("_fr_l", "_fr_r", events.identity()))
        .build();
  }

  private String versions(String dated) {
    List<Column> values = new ArrayList<>(dropped.telling());
    values.removeAll(keyed.sequence());
    values.remove(date);
    String points =
        Sql.of(
                """
                (select {output}, {date} as _valid_from, if(_fr_deletes, null, {hash}) as _fr_hash
                 from (from {events}
                       qualify coalesce({date} < min({date}) over (
                         partition by {key} order by {sequence} rows between 1 following and unbounded following), true)))""")
            .with("output", Sql.names(keyed.request().output()))
            .with("date", date.quoted())
            .with("hash", RowHash.of(Relations.concat(keyed.key(), values)))
            .with("events", dated)
            .with("key", Sql.names(keyed.key()))
            .with("sequence", Sql.names(keyed.sequence()))
            .build();
    return "(select * exclude (_fr_hash) from "
        + validity.ranges(points)
        + " where _fr_hash is not null)";
  }

  private List<Column> stateColumns() {
    return Relations.concat(keyed.request().output(), events.columns());
  }
}
