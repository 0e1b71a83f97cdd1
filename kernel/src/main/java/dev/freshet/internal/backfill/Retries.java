package dev.freshet.internal.backfill;

import dev.freshet.Intervals;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.Set;

/** Which failures of a chunk are tried again, and which end the walk. */
final class Retries {
  private static final Set<ErrorCode> ABOUT_THE_PIPELINE =
      Set.of(
          ErrorCode.INTERRUPTED,
          ErrorCode.DISK_FULL,
          ErrorCode.PIPELINE_CHANGED,
          ErrorCode.TARGET_CHANGED,
          ErrorCode.TARGET_SHARED,
          ErrorCode.STATE_LOST,
          ErrorCode.PROGRESS_UNREADABLE,
          ErrorCode.TABLE_NOT_FOUND,
          ErrorCode.UNSUPPORTED_FEATURE,
          ErrorCode.STORAGE_UNSUPPORTED,
          ErrorCode.REBUILD_REFUSED);

  private Retries() {}

  /** Whether every other chunk would fail too. */
  static boolean endsTheWalk(FreshetException failure) {
    return ABOUT_THE_PIPELINE.contains(failure.code());
  }

  /** Whether the fault is the pipeline's, unless just this chunk came with other columns. */
  static boolean blamesThePipeline(FreshetException failure) {
    return failure.code().kind() == ErrorCode.Kind.USAGE
        || failure.code().equals(ErrorCode.SCHEMA_CHANGED);
  }

  /** A file that arrived cut may arrive whole the next time. */
  static boolean mayPass(FreshetException failure) {
    return !endsTheWalk(failure)
        && (failure.code().kind() == ErrorCode.Kind.RETRYABLE
            || failure.code().equals(ErrorCode.EXTRACT_INVALID));
  }

  /** Waits before a retry, counted from zero. An interrupt is left for the retry to report. */
  static void pause(Intervals settings, int retry) {
    try {
      Thread.sleep(settings.retryDelay().toMillis() << retry);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
