package dev.freshet.bench.compare;

import dev.freshet.bench.workload.Change;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import dev.freshet.bench.workload.Workload;
import dev.freshet.fixtures.TestSql;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Takes one contender through a series of changes. */
final class Trial {
  private static final String CHECKSUM =
      """
      select count(*), sum(hash(unique_key, block_month, block_time, block_number, tx_hash, evt_index,
        sender, receiver, token, amount_raw, amount, amount_usd))
      from %s where block_time >= '%s'""";

  private final Workload workload;
  private final Contender contender;
  private final List<Sample> samples = new ArrayList<>();
  private final List<String> checksums = new ArrayList<>();

  Trial(Workload workload, Contender contender) {
    this.workload = workload;
    this.contender = contender;
  }

  /**
   * Commits changes one after another. The last ones each get a run of their own, first to warm up
   * and then timed; the first run also covers all the changes before it.
   */
  Trial follow(Layout layout, Change change, int changes, int warmUps, int timed) {
    try (Lake lake = workload.loaded(layout, change, changes, 0)) {
      follow(lake, changes, warmUps, timed);
    }
    return this;
  }

  Trial follow(Lake lake, int changes, int warmUps, int timed) {
    contender.open(lake);
    long applied = lake.version();
    for (int left = changes - 1; left >= 0; left--) {
      lake.advance();
      if (left < warmUps + timed) {
        apply(lake, applied, left < timed);
        applied = lake.version();
      }
    }
    return timed == 0 ? this : checkTarget(lake);
  }

  /** Commits some changes, and applies them in one run. */
  void step(Lake lake, int changes, boolean timed) {
    long after = lake.version();
    for (int change = 0; change < changes; change++) {
      lake.advance();
    }
    contender.getReady(lake);
    apply(lake, after, timed);
  }

  private void apply(Lake lake, long after, boolean timed) {
    if (timed) {
      time(lake.target(), () -> contender.catchUp(lake, after));
    } else {
      contender.catchUp(lake, after);
    }
    Meter.awaitQuiet(contender.process());
  }

  /** Times one change in each round, each on a fresh copy of the tables. */
  Trial restart(Layout layout, Change change, int rounds) {
    for (int round = 1; round <= rounds; round++) {
      try (Lake lake = workload.loaded(layout, change, 1, round)) {
        follow(lake, 1, 0, 1);
      }
    }
    return this;
  }

  Trial time(Path table, Runnable work) {
    Sample sample = Meter.measure(contender.process(), table, work);
    samples.add(sample);
    if (samples.size() <= 3 || samples.size() % 100 == 0) {
      System.err.printf(
          Locale.ROOT,
          "  %s, run %d: %.0f ms%n",
          contender.name(),
          samples.size(),
          sample.wallMillis());
    }
    return this;
  }

  /** Notes the checksum of the four newest months, as read by code that is not Freshet's. */
  Trial check(String relation) {
    checksums.addAll(TestSql.rows(CHECKSUM.formatted(relation, workload.recentHistory())));
    return this;
  }

  Trial checkTarget(Lake lake) {
    return check(contender.rows(lake));
  }

  Series series() {
    return new Series(contender.name(), List.copyOf(samples), List.copyOf(checksums));
  }
}
