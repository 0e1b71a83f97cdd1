package dev.freshet.internal.run;

import dev.freshet.Interval;
import dev.freshet.Preview;
import dev.freshet.RunReport;
import dev.freshet.Warning;
import dev.freshet.internal.apply.Outcome;
import dev.freshet.internal.progress.Pin;
import dev.freshet.spi.FreshetException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A run's figures, filled in as it goes. */
public final class Report implements RunReport, Preview {
  private final String pipeline;
  private final long startNanos = System.nanoTime();
  private final Map<String, Duration> stages = new LinkedHashMap<>();
  private final Set<Warning> warnings = new LinkedHashSet<>();
  private final Map<String, Long> lookupVersions = new TreeMap<>();
  private final List<RunReport> chunks = new ArrayList<>();
  private final Map<String, String> lookups = new LinkedHashMap<>();
  private Outcome outcome = Outcome.UP_TO_DATE;
  private @Nullable Mode mode;
  private OptionalLong sourceVersion = OptionalLong.empty();
  private OptionalLong targetVersion = OptionalLong.empty();
  private OptionalLong chunksLeft = OptionalLong.empty();
  private @Nullable FreshetException error;
  private @Nullable Interval interval;
  private Duration elapsed = Duration.ZERO;
  private long rowsRead;
  private long rowsInserted;
  private long rowsUpdated;
  private long rowsDeleted;
  private long filesInTarget;
  private long filesProbed;
  private long filesAdded;
  private long bytesRead;
  private long bytesWritten;

  public Report(String pipeline) {
    this.pipeline = pipeline;
  }

  /** The report of a pipeline that could not start. */
  public static Report failed(String pipeline, FreshetException error) {
    Report report = new Report(pipeline);
    report.fail(error);
    return report;
  }

  /** Adds a chunk's figures to this sum of them. */
  public void addChunk(RunReport chunk) {
    chunks.add(chunk);
    mode = Mode.INTERVAL;
    if (outcome == Outcome.UP_TO_DATE) {
      outcome = chunk.outcome();
    }
    if (error == null) {
      chunk.error().ifPresent(this::fail);
    }
    sourceVersion = chunk.sourceVersion().isPresent() ? chunk.sourceVersion() : sourceVersion;
    targetVersion = chunk.targetVersion().isPresent() ? chunk.targetVersion() : targetVersion;
    lookupVersions.putAll(chunk.lookupVersions());
    warnings.addAll(chunk.warnings());
    chunk.stages().forEach(this::addStage);
    rowsRead += chunk.rowsRead();
    rowsInserted += chunk.rowsInserted();
    rowsUpdated += chunk.rowsUpdated();
    rowsDeleted += chunk.rowsDeleted();
    filesInTarget = chunks.size() == 1 ? chunk.filesInTarget() : filesInTarget;
    filesProbed += chunk.filesProbed();
    filesAdded += chunk.filesAdded();
    addBytes(chunk.bytesRead(), chunk.bytesWritten());
    finish();
  }

  public void warn(Warning warning) {
    warnings.add(warning);
  }

  public void setChunksLeft(long left) {
    mode = Mode.INTERVAL;
    chunksLeft = OptionalLong.of(left);
  }

  public void fail(FreshetException failure) {
    outcome = Outcome.FAILED;
    error = failure;
    if (chunks.isEmpty()) {
      setWritten(0, 0, 0, 0);
      sourceVersion = OptionalLong.empty();
      lookupVersions.clear();
    }
  }

  /** This report, unless the run failed. */
  public Report orThrow() {
    if (error != null) {
      throw error;
    }
    return this;
  }

  public void finish() {
    elapsed = age();
  }

  Duration age() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }

  void describeLookup(String name, String description) {
    lookups.put(name, description);
  }

  @Override
  public RunReport expected() {
    return this;
  }

  @Override
  public Map<String, String> lookups() {
    return Collections.unmodifiableMap(lookups);
  }

  void setOutcome(Outcome value) {
    outcome = value;
  }

  void setMode(Mode value) {
    mode = value;
  }

  public void setInterval(Interval value) {
    interval = value;
  }

  void setTargetVersion(long version) {
    targetVersion = OptionalLong.of(version);
  }

  void setVersions(Pin source, Map<String, Pin> lookups) {
    sourceVersion = source.isTable() ? OptionalLong.of(source.version()) : OptionalLong.empty();
    lookups.forEach(
        (name, pin) -> {
          if (pin.isTable()) {
            lookupVersions.put(name, pin.version());
          }
        });
  }

  void setRowsRead(long rows) {
    rowsRead = rows;
  }

  void setProbed(long inTarget, long probed) {
    filesInTarget = inTarget;
    filesProbed = probed;
  }

  void setWritten(long added, long removed, long updated, long files) {
    rowsInserted = added - updated;
    rowsUpdated = updated;
    rowsDeleted = removed - updated;
    filesAdded = files;
  }

  void addBytes(long read, long written) {
    bytesRead += read;
    bytesWritten += written;
  }

  void addStage(String stage, Duration time) {
    stages.merge(stage, time, Duration::plus);
  }

  @Override
  public String pipeline() {
    return pipeline;
  }

  @Override
  public Outcome outcome() {
    return outcome;
  }

  @Override
  public Optional<Mode> mode() {
    return Optional.ofNullable(mode);
  }

  @Override
  public OptionalLong sourceVersion() {
    return sourceVersion;
  }

  @Override
  public Map<String, Long> lookupVersions() {
    return Collections.unmodifiableMap(lookupVersions);
  }

  @Override
  public OptionalLong targetVersion() {
    return targetVersion;
  }

  @Override
  public long rowsRead() {
    return rowsRead;
  }

  @Override
  public long rowsInserted() {
    return rowsInserted;
  }

  @Override
  public long rowsUpdated() {
    return rowsUpdated;
  }

  @Override
  public long rowsDeleted() {
    return rowsDeleted;
  }

  @Override
  public long filesInTarget() {
    return filesInTarget;
  }

  @Override
  public long filesProbed() {
    return filesProbed;
  }

  @Override
  public long filesAdded() {
    return filesAdded;
  }

  @Override
  public long bytesRead() {
    return bytesRead;
  }

  @Override
  public long bytesWritten() {
    return bytesWritten;
  }

  @Override
  public Duration elapsed() {
    return elapsed;
  }

  @Override
  public Map<String, Duration> stages() {
    return Collections.unmodifiableMap(stages);
  }

  @Override
  public List<Warning> warnings() {
    return List.copyOf(warnings);
  }

  @Override
  public Optional<FreshetException> error() {
    return Optional.ofNullable(error);
  }

  @Override
  public Optional<Interval> interval() {
    return Optional.ofNullable(interval);
  }

  @Override
  public OptionalLong chunksLeft() {
    return chunksLeft;
  }

  @Override
  public List<RunReport> chunks() {
    return List.copyOf(chunks);
  }

  @Override
  public String toString() {
    return "%s: %s, %s read, %s inserted, %s updated, %s deleted"
        .formatted(
            pipeline,
            outcome.name().toLowerCase(Locale.ROOT),
            rowsRead,
            rowsInserted,
            rowsUpdated,
            rowsDeleted);
  }
}
