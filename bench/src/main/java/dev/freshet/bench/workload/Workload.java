package dev.freshet.bench.workload;

import static java.util.Objects.requireNonNull;

import dev.freshet.Freshet;
import dev.freshet.RunOptions;
import dev.freshet.Target;
import dev.freshet.bench.files.Trees;
import dev.freshet.fixtures.TestTable;
import io.delta.kernel.Table;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;

/**
 * Hands out fresh copies of the benchmarks' tables. At scale 1 there are 8 million transfers in
 * four monthly partitions. What Freshet itself wrote is cached apart, under {@code targets}.
 */
public final class Workload {
  /** The source's version before any change. */
  public static final long FIRST_VERSION = 1;

  /** Where the tables are cached unless another folder is named. */
  public static final Path DEFAULT_FOLDER = Path.of(System.getProperty("java.io.tmpdir"), "bench");

  private static final int CHECKPOINT_INTERVAL = 100;
  private static final int SMALL_FILE_ROWS = 400;

  private final Cache cache;
  private final Transfers transfers;
  private final int months;

  private Workload(Cache cache, Transfers transfers, int months) {
    this.cache = cache;
    this.transfers = transfers;
    this.months = months;
  }

  /** The workload of a scale and a seed, cached under a folder. */
  public static Workload in(Path folder, double scale, long seed) {
    Cache cache = new Cache(folder.toAbsolutePath().resolve("scale-" + scale + "-seed-" + seed));
    return new Workload(cache, new Transfers(scale, seed), Transfers.MONTHS);
  }

  /** As the system properties {@code bench.dir}, {@code bench.scale} and {@code bench.seed} say. */
  public static Workload fromProperties() {
    return in(
        Path.of(System.getProperty("bench.dir", DEFAULT_FOLDER.toString())),
        Double.parseDouble(System.getProperty("bench.scale", "1")),
        Long.getLong("bench.seed", 1));
  }

  /** The same workload with more or fewer rows. */
  public Workload scaledBy(double factor) {
    return in(
        requireNonNull(cache.folder().getParent()), transfers.scale() * factor, transfers.seed());
  }

  /** The same newest months and the same changes, after 36 older partitions. */
  public Workload withTenTimesTheHistory() {
    return new Workload(cache, transfers, 10 * Transfers.MONTHS);
  }

  /** The customer extracts: 2 million rows at scale 1, times a factor. */
  public Customers customers(int factor) {
    return new Customers(
        cache, Math.round(2_000_000 * transfers.scale()) * factor, transfers.seed());
  }

  /** The rows of the four newest months, before any change. */
  public long rows() {
    return transfers.end();
  }

  /** The rows that one change inserts or updates. */
  public long rowsOf(Change change) {
    return change == Change.TAIL
        ? Change.TAIL_INSERTS + Change.TAIL_UPDATES
        : rows() / change.stride;
  }

  /** The first day of the four newest months. */
  public LocalDate recentHistory() {
    return transfers.monthOf(0);
  }

  /** Where the lookback baseline starts to read: 1.68 million rows before the end, at scale 1. */
  public LocalDateTime lookbackStart() {
    return transfers.timeOf(transfers.end() - transfers.end() * 21 / 100);
  }

  /** A folder that is made once, such as a peer's own form of the target. */
  public Path cached(String name, Consumer<Path> maker) {
    return cache.get(name, maker);
  }

  /** The folder that holds every lake's. */
  public Path lakes() {
    return Trees.make(cache.folder().resolve("work"));
  }

  /** A new empty folder on the cache's file system, so that hard links reach it. */
  public Path scratch() {
    return Trees.make(lakes().resolve(UUID.randomUUID().toString()));
  }

  /** A source and prices, with no target and no changes to come. */
  public Lake unloaded() {
    return new Lake(scratch(), source(), prices());
  }

  /**
   * A source, prices and a loaded target, with changes that are ready to be committed.
   *
   * @param round different rounds get different changes
   */
  public Lake loaded(Layout layout, Change change, int count, int round) {
    Lake lake = new Lake(scratch(), changed(change, count, round), prices());
    Trees.link(target(layout), lake.target());
    return lake;
  }

  private Path source() {
    return cache.get(
        "source-" + months,
        folder -> {
          TableWriter writer =
              new TableWriter(
                  TestTable.define(folder, Transfers.COLUMNS)
                      .partitionBy("block_month")
                      .changeFeed(true)
                      .deletionVectors(true)
                      .create());
          for (long row = firstRow(); row < transfers.end(); row += transfers.rowsPerFile()) {
            writer.add(transfers.monthOf(row), transfers.range(row, transfers.rowsPerFile()));
          }
          writer.commit("WRITE");
        });
  }

  private Path prices() {
    // One month more than the transfers have, for the inserts of a long soak.
    LocalDate first = transfers.monthOf(firstRow());
    return cache.get(
        "prices-" + months,
        folder ->
            TestTable.define(folder, "token varchar, hour timestamptz, price double")
                .changeFeed(true)
                .deletionVectors(true)
                .create(
                    commit ->
                        IntStream.rangeClosed(0, months)
                            .forEach(
                                month ->
                                    commit.append(transfers.prices(first.plusMonths(month))))));
  }

  private Path changed(Change change, int count, int round) {
    return cache.get(
        "source-%s-%s-%s-round-%s"
            .formatted(months, change.name().toLowerCase(Locale.ROOT), count, round),
        folder -> {
          History history =
              new History(transfers, TestTable.at(Trees.link(source(), folder)), round);
          for (int i = 0; i < count; i++) {
            long version = history.commit(change);
            if (version % CHECKPOINT_INTERVAL == 0) {
              checkpoint(folder, version);
            }
          }
        });
  }

  private Path target(Layout layout) {
    return cache.get(
        "targets/transfers-" + months + "-" + layout.name().toLowerCase(Locale.ROOT),
        folder -> {
          Target target =
              Target.delta(folder.toString())
                  .partitionBy("block_month")
                  .changeFeed(layout == Layout.CHANGE_FEED)
                  .deletionVectors(layout != Layout.NO_VECTORS);
          RunOptions options = RunOptions.defaults();
          if (layout == Layout.SMALL_FILES) {
            Trees.link(smallFiles(), folder);
            options = options.assumeVersion(FIRST_VERSION);
          }
          try (Freshet freshet = Freshet.builder().memory(Lake.MEMORY).open()) {
            freshet.run(Lake.enrich(source(), prices(), target), options);
          }
        });
  }

  private Path smallFiles() {
    return cache.get(
        "small-files-" + months,
        folder -> {
          TableWriter writer =
              new TableWriter(
                  TestTable.define(folder, Transfers.COLUMNS + ", amount_usd double")
                      .partitionBy("block_month")
                      .deletionVectors(true)
                      .create());
          for (long row = firstRow(); row < transfers.end(); row += transfers.rowsPerFile()) {
            LocalDate month = transfers.monthOf(row);
            writer.addBuckets(
                month,
                """
                with source as (%s), prices as (%s)
                select *, (row_number() over (order by block_time) - 1) // %s as bucket from (%s)"""
                    .formatted(
                        transfers.range(row, transfers.rowsPerFile()),
                        transfers.prices(month),
                        SMALL_FILE_ROWS,
                        Lake.SQL));
          }
          checkpoint(folder, writer.commit("WRITE"));
        });
  }

  private long firstRow() {
    return transfers.end() - months * transfers.rowsPerMonth();
  }

  private static void checkpoint(Path table, long version) {
    Engine engine = DefaultEngine.create(new Configuration());
    try {
      Table.forPath(engine, table.toString()).checkpoint(engine, version);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
