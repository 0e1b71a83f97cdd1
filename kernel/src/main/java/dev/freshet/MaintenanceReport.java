package dev.freshet;

import java.time.Duration;
import java.util.List;

/**
 * What {@code maintain} did to a target, or would do. Freshet implements this and may add methods.
 */
public interface MaintenanceReport {
  /** The kinds of file that expire. Later releases may add cases. */
  enum FileKind {
    /** A commit, checkpoint or checksum past the log's retention. */
    LOG,
    /** A data file that no retained version has, or that was never committed. */
    DATA,
    /** A file of deletion vectors that no retained version uses. */
    DELETION_VECTOR,
    /** A change file of a commit past the retention. */
    CHANGE,
    /** A state file that no retained version's progress names. */
    STATE,
    /** A working file that a stopped run left behind, or a dead file of the key index. */
    TEMPORARY
  }

  /**
   * A file that was removed, or would be.
   *
   * @param location its absolute path or URL
   * @param kind what it held
   * @param bytes its size
   */
  record ExpiredFile(String location, FileKind kind, long bytes) {}

  /** The pipeline's name. */
  String pipeline();

  /** True if nothing was changed, and the report says what would be. */
  boolean isDryRun();

  /** The target's version afterwards. */
  long targetVersion();

  /** Data files that were replaced because they were small or had deletion vectors. */
  long filesRewritten();

  /** Data files that replaced them. An estimate in a dry run. */
  long filesAdded();

  /** Deleted rows that the rewritten files still held. */
  long rowsPurged();

  /** The files removed from storage. */
  List<ExpiredFile> expired();

  /** The size of the files removed from storage. */
  default long bytesFreed() {
    return expired().stream().mapToLong(ExpiredFile::bytes).sum();
  }

  /** Wall time. */
  Duration elapsed();
}
