package dev.freshet.internal.target.write;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.target.locate.Upsert;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.spi.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Writes rows of an upsert, in the quickest way that their number and partitions allow.
 *
 * @param schema the table's
 */
record UpsertRows(Upsert upsert, Schema schema, Amount amount) {
  /** The one that they all lie in, if they are known to and are not many. Waits for the bounds. */
  Optional<Map<String, String>> partition() {
    return upsert.isLarge() ? Optional.empty() : Partitions.only(schema, upsert.bounds().join());
  }

  /**
   * Writes a relation that is made of them.
   *
   * @param given its columns
   */
  List<DataFile> write(ParquetWriter writer, String rows, List<Column> given) {
    Function<Column, String> value = RowChecks.fitting(given, upsert.typed());
    Optional<List<DataFile>> inOne =
        // Few rows mostly share a partition, and a file does not say which it lies in.
        upsert.count() <= ParquetWriter.FEW_ROWS && !upsert.bounds().isDone()
            ? writer.writeFittedHoping(this::partition, rows, value)
            : partition().map(one -> writer.writeFittedInto(one, rows, value, upsert.count()));
    return inOne.orElseGet(
        () ->
            upsert.isLarge()
                ? writer.writeApart(rows, value, amount)
                : writer.writeFitted(rows, value, amount));
  }
}
