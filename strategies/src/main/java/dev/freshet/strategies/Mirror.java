package dev.freshet.strategies;

import dev.freshet.spi.Binding;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import java.util.List;

/** Makes the stored rows that a load is about equal to the load's, duplicates included. */
record Mirror(Contract contract, List<Column> compared) implements Binding {
  @Override
  public Plan plan(Load load) {
    return Plan.of(
        load.target().isEmpty()
            ? Edit.none().adding(Relations.query(load.rows()))
            : load.difference(load.target().all(), load.rows(), compared));
  }
}
