package dev.freshet.internal.progress;

import dev.freshet.internal.intervals.Ledger;
import java.io.Serializable;
import java.time.Instant;

/**
 * How far a pipeline has come in its source.
 *
 * @param loadId of the newest load, or zero
 * @param time of the newest load
 * @param rows in the source at that load, for the brake
 */
public record Position(Pin source, long loadId, Instant time, long rows, Ledger ledger)
    implements Serializable {
  public static final Position START = new Position(Pin.NONE, 0, Instant.EPOCH, 0, Ledger.EMPTY);

  public Position with(Ledger other) {
    return new Position(source, loadId, time, rows, other);
  }
}
