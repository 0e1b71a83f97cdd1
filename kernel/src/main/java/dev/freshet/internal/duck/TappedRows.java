package dev.freshet.internal.duck;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBReadableVector;
import org.jspecify.annotations.Nullable;

/** Takes a few values of each row that a statement computes, if the rows are few. */
public final class TappedRows {
  public static final int MOST = 4096;

  /** The values of one row. */
  public record Tapped(long number, long hash, @Nullable String label, @Nullable String text) {}

  private final long id;
  private final List<Tapped> rows = new ArrayList<>();
  private long seen;

  TappedRows(long id) {
    this.id = id;
  }

  /**
   * SQL that notes the values and gives a BIGINT. It belongs in a select list.
   *
   * @param hash a value of {@code hash()}
   */
  public String noting(String number, String hash, String label, String text, String result) {
    return Taps.call(
        Taps.ROWS, id, String.join(", ", number, Repeats.asFound(hash), label, text), result);
  }

  /** In any order. Empty if they were too many, or not just so many. */
  public synchronized Optional<List<Tapped>> all(long count) {
    return seen == count && seen <= MOST ? Optional.of(rows) : Optional.empty();
  }

  synchronized void add(DuckDBDataChunkReader chunk) {
    seen += chunk.rowCount();
    DuckDBReadableVector numbers = chunk.vector(1);
    DuckDBReadableVector hashes = chunk.vector(2);
    DuckDBReadableVector labels = chunk.vector(3);
    DuckDBReadableVector texts = chunk.vector(4);
    for (long row = 0, count = seen > MOST ? 0 : chunk.rowCount(); row < count; row++) {
      rows.add(
          new Tapped(
              numbers.getLong(row),
              hashes.getLong(row),
              labels.getString(row),
              texts.getString(row)));
    }
  }
}
