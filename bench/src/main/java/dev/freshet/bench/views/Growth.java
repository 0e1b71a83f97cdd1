package dev.freshet.bench.views;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.bench.files.Timings;
import dev.freshet.bench.files.Trees;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleBiFunction;

/** The command behind {@code bench/run growth}: jobs of an awkward shape, at two sizes. */
public final class Growth {
  private static final int TURNS = 3;
  private static final int SMALL_RUNS = 41;

  private final Freshet freshet;

  private Growth(Freshet freshet) {
    this.freshet = freshet;
  }

  public static void main(String[] args) {
    try (Freshet freshet = Freshet.builder().memory("256MB").open()) {
      Growth jobs = new Growth(freshet);
      compare("a first load with an ASOF join, rows a side", 64_000, jobs::asofJoin);
      compare("a first load, partitions written", 1000, jobs::partitionsWritten);
      compare("a first load, partitions read", 1000, jobs::partitionsRead);
      compare("events of one key, corrected in one commit", 100_000, jobs::correctedEvents);
      compare("a small run, slices in its target", 10, jobs::slices);
    }
  }

  private static void compare(String what, int size, ToDoubleBiFunction<Path, Integer> job) {
    // The first round warms up.
    timed(job, size);
    List<Double> small = new ArrayList<>();
    List<Double> large = new ArrayList<>();
    for (int turn = 0; turn < TURNS; turn++) {
      small.add(timed(job, size));
      large.add(timed(job, 10 * size));
    }
    double smallMillis = Timings.median(small);
    double largeMillis = Timings.median(large);
    System.out.printf(
        Locale.ROOT,
        "%s: %,d take %,.0f ms, ten times as many %,.0f ms; ratio %.1f%n",
        what,
        size,
        smallMillis,
        largeMillis,
        largeMillis / smallMillis);
  }

  private static double timed(ToDoubleBiFunction<Path, Integer> job, int size) {
    Path folder = Trees.temporary("freshet-growth-");
    try {
      return job.applyAsDouble(folder, size);
    } finally {
      Trees.delete(folder);
    }
  }

  private double asofJoin(Path folder, int rows) {
    TestTable trades =
        table(folder, "id bigint, k int, t bigint", "range, range % 100, 2 * range", rows);
    TestTable prices =
        table(folder.resolve("prices"), "k int, t bigint", "range % 100, 2 * range - 1", rows);
    Pipeline join =
        copy("p", trades, target(folder))
            .lookup("prices", Lookup.delta(prices.location()))
            .sql(
                "select s.*, p.t as quoted from source s asof join prices p on p.k = s.k and s.t >= p.t")
            .build();
    return run(join, rows);
  }

  private double partitionsWritten(Path folder, int partitions) {
    TestTable source = table(folder, "id bigint, k int", "range, range // 10", 10 * partitions);
    return run(copy("p", source, target(folder).partitionBy("k")).build(), 10L * partitions);
  }

  private double partitionsRead(Path folder, int partitions) {
    partitionsWritten(folder, partitions);
    TestTable written = TestTable.at(folder.resolve("target"));
    return run(copy("p", written, target(folder.resolve("next"))).build(), 10L * partitions);
  }

  private double correctedEvents(Path folder, int events) {
    TestTable source =
        table(folder, "id int, seq bigint, v varchar", "1, range, 'a' || range", events);
    Pipeline latest = copy("p", source, target(folder)).option("sequence_by", "seq").build();
    run(latest, 1);
    source.update("v = 'b' || seq", "true");
    return run(latest, 1);
  }

  private double slices(Path folder, int slices) {
    TestTable source = table(folder, "id bigint, k int", "range, range", slices);
    List<Pipeline> owners = new ArrayList<>();
    for (int k = 0; k < slices; k++) {
      Target slice = target(folder).partitionBy("k").owns("k", String.valueOf(k));
      owners.add(
          copy("p" + k, source, slice).sql("from source where k = " + k).key("k", "id").build());
      run(owners.get(k), 1);
    }
    List<Double> times = new ArrayList<>();
    for (int run = 1; run <= SMALL_RUNS; run++) {
      source.append("values (%d, 0)".formatted(-run));
      times.add(run(owners.get(0), 1));
    }
    return Timings.median(times);
  }

  /** Gives the milliseconds that the run took. */
  private double run(Pipeline pipeline, long rows) {
    RunReport report = freshet.run(pipeline);
    if (report.rowsInserted() + report.rowsUpdated() != rows) {
      throw new IllegalStateException("expected " + rows + " rows, but: " + report);
    }
    return report.elapsed().toNanos() / 1e6;
  }

  private static TestTable table(Path folder, String columns, String values, int rows) {
    return TestTable.define(folder.resolve("source"), columns)
        .changeFeed(true)
        .create()
        .append("select %s from range(%d)".formatted(values, rows));
  }

  private static Target target(Path folder) {
    return Target.delta(folder.resolve("target").toString());
  }

  private static Pipeline.Builder copy(String name, TestTable source, Target target) {
    return Pipeline.builder(name).source(Source.delta(source.location())).target(target).key("id");
  }
}
