package dev.freshet.internal.input;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.Set;

/** A history reads every commit, so a bad row would stop it even after the source has lost it. */
public final class PastCommits {
  private static final Set<ErrorCode> CAUSED_BY_ROWS =
      Set.of(
          ErrorCode.SQL_FAILED,
          ErrorCode.CHECK_FAILED,
          ErrorCode.CONSTRAINT_VIOLATED,
          ErrorCode.ROW_NOT_OWNED,
          ErrorCode.UNSUPPORTED_TYPE,
          ErrorCode.FILE_DAMAGED);

  private PastCommits() {}

  /** Throws the failure, with the way past it if there is one, unless the user has chosen that. */
  public static void requireSkippable(
      FreshetException failure, Following following, Advance advance, boolean isAccepted) {
    if (!CAUSED_BY_ROWS.contains(failure.code())
        || !(advance instanceof Advance.Changes)
        || !following.keepsCommitsApart()) {
      throw failure;
    }
    if (!isAccepted || !following.resyncs()) {
      throw new FreshetException(
          failure.code(),
          failure.detail(),
          "This pipeline reads every commit. If the cause is in one that the source has since put right, '%s --accept-change' goes on from its present rows, without the versions in between."
              .formatted(following.resyncs() ? "run" : "rebuild"),
          failure.getCause());
    }
  }
}
