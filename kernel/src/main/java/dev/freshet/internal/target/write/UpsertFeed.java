package dev.freshet.internal.target.write;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.changes.ChangeRows;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.target.locate.StoredRows.Upserted;
import dev.freshet.internal.target.locate.Upsert;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Load;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Writes the change files of an upsert from its own rows, so that no stored row is read.
 *
 * @param hashes of a table with the definition's columns
 */
record UpsertFeed(
    Upserted upserted,
    UpsertRows rows,
    RowHashes hashes,
    Definition definition,
    TargetWriter.Rules rules) {
  /**
   * Empty unless the retracted rows are just what is stored: an ignored column or a lookup that is
   * not restated makes them differ.
   *
   * @param meanwhile other work, for which there may be time
   */
  Optional<List<DataFile>> write(NewFiles made, Runnable meanwhile) {
    Upsert upsert = upserted.upsert();
    String changes = upsert.asChanges(upserted.located(), rules.pairedBy(), rules.columns());
    BiFunction<Session, NewFiles, List<DataFile>> write =
        (session, into) ->
            rows.write(
                ParquetWriter.ofChanges(session, into, definition.metadata()),
                changes,
                givenAnd(ChangeRows.CHANGE_TYPE));
    Optional<EarlyWrite> early = EarlyWrite.start(upsert, made, write);
    try {
      meanwhile.run();
      boolean isInOrder = rows.partition().isPresent() && !definition.keepsRowIds();
      if (!hashes.areEqual(upserted.removals(), signed(), upsert.count(), isInOrder)) {
        return Optional.empty();
      }
      return early.map(EarlyWrite::take).or(() -> Optional.of(write.apply(upsert.session(), made)));
    } finally {
      early.ifPresent(EarlyWrite::close);
    }
  }

  /** Keeps what {@link #write} has learnt about the files of the rows that came. */
  void remember(List<DataFile> added) {
    added.stream().findFirst().ifPresent(hashes::keepAdded);
  }

  /** The signed rows with every column of the table. */
  private String signed() {
    String both = "(" + upserted.upsert().both() + ")";
    Column count = new Column(Load.COUNT, ColumnType.Primitive.LONG);
    return hasAllColumns()
        ? both
        : RowChecks.fitted(both, givenAnd(count), definition.schema().plus(count));
  }

  private boolean hasAllColumns() {
    return rules.columns().containsAll(definition.schema().columns());
  }

  private List<Column> givenAnd(Column last) {
    return Stream.concat(rules.columns().stream(), Stream.of(last)).toList();
  }
}
