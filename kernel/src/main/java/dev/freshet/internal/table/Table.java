package dev.freshet.internal.table;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** All that the engine asks of one table's log. Thread-safe. */
public interface Table {
  /** The folder of its files. */
  String location();

  /** The newest snapshot, if the table exists. */
  Optional<Snapshot> current();

  /** The newest snapshot, or {@code TABLE_NOT_FOUND}. */
  default Snapshot requireCurrent() {
    return current().orElseThrow(() -> Problems.notFound(location()));
  }

  /** Whether it has been read before, so that {@link #current} has only to catch up. */
  boolean isKnown();

  /** A commit, and the table then or later. */
  record Landed(Commit commit, Snapshot table) {}

  /** For a version that was just committed here. A remote log is not read again for it. */
  Landed landed(long version);

  /** A version no later than the current one. {@link Snapshot#at} checks that. */
  History<Snapshot> snapshotAt(long version);

  /** A later version, reached by replaying the commits up to it. */
  History<Snapshot> advance(Snapshot from, long version);

  /** One commit. A gap in the log is not lost history but {@code FILE_DAMAGED}. */
  History<Commit> commitAt(long version);

  /** The commits of an inclusive range. */
  History<List<Commit>> commits(long from, long to);

  /** The oldest version that still has its commit, or {@code Long.MAX_VALUE}. */
  long oldestCommit();

  /**
   * Tries to write the version after {@code base}, or the first.
   *
   * @return the bytes written, or empty if another writer took that version
   * @throws FreshetException after which the commit may yet appear, so its files must stay
   */
  OptionalLong commit(Optional<Snapshot> base, CommitDraft draft);

  /** Writes a checkpoint of this version, unless there is one. */
  void checkpoint(long version);

  /** Reads the checkpoint of this version from storage, to its end. */
  void requireCheckpoint(long version);
}
