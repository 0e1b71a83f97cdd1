package dev.freshet.internal.target.write;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.freshet.internal.storage.LocalStorage;
import dev.freshet.internal.storage.Pending;
import dev.freshet.internal.table.Problems;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;

/**
 * Sends files to the disk while they grow, so that the flush that publishes them has little to do.
 */
final class FlushAhead {
  private static final long PAUSE_MILLIS = 100;

  /** A smaller file gains nothing, and there may be thousands. */
  private static final long LEAST_BYTES = 1 << 20;

  private FlushAhead() {}

  static <T> T during(Staging staging, Supplier<T> writing) {
    CountDownLatch over = new CountDownLatch(1);
    Pending<?> flushing =
        Pending.start(
            () -> {
              while (!over.await(PAUSE_MILLIS, MILLISECONDS)) {
                for (Path file : staging.files()) {
                  flush(file);
                }
              }
              return true;
            });
    T result;
    try {
      result = writing.get();
    } finally {
      over.countDown();
    }
    try {
      // The system reports a failed write only once, so a later flush would seem to succeed.
      flushing.get();
    } catch (IOException e) {
      throw Problems.storage(staging.folder(), e);
    }
    return result;
  }

  private static void flush(Path file) throws IOException {
    try {
      if (Files.size(file) >= LEAST_BYTES) {
        LocalStorage.flush(file);
      }
    } catch (NoSuchFileException e) {
      // DuckDB has renamed it, or removed it after a failure.
    }
  }
}
