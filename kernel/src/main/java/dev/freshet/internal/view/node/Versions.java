package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.duck.Session;
import dev.freshet.spi.Sql;
import java.util.Optional;

/**
 * Some rows of a node, now and before its change.
 *
 * @param either a relation of every row that is in one of the two
 * @param change the part of the node's change that falls among these rows
 * @param areAllNew whether it is known that the change has added every row that is there now
 */
record Versions(
    String now, String either, Optional<RowChange> change, boolean mayCollate, boolean areAllNew) {
  Versions(String now, String either, Optional<RowChange> change, boolean mayCollate) {
    this(now, either, change, mayCollate, false);
  }

  static Versions unchanged(String rows) {
    return new Versions(rows, rows, Optional.empty(), false);
  }

  String before() {
    return change
        .map(some -> areAllNew ? some.removed() : some.undoneIn(now, mayCollate))
        .orElse(now);
  }

  /** The rows that the change left alone. */
  String kept() {
    return change.map(some -> some.keptOf(now, mayCollate)).orElse(now);
  }

  /**
   * For rows that were {@link Evaluation#fetch fetched}: the same, knowing {@link #areAllNew}. Rows
   * that join often come and go together, and a sum is far cheaper than a difference of rows.
   */
  Versions weighed(Session session) {
    if (change.isEmpty()) {
      return this;
    }
    // Added rows are among those of now, so their numbers would tell. But a loose test of the keys
    // lets more of a change in than was read of the rows, which their hashes show.
    String unmatched =
        Sql.of(
                """
                select count(*) from (
                  select sum(_fr_left) as _fr_rows, sum(hash({columns})::hugeint * _fr_left) as _fr_hashes
                  from (select *, if(_fr_count = 0, 1, -_fr_count) as _fr_left from {either} where _fr_count >= 0))
                where _fr_rows <> 0 or _fr_hashes <> 0""")
            .with(
                "columns",
                String.join(", ", Equality.ofBytes(change.get().fields(), false).hashed()))
            .with("either", either)
            .build();
    boolean areAllNew = session.count(either) == 0 || session.number(unmatched) == 0;
    return new Versions(now, either, change, mayCollate, areAllNew);
  }
}
