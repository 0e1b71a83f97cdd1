package dev.freshet;

import dev.freshet.internal.backfill.Backfills;
import dev.freshet.internal.backfill.ChunkVerifier;
import dev.freshet.internal.backfill.Timelines;
import dev.freshet.internal.chain.Erasures;
import dev.freshet.internal.chain.Failed;
import dev.freshet.internal.chain.Loop;
import dev.freshet.internal.chain.Rounds;
import dev.freshet.internal.cluster.Cluster;
import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Settings;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.engine.Faults;
import dev.freshet.internal.engine.Plugins;
import dev.freshet.internal.inspect.Statuses;
import dev.freshet.internal.inspect.TableReader;
import dev.freshet.internal.run.Report;
import dev.freshet.internal.run.Runs;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import dev.freshet.internal.table.index.IndexLimits;
import dev.freshet.internal.target.Records;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Strategy;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs pipelines. Thread-safe and meant to be long-lived: it keeps snapshots and indexes warm
 * between runs. Every failure is a {@link FreshetException}.
 */
public final class Freshet implements AutoCloseable {
  private final Engine engine;
  private final Runs runs;
  private final Backfills backfills;

  private final Failed failures;
  private final int jobs;

  private Freshet(Engine engine, Optional<Cluster> cluster, Failed failures, int jobs) {
    this.jobs = jobs;
    this.failures = failures;
    this.engine = engine;
    this.runs = new Runs(engine, cluster);
    this.backfills = new Backfills(engine, runs);
  }

  /** For tests. */
  Database database() {
    return engine.database();
  }

  /** Opens an instance with the default settings. */
  public static Freshet open() {
    return builder().open();
  }

  /** Starts an instance with other settings. */
  public static Builder builder() {
    return new Builder();
  }

  /** Brings the pipeline's target up to date, in one commit. */
  public RunReport run(Pipeline pipeline) {
    return run(pipeline, RunOptions.defaults());
  }

  /**
   * Brings the pipeline's target up to date, in one commit. With intervals it loads the forward
   * edge, in one commit for each chunk.
   */
  public RunReport run(Pipeline pipeline, RunOptions options) {
    return runs.published(
        pipeline,
        () -> options.rebuildsChanged() ? runOrRebuild(pipeline, options) : ran(pipeline, options));
  }

  /** Runs each pipeline of a chain, as {@link #runEach} does. */
  public List<RunReport> run(Chain chain) {
    return runEach(chain, this::run);
  }

  /**
   * Does work, such as {@code freshet::rebuild}, on each pipeline in order. A failure is reported,
   * not thrown, and what depends on it is skipped with {@code UPSTREAM_FAILED}.
   */
  public List<RunReport> runEach(Chain chain, Function<Pipeline, RunReport> work) {
    return new Rounds(engine, failures, chain, work, jobs).once();
  }

  /**
   * Starts to run a chain once in each period. Listeners get the reports. A failing pipeline waits
   * twice as long each time, up to five minutes. Close the follower before this instance.
   */
  public Follower follow(Chain chain, Duration period) {
    return Loop.start(new Rounds(engine, failures, chain, this::run, jobs), period);
  }

  /**
   * Works out what {@link #run} would read and write, and writes nothing. An extract is fetched.
   */
  public Preview plan(Pipeline pipeline) {
    return plan(pipeline, RunOptions.defaults());
  }

  /**
   * Works out what {@link #run} would read and write, and writes nothing. An extract is fetched.
   */
  public Preview plan(Pipeline pipeline, RunOptions options) {
    if (pipeline.intervals().isPresent()) {
      return backfills.plan(pipeline, options);
    }
    return runs.dry().run(pipeline, options).orThrow();
  }

  /** Recomputes all that the pipeline owns, in place. Only differences are written. */
  public RunReport rebuild(Pipeline pipeline) {
    return rebuild(pipeline, RunOptions.defaults());
  }

  /** Recomputes all that the pipeline owns, in place. Only differences are written. */
  public RunReport rebuild(Pipeline pipeline, RunOptions options) {
    return runs.published(pipeline, () -> rebuilt(pipeline, options));
  }

  /**
   * Recomputes a part of the target, at the versions that it reflects.
   *
   * @param where a SQL condition over the output's columns
   */
  public RunReport rebuild(Pipeline pipeline, String where) {
    if (pipeline.intervals().isPresent()) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          pipeline + " has intervals, so a condition cannot select its part.",
          "Select it with --from, --until and --scope.");
    }
    return runs.published(pipeline, () -> runs.rebuild(pipeline, where));
  }

  /** Reloads some intervals, in one commit for each chunk. Only differences are written. */
  public RunReport rebuild(Pipeline pipeline, IntervalSelection part, RunOptions options) {
    return runs.published(pipeline, () -> backfills.rebuild(pipeline, part, options));
  }

  /** As {@link #backfill(Pipeline, BackfillOptions)}, until nothing is missing. */
  public RunReport backfill(Pipeline pipeline) {
    return backfill(pipeline, BackfillOptions.defaults());
  }

  /**
   * Loads missing intervals, newest first, in one commit for each chunk. A chunk that fails is
   * retried, and then stays missing while the others go on. Listeners hear of each chunk.
   *
   * @throws FreshetException at the end, if a chunk failed; the others are committed
   */
  public RunReport backfill(Pipeline pipeline, BackfillOptions options) {
    return runs.published(pipeline, () -> backfills.backfill(pipeline, options));
  }

  /** Marks intervals finished without reading them, to take over a table that has their rows. */
  public RunReport assumeLoaded(Pipeline pipeline, IntervalSelection part) {
    return runs.published(pipeline, () -> backfills.assumeLoaded(pipeline, part));
  }

  /** The loaded, empty and missing intervals. It counts the target's rows, and reads no source. */
  public Timeline timeline(Pipeline pipeline) {
    return new Timelines(engine).of(pipeline);
  }

  /** Recomputes in full at the recorded versions, and compares the target with the result. */
  public Verification verify(Pipeline pipeline) {
    return pipeline.intervals().isPresent()
        ? new ChunkVerifier(engine, runs.verifier()).verify(pipeline)
        : runs.verifier().verify(pipeline);
  }

  /**
   * Tidies the whole of a pipeline's target: removes the files that are past the table's retention,
   * joins small files, drops masked rows and writes a checkpoint. It changes no rows, and is safe
   * beside running writers.
   */
  public MaintenanceReport maintain(Pipeline pipeline) {
    try {
      return engine.upkeep().maintain(pipeline);
    } catch (RuntimeException e) {
      throw Faults.coded(pipeline, e);
    }
  }

  /** Says what {@link #maintain} would do. Writes and removes nothing. */
  public MaintenanceReport planMaintenance(Pipeline pipeline) {
    try {
      return engine.upkeep().plan(pipeline);
    } catch (RuntimeException e) {
      throw Faults.coded(pipeline, e);
    }
  }

  /** As {@link #erase(Chain, String)}, for one pipeline. */
  public ErasureReport erase(Pipeline pipeline, String where) {
    return erase(Chain.of(pipeline), where).get(0);
  }

  /**
   * Removes rows from targets, their history and their state, by writing files anew. The old files
   * go with the first {@link #maintain} after {@link ErasureReport#tracesExpire()}.
   *
   * @param where a SQL condition, put to each target that has its columns
   */
  public List<ErasureReport> erase(Chain chain, String where) {
    return new Erasures(engine, runs, where, true).from(chain);
  }

  /** Says what {@link #erase(Chain, String)} would remove from the targets as they are. */
  public List<ErasureReport> planErasure(Chain chain, String where) {
    return new Erasures(engine, runs, where, false).from(chain);
  }

  /** Hands the progress that its target has under an earlier name to the pipeline. */
  public void rename(Pipeline pipeline, String earlierName) {
    withRecords(
        pipeline,
        records -> {
          records.rename(earlierName, pipeline.name());
          return true;
        });
  }

  /**
   * Removes the pipeline's progress from its target, so that others can own its rows.
   *
   * @param name the pipeline's, or that of another with the same target
   * @param deletesRows whether its rows go too, in the same commit
   * @return how many rows it owned; empty if it only added, or had intervals
   */
  public OptionalLong retire(Pipeline pipeline, String name, boolean deletesRows) {
    return withRecords(pipeline, records -> records.retire(name, deletesRows));
  }

  private <T> T withRecords(Pipeline pipeline, Function<Records, T> work) {
    try (Session session = engine.database().open()) {
      return work.apply(
          new Records(engine.tables().at(pipeline.target().location()), engine.scans(session)));
    } catch (RuntimeException e) {
      throw Faults.coded(pipeline, e);
    }
  }

  /** Tells how far the pipeline has come, and how far it lags. */
  public Status status(Pipeline pipeline) {
    return Statuses.of(engine, pipeline, pipeline.intervals().map(intervals -> timeline(pipeline)));
  }

  /** One SELECT over the latest version of a Delta table, which it sees as {@code t}. */
  public Rows query(String table, String sql) {
    return new TableReader(engine).query(Map.of("t", table), sql, OptionalLong.empty());
  }

  /** One SELECT over a version of a Delta table, which it sees as {@code t}. */
  public Rows query(String table, String sql, long version) {
    return new TableReader(engine).query(Map.of("t", table), sql, OptionalLong.of(version));
  }

  /** One SELECT over the latest versions of Delta tables, each given by the name that it sees. */
  public Rows query(Map<String, String> tables, String sql) {
    return new TableReader(engine).query(tables, sql, OptionalLong.empty());
  }

  /**
   * The rows that wait in a pipeline's quarantine: the columns of its SQL, and in {@code
   * _failed_checks} the names of the checks that each fails.
   */
  public Rows quarantined(Pipeline pipeline) {
    return quarantined(pipeline, "select * from t");
  }

  /** One SELECT over the rows that wait in a pipeline's quarantine, which it sees as {@code t}. */
  public Rows quarantined(Pipeline pipeline, String sql) {
    return new TableReader(engine).quarantined(pipeline, sql, OptionalLong.empty());
  }

  /** As {@link #quarantined(Pipeline, String)}, at a version of the target. */
  public Rows quarantined(Pipeline pipeline, String sql, long version) {
    return new TableReader(engine).quarantined(pipeline, sql, OptionalLong.of(version));
  }

  /** As {@link #changes(String, long, long)}, up to the latest commit. */
  public Rows changes(String table, long from) {
    return new TableReader(engine).changes(table, from, OptionalLong.empty());
  }

  /**
   * The row changes of a Delta table's commits, both ends included, with {@code _change_type},
   * {@code _commit_version} and {@code _commit_timestamp}. Its change feed need not be on.
   */
  public Rows changes(String table, long from, long to) {
    return new TableReader(engine).changes(table, from, OptionalLong.of(to));
  }

  /** The strategies that pipelines can name, sorted by name. */
  public List<Strategy> strategies() {
    return engine.plugins().strategies();
  }

  /** Frees all memory, threads and temporary files. No call may be under way. */
  @Override
  public void close() {
    engine.close();
  }

  private Report ran(Pipeline pipeline, RunOptions options) {
    return pipeline.intervals().isPresent()
        ? backfills.run(pipeline, options)
        : runs.run(pipeline, options);
  }

  private Report rebuilt(Pipeline pipeline, RunOptions options) {
    return pipeline.intervals().isPresent()
        ? backfills.rebuild(pipeline, options)
        : runs.rebuild(pipeline, options);
  }

  /** An edit mostly shows in the record alone, which spares fetching an extract twice. */
  private Report runOrRebuild(Pipeline pipeline, RunOptions options) {
    if (Statuses.pipelineChange(engine, pipeline).isPresent()) {
      return rebuilt(pipeline, options);
    }
    Report report = ran(pipeline, options);
    boolean needsRebuild =
        report
            .error()
            .map(FreshetException::code)
            .filter(
                code ->
                    code.equals(ErrorCode.PIPELINE_CHANGED)
                        || code.equals(ErrorCode.SCHEMA_CHANGED))
            .isPresent();
    return needsRebuild ? rebuilt(pipeline, options) : report;
  }

  /** Collects settings. Not thread-safe. */
  public static final class Builder {
    private static final Pattern SIZE =
        Pattern.compile("([0-9]{1,9}(?:\\.[0-9]+)?) ?([MGT])(I?)B?");

    private final List<RunListener> listeners = new ArrayList<>();
    private final List<Strategy> strategies = new ArrayList<>();
    private final Map<String, String> storageSettings = new TreeMap<>();
    private UnaryOperator<Storage> storageWrapper = UnaryOperator.identity();
    private UnaryOperator<IndexLimits> indexLimits = UnaryOperator.identity();
    private @Nullable Long memory;
    private int threads = Runtime.getRuntime().availableProcessors();
    private int jobs = 1;
    private String tempFolder = Locations.normalize(System.getProperty("java.io.tmpdir"));
    private Clock clock = Clock.systemUTC();
    private @Nullable ClassLoader plugins;
    private Cluster.@Nullable Provider backend;

    private Builder() {}

    /**
     * Limits DuckDB's memory, as in {@code 2GB}. Larger work spills to disk. The default is 2GB, or
     * two fifths of the container's or machine's memory if that is less.
     */
    public Builder memory(String size) {
      Matcher parts = SIZE.matcher(size.strip().toUpperCase(Locale.ROOT));
      double bytes = 0;
      if (parts.matches()) {
        int power = 2 + "MGT".indexOf(parts.group(2));
        int base = parts.group(3).isEmpty() ? 1000 : 1024;
        bytes = Double.parseDouble(parts.group(1)) * Math.pow(base, power);
      }
      if (bytes < Settings.LEAST_MEMORY) {
        throw new FreshetException(
            ErrorCode.INVALID_ARGUMENT,
            "the memory limit is '" + size + "'.",
            "Give a size of at least 128MB, such as 512MB or 2GB.");
      }
      this.memory = (long) bytes;
      return this;
    }

    /** Sets the number of worker threads. The default is one for each processor. */
    public Builder threads(int threads) {
      if (threads < 1 || threads > 4096) {
        throw new FreshetException(
            ErrorCode.INVALID_ARGUMENT,
            "the number of threads is " + threads + ".",
            "Give a number from 1 to 4096.");
      }
      this.threads = threads;
      return this;
    }

    /**
     * Lets so many pipelines of a chain run at once, on threads of their own, within the one limit
     * on memory and worker threads. Listeners and the work given to {@link Freshet#runEach} must
     * then be thread-safe. The default is 1.
     */
    public Builder jobs(int jobs) {
      if (jobs < 1 || jobs > 256) {
        throw new FreshetException(
            ErrorCode.INVALID_ARGUMENT,
            "the number of jobs is " + jobs + ".",
            "Give a number from 1 to 256.");
      }
      this.jobs = jobs;
      return this;
    }

    /** Sets the local folder for spill and working files. The default is the JVM's. */
    public Builder tempDir(Path folder) {
      this.tempFolder = Locations.of(folder);
      return this;
    }

    /** Sets the clock that gives extracts, intervals and commits their time. */
    public Builder clock(Clock clock) {
      this.clock = clock;
      return this;
    }

    /** Adds a listener to all runs. */
    public Builder listener(RunListener listener) {
      listeners.add(listener);
      return this;
    }

    /**
     * Where to find strategies, JDBC drivers and Hadoop connectors. The default is the thread's
     * context loader.
     */
    public Builder plugins(ClassLoader loader) {
      this.plugins = loader;
      return this;
    }

    /** Adds a strategy that is not registered as a service. */
    public Builder strategy(Strategy strategy) {
      strategies.add(strategy);
      return this;
    }

    /** Sets one of the storage settings in the operations guide, such as {@code s3.endpoint}. */
    public Builder storage(String name, String value) {
      storageSettings.put(name, value);
      return this;
    }

    /** Has the rows processed elsewhere. For Spark, {@code FreshetSpark.builder} calls this. */
    public Builder backend(Backend backend) {
      if (!(backend instanceof Cluster.Provider provider)) {
        throw new FreshetException(
            ErrorCode.INVALID_ARGUMENT,
            "the backend " + backend.getClass().getName() + " is not one of Freshet's.",
            "For Spark, start from FreshetSpark.builder.");
      }
      this.backend = provider;
      return this;
    }

    /** Lets tests make storage fail. */
    Builder wrapStorage(UnaryOperator<Storage> wrapper) {
      this.storageWrapper = wrapper;
      return this;
    }

    /** Lets tests on tiny tables use the key index. */
    Builder limitIndex(UnaryOperator<IndexLimits> limits) {
      this.indexLimits = limits;
      return this;
    }

    /** Opens the instance. */
    public Freshet open() {
      Plugins found = Plugins.load(plugins, strategies);
      Storage storage =
          storageWrapper.apply(Storages.open(storageSettings, tempFolder, found.loader()));
      long bytes = memory == null ? Settings.defaultMemory() : memory;
      Database database = new Database(new Settings(bytes, threads, tempFolder));
      Failed failures = new Failed();
      List<RunListener> all = Stream.concat(listeners.stream(), Stream.of(failures)).toList();
      return new Freshet(
          new Engine(
              database,
              storage,
              found,
              clock,
              all,
              indexLimits.apply(IndexLimits.within(Storages.indexBytes(storageSettings)))),
          Optional.ofNullable(backend).map(provider -> provider.open(Map.copyOf(storageSettings))),
          failures,
          jobs);
    }
  }
}
