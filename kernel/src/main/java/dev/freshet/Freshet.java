package dev.freshet;

import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Settings;
import dev.freshet.internal.run.Engine;
import dev.freshet.internal.run.Plugins;
import dev.freshet.internal.storage.LocalStorage;
import dev.freshet.internal.storage.Locations;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Strategy;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs pipelines. Thread-safe and meant to be long-lived: it keeps snapshots and indexes warm
 * between runs. Every failure is a {@link FreshetException}.
 */
public final class Freshet implements AutoCloseable {
  private final Engine engine;

  private Freshet(Engine engine) {
    this.engine = engine;
  }

  /** Opens an instance with the default settings. */
  public static Freshet open() {
    return builder().open();
  }

  /** Starts an instance with other settings. */
  public static Builder builder() {
    return new Builder();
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

  /** Collects settings. Not thread-safe. */
  public static final class Builder {
    private static final Pattern SIZE =
        Pattern.compile("([0-9]{1,9}(?:\\.[0-9]+)?) ?([MGT])(I?)B?");
    private static final long LEAST_MEMORY = 128_000_000;

    private final List<RunListener> listeners = new ArrayList<>();
    private final List<Strategy> strategies = new ArrayList<>();
    private long memory = 2_000_000_000L;
    private int threads = Runtime.getRuntime().availableProcessors();
    private String tempFolder = Locations.normalize(System.getProperty("java.io.tmpdir"));
    private Clock clock = Clock.systemUTC();
    private @Nullable ClassLoader plugins;

    private Builder() {}

    /** Limits DuckDB's memory, as in {@code 2GB}, the default. Larger work spills to disk. */
    public Builder memory(String size) {
      Matcher parts = SIZE.matcher(size.strip().toUpperCase(Locale.ROOT));
      double bytes = 0;
      if (parts.matches()) {
        int power = 2 + "MGT".indexOf(parts.group(2));
        int base = parts.group(3).isEmpty() ? 1000 : 1024;
        bytes = Double.parseDouble(parts.group(1)) * Math.pow(base, power);
      }
      if (bytes < LEAST_MEMORY) {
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

    /** Where to find strategies and JDBC drivers. The default is the thread's context loader. */
    public Builder plugins(ClassLoader loader) {
      this.plugins = loader;
      return this;
    }

    /** Adds a strategy that is not registered as a service. */
    public Builder strategy(Strategy strategy) {
      strategies.add(strategy);
      return this;
    }

    /** Opens the instance. */
    public Freshet open() {
      Plugins found = Plugins.load(plugins, strategies);
      Database database = new Database(new Settings(memory, threads, tempFolder));
      return new Freshet(
          new Engine(database, new LocalStorage(), found, clock, List.copyOf(listeners)));
    }
  }
}
