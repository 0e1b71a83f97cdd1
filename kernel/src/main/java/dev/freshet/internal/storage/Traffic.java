package dev.freshet.internal.storage;

import java.util.concurrent.atomic.LongAdder;

/** What an instance has exchanged with remote stores. Bytes are those of files, without headers. */
public record Traffic(long requests, long bytesRead, long bytesWritten) {
  public static final Traffic NONE = new Traffic(0, 0, 0);

  public Traffic since(Traffic earlier) {
    return new Traffic(
        requests - earlier.requests,
        bytesRead - earlier.bytesRead,
        bytesWritten - earlier.bytesWritten);
  }

  /** The running totals. */
  static final class Meter {
    final LongAdder requests = new LongAdder();
    final LongAdder bytesRead = new LongAdder();
    final LongAdder bytesWritten = new LongAdder();

    Traffic read() {
      return new Traffic(requests.sum(), bytesRead.sum(), bytesWritten.sum());
    }
  }
}
