package dev.freshet.internal.table;

import dev.freshet.internal.storage.StoreOutage;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import org.jspecify.annotations.Nullable;

/** Coded errors about files and tables. */
public final class Problems {
  private Problems() {}

  public static FreshetException storage(String location, IOException failure) {
    if (Thread.currentThread().isInterrupted() || failure instanceof ClosedByInterruptException) {
      return new FreshetException(
          ErrorCode.INTERRUPTED,
          "the calling thread was interrupted.",
          "Run again to go on from the last commit.",
          failure);
    }
    String reason = String.valueOf(failure.getMessage());
    // The system's words come last, after any path.
    if (reason.matches("(?s).*(No space left on device|quota exceeded|File too large)\\)?")) {
      return new FreshetException(
          ErrorCode.DISK_FULL,
          "there is no room for " + location + ": " + reason,
          "Nothing was committed. Free some space, then run again.",
          failure);
    }
    if (failure instanceof StoreOutage) {
      return new FreshetException(
          ErrorCode.STORAGE_FAILED,
          reason,
          "Run again when the store is back. If it is up, check the endpoint.",
          failure);
    }
    return new FreshetException(
        ErrorCode.STORAGE_FAILED,
        location
            + " cannot be read or written: "
            + failure.getClass().getSimpleName()
            + ": "
            + reason,
        "Check the path and its permissions, then run again.",
        failure);
  }

  public static FreshetException damaged(String what, String cause, @Nullable Throwable failure) {
    return new FreshetException(
        ErrorCode.FILE_DAMAGED,
        what + " cannot be read: " + cause + ".",
        "Nothing was committed. Restore the file from a backup, or the table to a version without it.",
        failure);
  }

  static FreshetException notFound(String table) {
    return new FreshetException(
        ErrorCode.TABLE_NOT_FOUND,
        "there is no Delta table at " + table + ": it has no commits in _delta_log.",
        "Check the path: Freshet takes no catalog's names. For plain Parquet, CSV or JSON files, use 'files:'.");
  }
}
