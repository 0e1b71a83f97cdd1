package dev.freshet.bench.compare;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.bench.files.Proc;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Measures a process and its descendants from outside, through Linux's {@code /proc}. */
final class Meter {
  private static final int MILLIS_PER_TICK = 10;
  private static final int POLL_MILLIS = 100;

  private static final int QUIET_MILLIS = 30;
  private static final int MOST_QUIET_CHECKS = 30;
  private static final Pattern RECORDS = Pattern.compile("\"numRecords\":\\s*(\\d+)");

  private final ProcessHandle root;
  private final AtomicLong peak = new AtomicLong();

  private Meter(ProcessHandle root) {
    this.root = root;
  }

  /** Measures work that the process does, and counts the rows that it writes to a table. */
  static Sample measure(ProcessHandle process, Path table, Runnable work) {
    return new Meter(process).measure(TestTable.at(table), work);
  }

  /**
   * Waits up to a second for what a process does after its reply, such as compiling or compacting.
   * That would else slow whichever run comes next.
   */
  static void awaitQuiet(ProcessHandle process) {
    Meter meter = new Meter(process);
    long before = -1;
    for (int check = 0; check < MOST_QUIET_CHECKS; check++) {
      long ticks = meter.counters().ticks;
      if (ticks == before) {
        return;
      }
      before = ticks;
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(QUIET_MILLIS));
    }
  }

  private Sample measure(TestTable table, Runnable work) {
    long version = table.version();
    Counters before = counters();
    // A child's peak is lost when it exits, so it has to be watched while it runs.
    Thread watcher = new Thread(this::watchPeak);
    watcher.start();
    long start = System.nanoTime();
    long nanos;
    try {
      work.run();
      nanos = System.nanoTime() - start;
    } finally {
      watcher.interrupt();
    }
    Counters after = counters();
    return new Sample(
        nanos / 1e6,
        (double) (after.ticks - before.ticks) * MILLIS_PER_TICK,
        after.read - before.read,
        after.written - before.written,
        rowsWritten(table, version),
        Math.max(peak.get(), peakOfTree()),
        peakOf(root));
  }

  private void watchPeak() {
    try {
      while (true) {
        Thread.sleep(POLL_MILLIS);
        peak.accumulateAndGet(peakOfTree(), Math::max);
      }
    } catch (InterruptedException e) {
      // The work is done.
    }
  }

  /** The rows of the data files that are new since a version. A file that is only masked is not. */
  private static long rowsWritten(TestTable table, long since) {
    long rows = 0;
    for (long version = table.version(); version > since; version--) {
      Set<JsonNode> removed =
          table.actions(version, "remove").stream().map(file -> file.path("path")).collect(toSet());
      for (JsonNode file : table.actions(version, "add")) {
        if (!removed.contains(file.path("path"))) {
          Matcher count = RECORDS.matcher(file.path("stats").asText());
          rows += count.find() ? Long.parseLong(count.group(1)) : 0;
        }
      }
    }
    return rows;
  }

  /** The counters of a process include those of its children that have ended. */
  private Counters counters() {
    long ticks = 0;
    long read = 0;
    long written = 0;
    for (ProcessHandle process : tree()) {
      String stat = Proc.read(process, "stat");
      // After the name come the state, ten other fields, and the four CPU times.
      ticks +=
          Stream.of(stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1))
              .skip(11)
              .limit(4)
              .mapToLong(Long::parseLong)
              .sum();
      read += Proc.number(process, "io", "rchar:");
      written += Proc.number(process, "io", "wchar:");
    }
    return new Counters(ticks, read, written);
  }

  private long peakOfTree() {
    return tree().stream().mapToLong(Meter::peakOf).sum();
  }

  private static long peakOf(ProcessHandle process) {
    return 1024 * Proc.number(process, "status", "VmHWM:");
  }

  private List<ProcessHandle> tree() {
    return Stream.concat(Stream.of(root), root.descendants()).toList();
  }

  private record Counters(long ticks, long read, long written) {}
}
