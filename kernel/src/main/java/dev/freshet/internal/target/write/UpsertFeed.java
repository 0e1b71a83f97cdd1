package dev.freshet.internal.target.write;

import dev.freshet.internal.input.changes.ChangeRows;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.target.locate.StoredRows.Upserted;
import dev.freshet.internal.target.locate.Upsert;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Load;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Writes the change files of an upsert from its own rows, so that no stored row is read.
 *
 * @param hashes of a table with the definition's columns
 */
record UpsertFeed(
    Upserted upserted, RowHashes hashes, Definition definition, TargetWriter.Rules rules) {
  /** A relation of the rows that come, whose reading also serves {@link #write}. */
  Optional<String> additions() {
    return hasAllColumns()
        ? upserted.upsert().additionsComputing(hashes::noting).map(query -> "(" + query + ")")
        : Optional.empty();
  }

  /**
   * Empty unless the retracted rows are just what is stored: an ignored column or a lookup that is
   * not restated makes them differ.
   *
   * @param added the files of the rows that came
   */
  Optional<List<DataFile>> write(ParquetWriter writer, List<DataFile> added, Amount amount) {
    Upsert upsert = upserted.upsert();
    Optional<Map<String, String>> partition =
        Partitions.only(definition.schema(), upserted.located().additions().bounds())
            .filter(any -> !upsert.isLarge());
    Optional<DataFile> inOrder =
        added.stream()
            .findFirst()
            .filter(any -> partition.isPresent() && !definition.keepsRowIds());
    if (!hashes.areEqual(upserted.removals(), signed(), upsert.count(), inOrder)) {
      return Optional.empty();
    }
    String rows = upsert.asChanges(upserted.located(), rules.pairedBy(), rules.columns());
    List<Column> given = givenAnd(ChangeRows.CHANGE_TYPE);
    return Optional.of(
        partition
            .map(values -> writer.writeFittedInto(values, rows, given, upsert.count()))
            .orElseGet(() -> writer.writeFitted(rows, given, amount)));
  }

  /** The signed rows with every column of the table. */
  private String signed() {
    String rows = "(" + upserted.upsert().both() + ")";
    Column count = new Column(Load.COUNT, ColumnType.Primitive.LONG);
    return hasAllColumns()
        ? rows
        : RowChecks.fitted(rows, givenAnd(count), definition.schema().plus(count));
  }

  private boolean hasAllColumns() {
    return rules.columns().containsAll(definition.schema().columns());
  }

  private List<Column> givenAnd(Column last) {
    return Stream.concat(rules.columns().stream(), Stream.of(last)).toList();
  }
}
