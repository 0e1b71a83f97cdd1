package dev.freshet.strategies;

import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Compares a whole or partial load with the stored rows, one for each key, that mirror it. */
final class SnapshotDiff {
  private static final Set<ColumnType> TIMES = Set.of(Primitive.TIMESTAMP, Primitive.TIMESTAMP_NTZ);
  private static final Set<ColumnType> NUMBERS =
      Set.of(Primitive.LONG, Primitive.INTEGER, Primitive.DATE);

  private final Keyed keyed;
  private final Load load;
  private final boolean byHash;
  private final List<Column> key;
  private final String rows;
  private final String repeated;
  private final boolean hasRepeats;
  private final String stale;
  private final Edit edit;

  /**
   * @param current a condition that picks the target rows to compare with
   * @param completed gives output rows the target's further columns
   */
  SnapshotDiff(
      Keyed keyed, Contract contract, Load load, String current, UnaryOperator<String> completed) {
    this.byHash = contract.has(Contract.Trait.ROWS_BY_HASH);
    this.keyed = keyed;
    this.load = load;
    this.key = keyed.key();
    this.rows =
        load.kind() == Load.Kind.PART
            ? load.materialize(Relations.query(load.rows()))
            : load.rows();
    String repeatedKeys = Relations.repeated(load, rows, key);
    this.hasRepeats = load.count(repeatedKeys) > 0;
    this.repeated = hasRepeats ? variants(repeatedKeys) : repeatedKeys;
    String wanted =
        keyed.kept(
            hasRepeats
                ? Relations.union(Relations.lacking(rows, repeatedKeys, key), repeated)
                : rows);
    String stored =
        Relations.where(
            load.kind() == Load.Kind.PART && !load.isRebuild()
                ? storedOfKeys(contract)
                : load.target().all(),
            current);
    if (load.target().isEmpty()) {
      this.stale = stored;
      this.edit = Edit.none().adding(Relations.query(completed.apply(wanted)));
      return;
    }
    if (!load.isRebuild()) {
      String unmatched = unmatched(wanted, stored);
      wanted = "(select * exclude (_fr_row) from " + unmatched + " where _fr_row is null)";
      stored = Relations.where(unmatched, "_fr_row is not null");
    }
    this.stale = stored;
    boolean keeps = keyed.policy() == OnSourceDelete.IGNORE && !load.isRebuild();
    this.edit =
        load.difference(
            keeps ? Relations.matching(stored, rows, key) : stored,
            completed.apply(wanted),
            keyed.compared());
  }

  /** Removes the stored rows that changed or went, and adds the rows that changed or came. */
  Edit edit() {
    return edit;
  }

  /** A plan with this edit, the rules that the options call for, and the counts of copies. */
  Plan plan(Edit target) {
    Plan plan = Plan.of(target);
    if (hasRepeats) {
      plan = plan.guardedBy(Guards.oneRowPerKey(repeated, key));
    }
    String absent = Relations.lacking(stale, rows, key);
    if (load.isRebuild() && keyed.keepsAbsentKeys()) {
      plan = plan.guardedBy(Guards.nothingErased(absent, key));
    } else if (!load.isRebuild() && keyed.policy() == OnSourceDelete.FAIL) {
      plan = plan.guardedBy(Guards.nothingRemoved(absent, key));
    }
    if (!keyed.followsDelta()) {
      return plan;
    }
    String columns = "(select " + Sql.names(key);
    String counts =
        hasRepeats
            ? columns + ", _fr_copies from " + keyed.kept(repeated) + ")"
            : columns + ", 1 as _fr_copies from " + repeated + ")";
    if (keyed.policy() == OnSourceDelete.IGNORE) {
      counts = Relations.union(counts, columns + ", 0 as _fr_copies from " + absent + ")");
    }
    return new Copies(key).replacing(plan, load, load.state(Copies.STATE).all(), counts);
  }

  /**
   * The stored rows of a part's keys, which may lie all over the table. A row that was edited
   * mostly has another time or version, and then its other columns need not be read: they are null
   * here.
   */
  private String storedOfKeys(Contract contract) {
    Stored target = load.target();
    String keys = Relations.distinct(rows, key);
    List<Column> stamps = stamps(TIMES).or(() -> stamps(NUMBERS)).orElse(List.of());
    if (target.isEmpty()
        || stamps.isEmpty()
        || !contract.target().equals(keyed.request().output())) {
      return Relations.fetch(target, keys);
    }
    String found = target.find(keys);
    String stamped =
        "(from %s join (select %s, _fr_row from %s) using (_fr_row))"
            .formatted(found, Sql.names(stamps), target.read(found, stamps));
    List<Column> known = Relations.concat(key, stamps);
    return Relations.union(
        target.read(Relations.matching(stamped, rows, known)),
        Relations.lacking(stamped, rows, known));
  }

  private Optional<List<Column>> stamps(Set<ColumnType> types) {
    return Optional.of(
            keyed.compared().stream()
                .filter(column -> types.contains(column.type()) && !key.contains(column))
                .toList())
        .filter(columns -> !columns.isEmpty());
  }

  /** Each distinct row of the keys, with its number of copies. */
  private String variants(String keys) {
    return load.materialize(
        Sql.of(
                """
        select *, count(*) over same as _fr_copies from {rows}
        window same as (partition by {compared})
        qualify row_number() over same = 1""")
            .with("rows", Relations.matching(rows, keys, key))
            .with("compared", byHash ? Sql.names(keyed.compared()) : Bytes.of(keyed.compared()))
            .build());
  }

  /**
   * The rows of either side that the other lacks. One join streams past the equal rows, which are
   * nearly all, so only the differences are kept. Ignored columns come from the load's side.
   */
  private String unmatched(String wanted, String stored) {
    return load.materialize(
        Sql.of(
                """
        select {columns}, _fr_old._fr_row
        from (select *, true as _fr_given from {wanted}) _fr_new full join {stored} _fr_old on {same}
        where _fr_new._fr_given is null or _fr_old._fr_row is null""")
            .with(
                "columns",
                Sql.each(
                    keyed.request().output(),
                    column ->
                        keyed.compared().contains(column)
                            ? "coalesce(_fr_new.%1$s, _fr_old.%1$s) as %1$s"
                                .formatted(column.quoted())
                            : "_fr_new." + column.quoted()))
            .with("wanted", wanted)
            .with("stored", stored)
            .with(
                "same",
                byHash
                    ? Sql.same("_fr_new", "_fr_old", keyed.compared())
                    : Bytes.same("_fr_new", "_fr_old", keyed.compared()))
            .build());
  }
}
