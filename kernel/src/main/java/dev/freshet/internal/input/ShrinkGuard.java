package dev.freshet.internal.input;

import dev.freshet.Pipeline;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;

/**
 * Stops a half-delivered source from emptying the target.
 *
 * @param isWaived whether this call lets any source pass
 */
public record ShrinkGuard(Pipeline pipeline, boolean isWaived) {
  private static final long LEAST_JUDGED_BY_SHARE = 1000;

  public void check(String what, long before, long now) {
    double allowed = pipeline.source().maxShrink();
    boolean shrank =
        (now == 0 && before > 0)
            || (before > 0
                && judgesByShare(before)
                && (double) (before - now) / (double) before > allowed);
    if (shrank && allowed < 1 && !isWaived) {
      throw new FreshetException(
          ErrorCode.SOURCE_SHRANK,
          "%s has %s rows in %s, where there were %s.".formatted(pipeline, now, what, before),
          "Nothing was written. If the source is right, run once with --accept-change, or "
              + (now == 0
                  ? "set 'source.max_shrink: 1' to let it be empty at any time."
                  : "raise 'source.max_shrink'."));
    }
  }

  /** A small source may well halve, so only a share that the user stated holds at any size. */
  public boolean judgesByShare(long before) {
    return pipeline.source().statesMaxShrink() || before > LEAST_JUDGED_BY_SHARE;
  }
}
