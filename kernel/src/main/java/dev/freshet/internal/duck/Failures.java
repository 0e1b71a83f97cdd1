package dev.freshet.internal.duck;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** Turns DuckDB's errors into coded ones. */
public final class Failures {
  private static final String MARK = "\u001f";
  private static final Pattern DAMAGED =
      Pattern.compile(
          "(?i)parquet file|magic bytes|TProtocolException|No files found|No such file"
              + "|Failed to read file|decompress|Could not read (all|enough) bytes|Out of buffer");

  private Failures() {}

  /** A SQL expression that stops the query with a coded error. The problem is a SQL expression. */
  public static String raise(ErrorCode code, String problem, String remedy) {
    String head = MARK + code.name() + MARK + code.kind() + MARK + remedy + MARK;
    return "error(concat(" + Sql.text(head) + ", " + problem + "))";
  }

  /** DuckDB's own words, without the echo of the statement, which is mostly not the user's. */
  public static String reason(Throwable failure) {
    Throwable cause = failure instanceof FreshetException ? failure.getCause() : failure;
    String message = String.valueOf((cause == null ? failure : cause).getMessage());
    return message
        .replaceFirst("(?s)^.*closed pending query result\\s*Error: ", "")
        .replaceFirst("(?s)\\s*LINE \\d+:.*", "")
        .strip();
  }

  static FreshetException translate(SQLException failure) {
    String reason = reason(failure);
    String[] raised = reason.split(MARK, 5);
    if (raised.length == 5 && raised[2].matches("USAGE|FAILED|RETRYABLE")) {
      ErrorCode code = new ErrorCode(raised[1], ErrorCode.Kind.valueOf(raised[2]));
      return new FreshetException(code, raised[4], raised[3], failure);
    }
    if (Thread.currentThread().isInterrupted()) {
      return interrupted();
    }
    if (reason.contains("No space left") || reason.contains("max_temp_directory_size")) {
      return new FreshetException(
          ErrorCode.DISK_FULL,
          "a disk is full: " + reason.lines().findFirst().orElse(""),
          "Nothing was committed. Free some space, or move spill with --temp-dir.",
          failure);
    }
    if (reason.startsWith("Out of Memory")) {
      return new FreshetException(
          ErrorCode.OUT_OF_MEMORY,
          "the work does not fit in memory: " + reason.lines().findFirst().orElse(""),
          "Nothing was committed. Raise --memory or lower --threads.",
          failure);
    }
    if (DAMAGED.matcher(reason).find() && !reason.startsWith("Binder")) {
      return new FreshetException(
          ErrorCode.FILE_DAMAGED,
          "a data file cannot be read: " + reason,
          "Nothing was committed. Restore the file, or the table to a version without it.",
          failure);
    }
    if (reason.startsWith("IO Error")) {
      return new FreshetException(
          ErrorCode.STORAGE_FAILED,
          "a file cannot be read or written: " + reason,
          "Nothing was committed. Check the path and its permissions, then run again.",
          failure);
    }
    return new FreshetException(
        ErrorCode.SQL_FAILED,
        "the SQL failed: " + reason,
        "Nothing was committed. Fix the SQL or the rows that it fails on.",
        failure);
  }

  public static FreshetException interrupted() {
    return new FreshetException(
        ErrorCode.INTERRUPTED,
        "the calling thread was interrupted.",
        "Run again to go on from the last commit.");
  }
}
