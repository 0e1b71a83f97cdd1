package dev.freshet.internal.view;

import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.InputChange;
import dev.freshet.internal.input.Stamp;
import dev.freshet.internal.input.changes.CommitChange;
import dev.freshet.internal.input.changes.SignedRows;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.view.node.RowChange;
import dev.freshet.spi.Load;
import java.util.List;

/**
 * One input's changes, read from their files.
 *
 * @param change over a relation that has {@link Load#VERSION} too, if commits are kept apart
 * @param read the rows that were read for it
 */
public record ChangedRows(RowChange change, long read) {
  private static final long MOST_BYTES_HELD = 64 << 20;

  /** Whether a row may have come and gone, so that the SQL must not meet the rows unsummed. */
  static boolean mayCancel(InputChange change, boolean keepsCommitsApart) {
    List<CommitChange> commits = change.commits();
    return !commits.stream().allMatch(CommitChange::onlyAdds)
        && !((keepsCommitsApart || commits.size() == 1)
            && commits.stream().allMatch(commit -> commit.pieces().isEmpty()));
  }

  /**
   * Reads a change, unless it is at hand.
   *
   * @param fields the columns that the SQL uses
   */
  public static ChangedRows read(
      Scans scans, InputChange change, List<Field> fields, boolean keepsCommitsApart) {
    String held = change.held();
    return held == null
        ? read(scans.session(), change, change.readOnce(scans), fields, keepsCommitsApart)
        : new ChangedRows(new RowChange(held, fields, true), scans.session().count(held));
  }

  /**
   * @param signed a relation of the change's rows, or of some of them
   */
  static ChangedRows read(
      Session session,
      InputChange change,
      String signed,
      List<Field> fields,
      boolean keepsCommitsApart) {
    boolean mayCancel = mayCancel(change, keepsCommitsApart);
    // Reading large files twice is cheaper than holding, and spilling, their rows beside the
    // output's.
    boolean isLarge =
        change.commits().stream()
                .filter(commit -> commit.pieces().stream().noneMatch(Piece::keepsRows))
                .mapToLong(CommitChange::bytes)
                .sum()
            > MOST_BYTES_HELD;
    String rows =
        session.isMaterialized(signed) || (isLarge && !keepsCommitsApart && !mayCancel)
            ? signed
            : session.materialize("from " + signed);
    long read = session.countOnce(rows);
    if (!mayCancel) {
      return new ChangedRows(new RowChange(rows, fields, false), read);
    }
    Equality same =
        Equality.ofBytes(fields, false).and(keepsCommitsApart ? List.of(Load.VERSION) : List.of());
    return new ChangedRows(
        RowChange.of(SignedRows.materializeSum(session, rows, same, List.of()), fields), read);
  }

  /** The rows that came or went. Those that a rewritten file only copied are not among them. */
  long changed(Session session, InputChange source) {
    boolean readsCopies =
        source.commits().stream()
            .anyMatch(commit -> !commit.onlyAdds() && !commit.pieces().isEmpty());
    return readsCopies && change.isSummed()
        ? session.number("select coalesce(sum(abs(_fr_count)), 0)::bigint from " + change.rows())
        : read;
  }

  /** The change of one commit. */
  RowChange of(Stamp commit) {
    return change.in("(from " + change.rows() + " where _fr_version = " + commit.version() + ")");
  }

  /** The net change of all commits after a version. */
  RowChange after(Session session, long version) {
    String rows = "(from " + change.rows() + " where _fr_version > " + version + ")";
    return new RowChange(
        session.materialize(SignedRows.sum(rows, change.fields(), false)), change.fields(), true);
  }
}
