package dev.freshet.bench.compare;

import static dev.freshet.bench.workload.Change.BULK;
import static dev.freshet.bench.workload.Change.SCATTERED;
import static dev.freshet.bench.workload.Change.TAIL;
import static dev.freshet.bench.workload.Layout.PLAIN;

import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.S3Proxy;
import dev.freshet.bench.peers.SlowRelay;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import dev.freshet.bench.workload.Workload;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What each case runs. Every case fails unless all its engines leave the same rows. */
final class Cases {
  static final String CHANGE_FEED = "Freshet, change feed on";
  static final String COLD_SUFFIX = ", cold";
  static final String COLD_CACHES = "Freshet, cold caches";
  static final String PLAIN_COPY = "DuckDB COPY";
  static final String FLAT_COPY = "DuckDB COPY, one file";
  static final String LARGER = "Freshet, larger table";
  static final String EARLY = "Freshet, early runs";
  static final String LATE = "Freshet, last runs";
  static final String SCAN_SOAKED = "scan after the soak";
  static final String SCAN_FRESH = "scan of a fresh build";

  private static final int TAILS = 120;
  private static final int TIMED_TAILS = 20;
  private static final int SCATTERS = 8;
  private static final int SCANS = 7;
  private static final int COLD_TAILS = 6;
  private static final int S3_TAILS = 30;
  private static final Duration S3_DELAY = Duration.ofMillis(25);

  private final Workload workload;
  private final Optional<Path> python;
  private final int slowRuns;
  private final int soakRuns;

  /** Runs that take many seconds each are repeated only {@code slowRuns} times. */
  Cases(Workload workload, Optional<Path> python, int slowRuns, int soakRuns) {
    this.workload = workload;
    this.python = python;
    this.slowRuns = slowRuns;
    this.soakRuns = soakRuns;
  }

  List<Series> run(Case chosen) {
    List<Series> all =
        switch (chosen) {
          case TAIL -> tail();
          case SCATTERED -> scattered();
          case BULK -> bulk();
          case FIRST_LOAD -> firstLoads();
          case LOOKBACK -> List.of(tails(), lookback());
          case HISTORY -> besidePlainTails(workload.withTenTimesTheHistory(), PLAIN);
          case SMALL_FILES -> besidePlainTails(workload, Layout.SMALL_FILES);
          case SOAK -> soak();
          case COLD ->
              Stream.concat(coldTails(Store.LOCAL).stream(), Stream.of(coldSpark())).toList();
          case S3 -> onSlowS3();
          case CLUSTER -> new OnCluster(workload, Math.max(1, slowRuns - 1)).run();
        };
    // Those cases have several kinds of work, and check each.
    return chosen == Case.CLUSTER || chosen == Case.S3 ? all : Series.agreeing(all);
  }

  /** Makes the tables of a case, so that a later run only has to link them. */
  void prepare(Case chosen) {
    Stream<Lake> lakes =
        switch (chosen) {
          case TAIL ->
              Stream.of(PLAIN, Layout.CHANGE_FEED, Layout.NO_VECTORS)
                  .map(layout -> workload.loaded(layout, TAIL, TAILS, 0));
          case SCATTERED -> Stream.of(workload.loaded(PLAIN, SCATTERED, scatters(), 0));
          case CLUSTER ->
              Stream.of(
                  workload.scaledBy(0.1).loaded(PLAIN, TAIL, 2, 0),
                  workload.loaded(PLAIN, BULK, 1, 1));
          case BULK ->
              Stream.concat(
                  Stream.of(workload.loaded(PLAIN, TAIL, 2, 0)),
                  IntStream.rangeClosed(1, slowRuns)
                      .mapToObj(round -> workload.loaded(PLAIN, BULK, 1, round)));
          case FIRST_LOAD -> Stream.of(workload.unloaded());
          case LOOKBACK -> Stream.of(workload.loaded(PLAIN, TAIL, TAILS, 0));
          case HISTORY ->
              Stream.of(workload.withTenTimesTheHistory().loaded(PLAIN, TAIL, TAILS, 0));
          case SMALL_FILES -> Stream.of(workload.loaded(Layout.SMALL_FILES, TAIL, TAILS, 0));
          case SOAK -> Stream.of(workload.loaded(PLAIN, TAIL, soakRuns, 0));
          case COLD -> Stream.of(workload.loaded(PLAIN, TAIL, COLD_TAILS, 0));
          case S3 ->
              Stream.of(COLD_TAILS, S3_TAILS).map(count -> workload.loaded(PLAIN, TAIL, count, 0));
        };
    lakes.forEach(Lake::close);
  }

  private List<Series> tail() {
    List<Series> all = new ArrayList<>();
    try (Turns turns = new Turns(TAILS)) {
      turns
          .add(workload, new WarmFreshet())
          .add(CHANGE_FEED, workload, Layout.CHANGE_FEED, new WarmFreshet())
          .add(workload, new WarmFreshet(Build.released(), Store.LOCAL))
          .add(workload, new Paimon(workload));
      python.ifPresent(found -> turns.addSlow(workload, Layout.NO_VECTORS, new DeltaRs(found)));
      all.addAll(turns.timeLast(TIMED_TAILS));
    }
    all.add(coldCaches());
    all.add(
        trial(
            new SparkMerge(SparkMerge.local()),
            trial -> trial.follow(PLAIN, TAIL, TAILS, 4, slowRuns + 1)));
    return all;
  }

  private List<Series> scattered() {
    List<Series> all = new ArrayList<>();
    all.add(
        trial(
            new WarmFreshet(),
            trial -> trial.follow(PLAIN, SCATTERED, scatters(), 3, scatters() - 3)));
    all.addAll(peers((trial, layout) -> trial.follow(layout, SCATTERED, scatters(), 1, slowRuns)));
    return all;
  }

  private int scatters() {
    return Math.max(SCATTERS, slowRuns + 1);
  }

  private List<Series> bulk() {
    BiFunction<Trial, Layout, Trial> rounds =
        (trial, layout) -> trial.follow(layout, TAIL, 2, 2, 0).restart(layout, BULK, slowRuns);
    List<Series> all = new ArrayList<>();
    all.add(trial(new WarmFreshet(), trial -> rounds.apply(trial, PLAIN)));
    all.addAll(peers(rounds));
    return all;
  }

  private List<Series> peers(BiFunction<Trial, Layout, Trial> schedule) {
    List<Series> all = new ArrayList<>();
    all.add(trial(new SparkMerge(SparkMerge.local()), trial -> schedule.apply(trial, PLAIN)));
    python.ifPresent(
        found ->
            all.add(trial(new DeltaRs(found), trial -> schedule.apply(trial, Layout.NO_VECTORS))));
    return all;
  }

  private Series tails() {
    return trial(
        new WarmFreshet(),
        trial -> trial.follow(PLAIN, TAIL, TAILS, TAILS - TIMED_TAILS, TIMED_TAILS));
  }

  /** Both tables are served by one process. */
  private List<Series> besidePlainTails(Workload larger, Layout layout) {
    try (Turns turns = new Turns(TAILS)) {
      Contender freshet = new WarmFreshet();
      return turns
          .add(workload, freshet)
          .add(LARGER, larger, layout, freshet)
          .timeLast(TIMED_TAILS);
    }
  }

  private List<Series> coldTails(Store store) {
    try (Turns turns = new Turns(COLD_TAILS)) {
      return turns
          .add(workload, new ColdFreshet(Build.current(), store))
          .add(workload, new ColdFreshet(Build.released(), store))
          .timeLast(COLD_TAILS - 1);
    }
  }

  private List<Series> onSlowS3() {
    List<Series> all = new ArrayList<>();
    try (S3Proxy server = S3Proxy.over(workload.lakes());
        SlowRelay relay = SlowRelay.to(server.port(), S3_DELAY)) {
      Store store = new Store(S3Proxy.settings(relay.port()));
      try (Turns turns = new Turns(S3_TAILS)) {
        turns
            .add(workload, new WarmFreshet(Build.current(), store))
            .add(workload, new WarmFreshet(Build.released(), store));
        all.addAll(Series.agreeing(turns.timeLast(S3_TAILS / 2)));
      }
      for (Series cold : Series.agreeing(coldTails(store))) {
        all.add(cold.named(cold.name() + COLD_SUFFIX));
      }
    }
    return all;
  }

  /** A warm JVM, but a new Freshet instance for each timed run. */
  private Series coldCaches() {
    int timed = 5;
    try (WarmFreshet freshet = new WarmFreshet();
        Lake lake = workload.loaded(PLAIN, TAIL, TAILS, 0)) {
      Trial trial = new Trial(workload, freshet).follow(lake, TAILS - timed, TAILS, 0);
      for (int run = 0; run < timed; run++) {
        lake.advance();
        freshet.ask("reopen", lake);
        trial.time(lake.target(), () -> freshet.ask("run", lake));
      }
      return trial.checkTarget(lake).series().named(COLD_CACHES);
    }
  }

  private Series lookback() {
    return trial(
        new SparkMerge(SparkMerge.local(), workload.lookbackStart()),
        trial -> trial.follow(PLAIN, TAIL, TAILS, 1, slowRuns));
  }

  /** The three take turns, each in its own process. The first turn warms up, and is checked. */
  private List<Series> firstLoads() {
    try (WarmFreshet freshet = new WarmFreshet();
        WarmFreshet partitioned = new WarmFreshet();
        WarmFreshet flat = new WarmFreshet()) {
      Trial loads = new Trial(workload, freshet);
      Trial copies = new Trial(workload, partitioned);
      Trial flatCopies = new Trial(workload, flat);
      for (int turn = 0; turn <= slowRuns + 1; turn++) {
        firstLoad(loads, freshet, "run", turn > 0);
        firstLoad(flatCopies, flat, "copy-flat", turn > 0);
        firstLoad(copies, partitioned, "copy", turn > 0);
      }
      return List.of(
          loads.series(), copies.series().named(PLAIN_COPY), flatCopies.series().named(FLAT_COPY));
    }
  }

  private void firstLoad(Trial trial, WarmFreshet worker, String command, boolean timed) {
    try (Lake lake = workload.unloaded()) {
      if (timed) {
        trial.time(lake.target(), () -> worker.ask(command, lake));
      } else {
        worker.ask(command, lake);
        trial.check(
            command.equals("run")
                ? TestTable.at(lake.target()).relation()
                : "read_parquet(" + Sql.text(lake.target() + "/**/*.parquet") + ")");
      }
    }
  }

  private List<Series> soak() {
    try (WarmFreshet freshet = new WarmFreshet();
        Lake lake = workload.loaded(PLAIN, TAIL, soakRuns, 0);
        Lake rebuilt = workload.loaded(PLAIN, TAIL, soakRuns, 0)) {
      Series runs = new Trial(workload, freshet).follow(lake, soakRuns, 0, soakRuns).series();
      while (rebuilt.version() < lake.version()) {
        rebuilt.advance();
      }
      Trees.delete(rebuilt.target());
      freshet.ask("run", rebuilt);
      freshet.ask("scan", lake);
      freshet.ask("scan", rebuilt);
      Trial soaked = new Trial(workload, freshet);
      Trial fresh = new Trial(workload, freshet);
      for (int run = 0; run < SCANS; run++) {
        soaked.time(lake.target(), () -> freshet.ask("scan", lake));
        fresh.time(rebuilt.target(), () -> freshet.ask("scan", rebuilt));
      }
      int window = Math.max(1, soakRuns / 20);
      return List.of(
          runs.slice(EARLY, window, 2 * window),
          runs.slice(LATE, soakRuns - window, soakRuns),
          soaked.checkTarget(lake).series().named(SCAN_SOAKED),
          fresh.checkTarget(rebuilt).series().named(SCAN_FRESH));
    }
  }

  /** From the start of Spark's JVM until its MERGE returns. Its shutdown is not counted. */
  private Series coldSpark() {
    try (WarmFreshet freshet = new WarmFreshet();
        Lake lake = workload.loaded(PLAIN, TAIL, COLD_TAILS, 0)) {
      int timed = Math.min(slowRuns, COLD_TAILS - 1);
      Trial checks = new Trial(workload, freshet).follow(lake, COLD_TAILS - timed, COLD_TAILS, 0);
      List<Sample> samples = new ArrayList<>();
      for (int run = 0; run < timed; run++) {
        lake.advance();
        try (Contender spark = new SparkMerge(SparkMerge.local())) {
          samples.add(
              Meter.measure(
                  spark.process(), lake.target(), () -> spark.catchUp(lake, lake.version() - 1)));
        }
      }
      checks.checkTarget(lake);
      return new Series(SparkMerge.NAME, samples, checks.series().checksums());
    }
  }

  private Series trial(Contender contender, UnaryOperator<Trial> schedule) {
    try (contender) {
      return schedule.apply(new Trial(workload, contender)).series();
    }
  }
}
