package dev.freshet.internal.run;

import dev.freshet.Interval;
import dev.freshet.Preview;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.RunReport.Mode;
import dev.freshet.Warning;
import dev.freshet.internal.duck.ReadMeter;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.Pin;
import dev.freshet.internal.input.PinnedTable;
import dev.freshet.internal.run.Stages.Bound;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.target.StagedFiles;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.FreshetException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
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

/** A run's figures, put together from the values that its stages return. No stage reads it. */
public final class Report implements RunReport, Preview {
  private final String pipeline;
  private final long startNanos = System.nanoTime();
  private final Map<String, Duration> stages = new LinkedHashMap<>();
  private final Set<Warning> warnings = new LinkedHashSet<>();
  private final Map<String, Long> lookupVersions = new TreeMap<>();
  private final List<RunReport> chunks = new ArrayList<>();
  private final Map<String, String> lookups = new LinkedHashMap<>();
  private final Map<String, Figures> inputs = new LinkedHashMap<>();
  private final Map<String, String> locations = new HashMap<>();
  private ReadMeter meter = new ReadMeter();
  private List<String> tree = List.of();
  private List<CheckFigures> checks = List.of();
  private @Nullable Refresh refresh;
  private @Nullable String refreshReason;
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

  private record Figures(OptionalLong version, OptionalLong rowsChanged, long bytesRead)
      implements InputFigures {}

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
    chunk.refresh().ifPresent(kind -> refresh = kind);
    chunk.refreshReason().ifPresent(reason -> refreshReason = reason);
    chunk
        .inputs()
        .forEach(
            (name, input) ->
                inputs.merge(
                    name,
                    new Figures(input.version(), input.rowsChanged(), input.bytesRead()),
                    (sum, more) ->
                        new Figures(
                            more.version(),
                            more.rowsChanged(),
                            sum.bytesRead() + more.bytesRead())));
    checks = chunk.checks().isEmpty() ? checks : chunk.checks();
    warnings.addAll(chunk.warnings());
    addStages(chunk.stages());
    rowsRead += chunk.rowsRead();
    rowsInserted += chunk.rowsInserted();
    rowsUpdated += chunk.rowsUpdated();
    rowsDeleted += chunk.rowsDeleted();
    filesInTarget = chunks.size() == 1 ? chunk.filesInTarget() : filesInTarget;
    filesProbed += chunk.filesProbed();
    filesAdded += chunk.filesAdded();
    bytesRead += chunk.bytesRead();
    bytesWritten += chunk.bytesWritten();
    finish();
  }

  public void setChunksLeft(long left) {
    mode = Mode.INTERVAL;
    chunksLeft = OptionalLong.of(left);
  }

  public void fail(FreshetException failure) {
    outcome = Outcome.FAILED;
    error = failure;
    if (chunks.isEmpty()) {
      setWritten(StagedFiles.NOTHING);
      sourceVersion = OptionalLong.empty();
      lookupVersions.clear();
      inputs.clear();
      refresh = null;
      refreshReason = null;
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
    elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
  }

  /** Begins an attempt, and forgets the rows of any earlier one. */
  void opened(TargetState target, Mode expected) {
    mode = expected;
    rowsRead = 0;
    setWritten(StagedFiles.NOTHING);
    targetVersion = target.snapshot().stream().mapToLong(Snapshot::version).findFirst();
    target.progress().ifPresent(this::setVersions);
  }

  /** What only a preview shows. */
  void described(Program program) {
    lookups.putAll(program.describeLookups());
    tree = program.view().tree().describe();
  }

  void planned(Bound bound, Step step, ReadMeter reads) {
    mode = step.mode();
    rowsRead = step.sourceRows();
    refreshReason = step.advance() instanceof Advance.Resync resync ? resync.reason() : null;
    refresh = refreshReason != null ? Refresh.FULL : step.isIdle() ? null : Refresh.INCREMENTAL;
    meter = reads;
    OptionalLong changed = refreshReason == null ? OptionalLong.of(0) : OptionalLong.empty();
    bound
        .inputs()
        .byName()
        .forEach(
            (name, input) -> {
              OptionalLong version = OptionalLong.empty();
              if (input instanceof PinnedTable table) {
                version = OptionalLong.of(table.snapshot().version());
                locations.put(name, table.snapshot().location());
              }
              inputs.put(name, new Figures(version, changed, 0));
            });
  }

  /** The changed rows of each input. Those that tasks have read are all of one. */
  void changed(Map<String, Long> readHere, Step step, StagedFiles staged) {
    for (String name : step.advance().byInput().keySet()) {
      OptionalLong rows = OptionalLong.of(readHere.getOrDefault(name, staged.read()));
      inputs.computeIfPresent(name, (same, input) -> new Figures(input.version(), rows, 0));
    }
  }

  void staged(StagedFiles staged, long filesBefore) {
    rowsRead = staged.read();
    filesInTarget = filesBefore;
    filesProbed = staged.probed().cardinality();
    setWritten(staged);
  }

  /** The progress that was committed, or that a dry run would commit. */
  void reached(Progress progress) {
    outcome = Outcome.COMMITTED;
    setVersions(progress);
  }

  void judged(List<CheckFigures> figures) {
    checks = List.copyOf(figures);
  }

  void committed(long version, long bytes) {
    targetVersion = OptionalLong.of(version);
    bytesWritten += bytes;
  }

  void finish(Journal journal) {
    addStages(journal.stages());
    warnings.addAll(journal.warnings());
    bytesRead += journal.bytesRead();
    inputs.replaceAll(
        (name, input) ->
            new Figures(
                input.version(),
                input.rowsChanged(),
                meter.byTable().getOrDefault(locations.get(name), 0L)));
    finish();
  }

  @Override
  public RunReport expected() {
    return this;
  }

  @Override
  public Map<String, String> lookups() {
    return Collections.unmodifiableMap(lookups);
  }

  @Override
  public List<String> tree() {
    return tree;
  }

  @Override
  public Optional<Refresh> refresh() {
    return Optional.ofNullable(refresh);
  }

  @Override
  public Optional<String> refreshReason() {
    return Optional.ofNullable(refreshReason);
  }

  @Override
  public Map<String, InputFigures> inputs() {
    return Collections.unmodifiableMap(inputs);
  }

  @Override
  public List<CheckFigures> checks() {
    return checks;
  }

  public void setInterval(Interval value) {
    interval = value;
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

  private void setVersions(Progress progress) {
    Pin source = progress.position().source();
    sourceVersion = source.isTable() ? OptionalLong.of(source.version()) : OptionalLong.empty();
    for (Map.Entry<String, Pin> lookup : progress.lookups().entrySet()) {
      if (lookup.getValue().isTable()) {
        lookupVersions.put(lookup.getKey(), lookup.getValue().version());
      }
    }
  }

  private void setWritten(StagedFiles staged) {
    rowsInserted = staged.inserted();
    rowsUpdated = staged.updated();
    rowsDeleted = staged.deleted();
    filesAdded = staged.filesAdded();
  }

  private void addStages(Map<String, Duration> times) {
    times.forEach((stage, time) -> stages.merge(stage, time, Duration::plus));
  }
}
