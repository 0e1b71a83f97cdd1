package dev.freshet.internal.input;

import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.input.changes.ChangeRows;
import dev.freshet.internal.input.changes.CommitChange;
import dev.freshet.internal.input.changes.SignedRows;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.ScanSizes;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.spi.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that one input has gained and lost.
 *
 * @param shape the location and schema by which the commits' files are read
 * @param columns those that the SQL uses
 * @param held a table of this session that already has the summed rows
 */
public record InputChange(
    FileSet shape, List<Column> columns, List<CommitChange> commits, @Nullable String held)
    implements Serializable {
  public static InputChange none(List<Column> columns) {
    return new InputChange(
        new FileSet("", Schema.of(columns), List.of()), columns, List.of(), null);
  }

  public boolean isEmpty() {
    return commits.isEmpty() && held == null;
  }

  /** About how many bytes its rows take in their files. */
  public long estimatedBytes() {
    List<Piece> pieces = new ArrayList<>();
    for (CommitChange commit : commits) {
      pieces.addAll(commit.pieces());
      commit.changeFiles().forEach(file -> pieces.add(Piece.except(file, new RoaringBitmap())));
    }
    return ScanSizes.of(shape.schema(), columns, pieces);
  }

  /** Other commits of the same table, to be read from their files. */
  public InputChange of(List<CommitChange> others) {
    return new InputChange(shape, columns, others, null);
  }

  /** A relation of the columns, a count of 1 or -1, and the commit's version. */
  public String signed(Scans scans) {
    return new ChangeRows(scans, shape).signed(commits, columns);
  }

  /**
   * As {@link #signed}, and perhaps with more columns: the table into which its audit has read it,
   * if there is one.
   */
  public String readOnce(Scans scans) {
    return new ChangeRows(scans, shape).take(commits, columns).orElseGet(() -> signed(scans));
  }

  /** This change with its sum at hand, or an empty one if all of the signed rows cancel. */
  InputChange holding(Scans scans, String signed) {
    String sum = sum(scans, signed);
    return scans.session().count(sum) == 0
        ? none(columns)
        : new InputChange(shape, columns, commits, sum);
  }

  private String sum(Scans scans, String signed) {
    return scans
        .session()
        .materialize(SignedRows.sum(signed, Equality.ofBytes(columns), List.of()));
  }
}
