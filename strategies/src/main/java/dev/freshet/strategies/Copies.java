package dev.freshet.strategies;

import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Stored;
import java.util.List;

/**
 * The state that counts a key's identical source rows, so that the key goes with its last copy.
 * Only counts other than one are kept, so it is usually empty. Zero marks a row that the source
 * deleted and the target kept.
 */
record Copies(List<Column> key) {
  static final String STATE = "copies";
  static final Column COUNT = new Column("_fr_copies", ColumnType.Primitive.LONG);

  Contract declare(Contract contract) {
    return contract.withState(STATE, columns());
  }

  /** The entries of some keys. */
  String of(Load load, String keys) {
    return Relations.fetch(load.state(STATE), keys);
  }

  /** Whether a key of the load's rows has an entry. */
  boolean countsAnyOf(Load load) {
    Stored entries = load.state(STATE);
    return !entries.isEmpty()
        && load.count(
                entries.find(
                    load.materialize(Relations.query(Relations.distinct(load.rows(), key)))))
            > 0;
  }

  /** Replaces entries with those of a relation of keys and {@link #COUNT}. */
  Plan replacing(Plan plan, Load load, String entries, String counts) {
    String wanted = Relations.where(counts, "_fr_copies <> 1");
    return plan.withState(
        STATE,
        load.state(STATE).isEmpty()
            ? Edit.none().adding(Relations.query(wanted))
            : load.difference(entries, wanted, columns()));
  }

  private List<Column> columns() {
    return Relations.concat(key, List.of(COUNT));
  }
}
