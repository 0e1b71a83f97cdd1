package dev.freshet.strategies;

import dev.freshet.spi.Audit;
import dev.freshet.spi.Binding;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.List;

/**
 * The history of a log of events, dated by their sequence. Each touched key's versions are derived
 * again from all of its events, which the state keeps, so a late event is spliced in anywhere.
 */
final class EventHistory implements Binding {
  private static final String STATE = "events";

  private final Keyed keyed;
  private final List<Column> key;
  private final Column sequence;
  private final DroppedValues dropped;
  private final Events events;
  private final Validity validity;

  EventHistory(Keyed options) {
    this.keyed = options.withCommitAsColumn();
    this.sequence = keyed.sequence().get(0);
    this.key = keyed.key();
    this.dropped = new DroppedValues(keyed);
    this.events =
        new Events(
            keyed, dropped.telling().stream().filter(column -> !column.equals(sequence)).toList());
    this.validity = new Validity(keyed, sequence.type());
  }

  @Override
  public Contract contract() {
    return validity
        .contract(followsCommits() ? Feed.COMMIT_ORDER : Feed.PER_COMMIT)
        .with(Contract.Trait.ROWS_BY_HASH)
        .withState(STATE, events.columns());
  }

  @Override
  public Plan plan(Load load) {
    String rows = read(load);
    Stored state = load.state(STATE);
    String before = state.all();
    String stored = load.target().all();
    String touched = rows;
    boolean adopts = load.acceptsChange() && !load.isRebuild();
    boolean meetsAll = load.isRebuild() || (state.isEmpty() && (adopts || load.target().isEmpty()));
    if (!meetsAll) {
      String news =
          load.kind() == Load.Kind.WHOLE
              ? Relations.lacking(rows, state.all(), events.identity())
              : rows;
      String keys = load.materialize(Relations.query(Relations.distinct(news, key)));
      before = Relations.fetch(state, keys);
      stored = Relations.fetch(load.target(), keys);
      touched = Relations.matching(rows, keys, key);
    }
    String known =
        adopts
            ? withImplied(before, stored)
            : Relations.where(before, String.valueOf(!load.isRebuild()));
    String settled = events.settle(load, events.known(load, known), touched);
    Plan plan =
        Plan.of(
                load.difference(
                    stored,
                    versions(settled, rows, stored),
                    Relations.concat(keyed.compared(), validity.columns())))
            .withState(STATE, load.difference(before, events.ordered(settled), events.columns()));
    plan =
        events.guardRemovals(
            events.guard(plan, settled),
            load,
            rows,
            Relations.where(load.target().all(), Validity.CURRENT));
    return plan.guardedBy(
        validity.explained(
            load,
            stored,
            load.isRebuild() ? rows : settled,
            sequence,
            "Run 'run --accept-change' to take their ends for events, or load into a new target."));
  }

  @Override
  public Audit audit(Load whole) {
    String rows = read(whole);
    String settled = events.settle(whole, events.known(whole, whole.state(STATE).all()), rows);
    return validity.audit(whole, versions(settled, rows, whole.target().all()));
  }

  private boolean followsCommits() {
    return !keyed.compared().contains(sequence);
  }

  private String read(Load load) {
    String rows = followsCommits() ? Keyed.withCommitVersion(load) : load.rows();
    return events.read(load, dropped.fromVersions(load, rows, sequence));
  }

  /** The known events, and those that began or ended a stored version without being recorded. */
  private String withImplied(String known, String stored) {
    String implied =
        Sql.of(
                """
                (select {key}, _valid_from as {sequence}, {hash} as _fr_hash, false as _fr_deletes from {stored}
                 union all
                 select {key}, _valid_to, '', true from {stored}
                 qualify _valid_to is not null
                   and _valid_to is distinct from lead(_valid_from) over (partition by {key} order by _valid_from))""")
            .with("key", Sql.names(key))
            .with("sequence", sequence.quoted())
            .with("hash", RowHash.of(events.hashed()))
            .with("stored", stored)
            .build();
    return Relations.union(known, Relations.lacking(implied, known, events.place()));
  }

  /**
   * The versions that the events call for. An earlier event's values are in the version it fell in.
   */
  private String versions(String settled, String rows, String stored) {
    return Sql.of(
            """
        (with _fr_ranges as (select * from {ranges} where _fr_hash is not null)
         select {output}, _fr_l._valid_from, _fr_l._valid_to from _fr_ranges _fr_l join {rows} _fr_r using (_fr_event)
         union all
         select {output}, _fr_l._valid_from, _fr_l._valid_to from _fr_ranges _fr_l join {stored} _fr_r
           on {same_key} and _fr_r._valid_from <= _fr_l._valid_from
             and (_fr_r._valid_to is null or _fr_l._valid_from < _fr_r._valid_to)
         where _fr_l._fr_event is null)""")
        .with(
            "ranges",
            validity.ranges(
                "(select "
                    + Sql.names(key)
                    + ", "
                    + sequence.quoted()
                    + " as _valid_from, if(_fr_deletes, null, _fr_hash) as _fr_hash, _fr_event from "
                    + events.ordered(settled)
                    + ")"))
        .with(
            "output",
            Sql.each(
                keyed.request().output(),
                column ->
                    (column.equals(sequence) ? "_fr_l._valid_from" : "_fr_r." + column.quoted())
                        + " as "
                        + column.quoted()))
        .with("rows", rows)
        .with("stored", stored)
        .with("same_key", Sql.same("_fr_l", "_fr_r", key))
        .build();
  }
}
