package dev.freshet;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;

/** Choices for one backfill. Immutable: each setting returns a copy. */
public final class BackfillOptions {
  private static final BackfillOptions DEFAULTS = new BackfillOptions(Long.MAX_VALUE, false);

  private final long maxChunks;
  private final boolean acceptChange;

  private BackfillOptions(long maxChunks, boolean acceptChange) {
    this.maxChunks = maxChunks;
    this.acceptChange = acceptChange;
  }

  /** Loads all that is missing. */
  public static BackfillOptions defaults() {
    return DEFAULTS;
  }

  /** Stops after this many chunks have finished. One that fails does not count. */
  public BackfillOptions maxChunks(long chunks) {
    if (chunks < 1) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          "the most chunks to load is " + chunks + ".",
          "Give 1 or more.");
    }
    return new BackfillOptions(chunks, acceptChange);
  }

  /** The most chunks to finish. */
  public long maxChunks() {
    return maxChunks;
  }

  /** As {@link RunOptions#acceptChange()}, for each chunk. */
  public BackfillOptions acceptChange() {
    return new BackfillOptions(maxChunks, true);
  }

  /** Whether {@link #acceptChange()} was chosen. */
  public boolean acceptsChange() {
    return acceptChange;
  }
}
