package dev.freshet.strategies;

import dev.freshet.spi.Binding;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Request;
import dev.freshet.spi.Sql;
import java.util.List;

/** Makes the stored rows that a load is about equal to the load's, duplicates included. */
record Mirror(Contract contract, List<Column> compared) implements Binding {
  /** Follows the output's changes, and finds a row again by all its values. */
  static Mirror ofRows(Request request) {
    return new Mirror(
        Contract.of(Feed.SUMMED, request.output())
            .withUnit(request.compared())
            .with(Contract.Trait.MIRRORS),
        request.compared());
  }

  @Override
  public Plan plan(Load load) {
    if (load.kind() == Load.Kind.CHANGES) {
      return Plan.of(adding(load).removing(retracted(load, compared)));
    }
    return Plan.of(
        load.target().isEmpty()
            ? Edit.none().adding(Relations.query(load.rows()))
            : load.difference(load.target().all(), load.rows(), compared));
  }

  /** Adds each copy of a change's added rows. */
  static Edit adding(Load changes) {
    return Edit.none()
        .adding(
            "select *, unnest(range(_fr_count)) as _fr_copy from "
                + changes.rows()
                + " where _fr_count > 0");
  }

  /** A query of as many stored copies of each row as a change retracts. */
  static String retracted(Load changes, List<Column> columns) {
    String removed = Relations.where(changes.rows(), "_fr_count < 0");
    String found = changes.target().find(removed);
    if (Bytes.differFromEquality(columns) && changes.count(Bytes.inDoubt(removed, columns)) > 0) {
      found =
          Sql.of(
                  """
                  (select _fr_old.*, _fr_gone._fr_count
                   from {stored} _fr_old join {removed} _fr_gone on {same})""")
              .with("stored", changes.target().read(found))
              .with("removed", removed)
              .with("same", Bytes.same("_fr_old", "_fr_gone", columns))
              .build();
    }
    return Sql.of(
            "select _fr_row from {found} qualify row_number() over (partition by {columns} order by _fr_row) <= -_fr_count")
        .with("found", found)
        .with("columns", Bytes.of(columns))
        .build();
  }
}
