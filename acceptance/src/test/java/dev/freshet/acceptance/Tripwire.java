package dev.freshet.acceptance;

import dev.freshet.bench.files.Trees;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A clock that acts once in the middle of a run: when the run asks for the time after it has begun
 * to write files, and so before it commits.
 */
final class Tripwire extends Clock {
  private final TestTable table;
  private final List<Path> filesBefore;
  private final Runnable action;
  private final AtomicBoolean tripped = new AtomicBoolean();

  Tripwire(TestTable table, Runnable action) {
    this.table = table;
    this.filesBefore = files();
    this.action = action;
  }

  @Override
  public Instant instant() {
    if (!tripped.get() && !files().equals(filesBefore) && !tripped.getAndSet(true)) {
      action.run();
    }
    return Instant.now();
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    return this;
  }

  private List<Path> files() {
    return Files.exists(table.path()) ? Trees.files(table.path()) : List.of();
  }
}
