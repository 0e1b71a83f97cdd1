package dev.freshet.internal.feed;

import dev.freshet.internal.changes.ChangeRows;
import dev.freshet.internal.changes.CommitChange;
import dev.freshet.internal.changes.SignedRows;
import dev.freshet.internal.delta.FileSet;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.scan.Scans;
import dev.freshet.spi.Column;
import dev.freshet.spi.Load;
import java.util.ArrayList;
import java.util.List;

/**
 * A source's changes, in a table of its used columns and {@link Load#COUNT}.
 *
 * @param single whether every count is 1 or -1
 * @param read the rows that were read for it
 * @param net the rows that the source gained
 */
public record SourceChanges(
    String table, List<Column> columns, boolean single, long read, long net) {
  /**
   * Reads commits' changes. They are summed, so that the SQL never meets a row that came and went,
   * unless none can cancel.
   *
   * @param perCommit whether to sum within each commit, and keep {@link Load#VERSION}
   */
  public static SourceChanges read(
      Scans scans,
      FileSet shape,
      List<CommitChange> commits,
      List<Column> columns,
      boolean perCommit) {
    Session session = scans.session();
    String signed =
        session.materialize(
            "select * from " + new ChangeRows(scans, shape).signed(commits, columns));
    long read = session.count(signed);
    long net = commits.stream().mapToLong(CommitChange::netRows).sum();
    List<CommitChange> some = commits.stream().filter(commit -> !commit.isEmpty()).toList();
    if (some.stream().allMatch(CommitChange::onlyAdds)
        || ((perCommit || some.size() == 1)
            && some.stream().allMatch(commit -> commit.pieces().isEmpty()))) {
      return new SourceChanges(signed, columns, true, read, net);
    }
    List<String> compared = new ArrayList<>(SignedRows.quoted(columns));
    if (perCommit) {
      compared.add(Load.VERSION);
    }
    return new SourceChanges(
        SignedRows.materializeSum(session, signed, read, compared, List.of()),
        columns,
        false,
        read,
        net);
  }

  String added() {
    return SignedRows.side(table, columns, 1, single);
  }

  String removed() {
    return SignedRows.side(table, columns, -1, single);
  }

  SourceChanges of(long version) {
    return new SourceChanges(
        "(select * from " + table + " where _fr_version = " + version + ")",
        columns,
        single,
        read,
        net);
  }

  /** The changes summed over all commits. */
  SourceChanges summed(Session session) {
    return new SourceChanges(
        session.materialize(SignedRows.sum(table, SignedRows.quoted(columns), List.of())),
        columns,
        false,
        read,
        net);
  }
}
