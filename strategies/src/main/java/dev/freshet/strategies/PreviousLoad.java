package dev.freshet.strategies;

import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Load;
import dev.freshet.spi.Request;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.List;
import java.util.Optional;

/**
 * The state that holds the hashes of the source as it was at the last load. Comparing with it, and
 * not with the rows last written, stores A once in A, A, A and twice in A, B, A.
 */
record PreviousLoad(Request request, boolean findsDepartures) {
  static final String STATE = "previous_load";
  private static final List<Column> HASH = List.of(InsertOnly.HASH);

  /**
   * What a load changes. Each relation has a load's columns and the row hash.
   *
   * @param rows the load's rows, which are materialized if they are changes
   * @param arrivals the distinct rows that the load before lacked
   * @param departures the last row of each key that has gone, with the load in which it went
   */
  record Step(String rows, String arrivals, Optional<String> departures, Edit state) {}

  Contract declare(Contract contract) {
    return contract.withState(STATE, columns());
  }

  Step advance(Load load, String hashedRows) {
    return load.kind() == Load.Kind.CHANGES
        ? commits(load, load.materialize(Relations.query(hashedRows)))
        : snapshot(load, hashedRows);
  }

  /**
   * One join streams the rows past the stored hashes and keeps the unmatched of both sides, so each
   * row is hashed once and only changed rows are held.
   */
  private Step snapshot(Load load, String rows) {
    Stored state = load.state(STATE);
    String unmatched =
        load.materialize(
            Sql.of(
                    """
        select _fr_new.*, _fr_old._fr_row
        from {rows} _fr_new full join {previous} _fr_old on _fr_new._row_hash = _fr_old._row_hash
        where _fr_new._row_hash is null or _fr_old._fr_row is null""")
                .with("rows", rows)
                .with("previous", state.all())
                .build());
    String arrivals = once(load, Relations.where(unmatched, "_fr_row is null"));
    String gone = Relations.where(unmatched, "_fr_row is not null");
    Edit edit =
        countsCopies()
            ? load.difference(
                state.all(),
                "(select "
                    + Sql.names(entry())
                    + ", count(*) as _fr_copies from "
                    + rows
                    + " group by all)",
                columns())
            : Edit.none()
                .removing("select _fr_row from " + gone)
                .adding("select " + Sql.names(entry()) + " from " + arrivals);
    boolean deletes = findsDepartures && load.kind() == Load.Kind.WHOLE && !state.isEmpty();
    return new Step(
        rows,
        arrivals,
        deletes ? Optional.of(departures(load, gone, arrivals)) : Optional.empty(),
        edit);
  }

  /** A key has gone if no row of it arrived and none stayed. The target has its last values. */
  private String departures(Load load, String gone, String arrivals) {
    List<Column> key = request.key();
    Stored state = load.state(STATE);
    String suspects =
        load.materialize(
            Relations.query(
                Relations.distinct(Relations.lacking(state.read(gone), arrivals, key), key)));
    String stayed =
        Relations.where(state.find(suspects), "_fr_row not in (select _fr_row from " + gone + ")");
    String logged = Relations.fetch(load.target(), Relations.lacking(suspects, stayed, key));
    return "(select *, "
        + load.id()
        + "::bigint as _fr_load, "
        + Relations.literal(load.time())
        + " as _fr_time from "
        + Relations.first(logged, key, "_load_id desc, _row_hash")
        + ")";
  }

  private Step commits(Load load, String rows) {
    List<Column> unit = request.key().isEmpty() ? HASH : request.key();
    String before = Relations.fetch(load.state(STATE), Relations.distinct(rows, unit));
    String running =
        load.materialize(
            Sql.of(
                    """
        select *,
          (sum(_fr_count) over (partition by _row_hash order by _fr_load))::bigint as _fr_copies,
          (sum(_fr_count) over (partition by {unit} order by _fr_load))::bigint as _fr_unit_copies
        from (select * from {rows}
              union all by name select {entry}, _fr_copies as _fr_count, 0 as _fr_load from {before})""")
                .with("unit", Sql.names(unit))
                .with("rows", rows)
                .with("entry", Sql.names(entry()))
                .with("before", before)
                .build());
    String after =
        Relations.where(Relations.first(running, HASH, "_fr_load desc"), "_fr_copies > 0");
    String emptied = Relations.where(running, "_fr_count < 0 and _fr_unit_copies <= 0");
    return new Step(
        rows,
        Relations.where(running, "_fr_load > 0 and _fr_count > 0 and _fr_copies <= _fr_count"),
        findsDepartures
            ? Optional.of(
                Relations.first(
                    emptied,
                    Relations.concat(unit, List.of(new Column(Load.ID, ColumnType.Primitive.LONG))),
                    "_row_hash"))
            : Optional.empty(),
        load.difference(before, after, columns()));
  }

  /** Repeats are rare, so they are found by their hashes alone and only they are sorted. */
  private static String once(Load load, String rows) {
    String repeated = Relations.repeated(load, rows, HASH);
    return load.count(repeated) == 0
        ? rows
        : Relations.union(
            Relations.lacking(rows, repeated, HASH),
            Relations.first(Relations.matching(rows, repeated, HASH), HASH, "_row_hash"));
  }

  /** A Delta source retracts copies one by one, so a hash must stay until its last is gone. */
  private boolean countsCopies() {
    return request.origin() == Request.Origin.DELTA;
  }

  private List<Column> entry() {
    return Relations.concat(request.key(), HASH);
  }

  private List<Column> columns() {
    return countsCopies() ? Relations.concat(entry(), List.of(Copies.COUNT)) : entry();
  }
}
