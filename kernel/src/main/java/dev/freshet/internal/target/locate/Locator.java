package dev.freshet.internal.target.locate;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.index.Sought.Print;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.spi.Stored;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Finds the rows of given units among a table's files. */
public interface Locator {
  /**
   * A query of each row of {@code units} with the {@link Stored#ROW} of each stored row of that
   * unit. Empty if there surely is none.
   */
  Optional<String> matches(StoredRows stored, String units);

  /**
   * Fingerprints of units.
   *
   * @param given one for each row that was given, with its tag, if they are in order; else one for
   *     each unit, with the sum of its tags
   * @param stored one or more for each stored row of those units, with its {@link Stored#ROW} as
   *     the tag
   * @param isInOrder whether the given rows are a table's, and in its order
   * @param indexer takes a new file, and the fingerprints of its rows in their order
   */
  record Prints(
      List<Print> given,
      boolean isInOrder,
      List<Print> stored,
      BiConsumer<DataFile, List<Print>> indexer) {}

  /**
   * The same search on the heap, if this locator can do it.
   *
   * @param rows a relation of so many rows that has the unit's columns, with a unit any number of
   *     times
   * @param tag SQL for a number, over one of them
   * @param bounded hears bounds on their units, before the search itself
   */
  default Optional<Prints> prints(
      StoredRows stored, String rows, long count, String tag, Consumer<Bounds> bounded) {
    return Optional.empty();
  }

  /** The relation that {@link Stored#all()} gives. */
  String all(StoredRows stored);
}
