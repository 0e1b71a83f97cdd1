package dev.freshet.internal.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Status;
import dev.freshet.Status.Input;
import dev.freshet.Status.PastRun;
import dev.freshet.Timeline;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.input.ClockMove;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Pin;
import dev.freshet.internal.input.increment.CursorMark;
import dev.freshet.internal.strategy.Signatures;
import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Table;
import dev.freshet.internal.table.Tables;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.view.Analysis;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Compares a pipeline's progress with its inputs' logs. */
public final class Statuses {
  private static final int RUNS_SHOWN = 5;
  private static final int COMMITS_SEARCHED = 50;

  private record Found(
      String pipeline,
      boolean isLoaded,
      OptionalLong targetVersion,
      Optional<Input> source,
      Map<String, Input> lookups,
      Optional<Instant> clock,
      Duration lag,
      List<PastRun> lastRuns,
      Optional<Timeline> timeline,
      Optional<Instant> lastFullRead,
      Optional<String> pipelineChange)
      implements Status {}

  private record Logged(
      long targetVersion,
      Instant time,
      Optional<RunReport.Mode> mode,
      long rowsRead,
      long rowsInserted,
      long rowsUpdated,
      long rowsDeleted,
      Duration elapsed)
      implements PastRun {}

  private final Engine engine;
  private final Tables tables;
  private final Instant now;
  private Duration lag = Duration.ZERO;

  private Statuses(Engine engine) {
    this.engine = engine;
    this.tables = engine.tables();
    this.now = engine.clock().instant();
  }

  public static Status of(Engine engine, Pipeline pipeline, Optional<Timeline> timeline) {
    return new Statuses(engine).read(pipeline, timeline);
  }

  /** As {@link Status#pipelineChange}, from the target alone. */
  public static Optional<String> pipelineChange(Engine engine, Pipeline pipeline) {
    return Signatures.editsSince(TargetState.open(engine.tables(), pipeline).signature(), pipeline);
  }

  private Status read(Pipeline pipeline, Optional<Timeline> timeline) {
    Optional<Snapshot> target = tables.at(pipeline.target().location()).current();
    Optional<Progress> progress =
        target.flatMap(snapshot -> Progress.of(snapshot, pipeline.name()));
    Optional<Input> source = Optional.empty();
    Map<String, Input> lookups = new LinkedHashMap<>();
    if (timeline.isPresent()) {
      lag = timeline.get().lag();
    } else {
      source =
          pipeline
              .source()
              .table()
              .flatMap(table -> input(table, progress.map(found -> found.position().source())));
      if (pipeline.source().extract().isPresent()) {
        progress.ifPresent(found -> behindSince(found.position().time()));
      }
      pipeline
          .lookups()
          .forEach(
              (name, lookup) ->
                  lookup
                      .table()
                      .filter(table -> lookup.restates())
                      .flatMap(
                          table -> input(table, progress.map(found -> found.lookups().get(name))))
                      .ifPresent(input -> lookups.put(name, input)));
    }
    progress.flatMap(found -> behindTheClock(pipeline, found)).ifPresent(this::behindSince);
    return new Found(
        pipeline.name(),
        progress.isPresent(),
        target.stream().mapToLong(Snapshot::version).findFirst(),
        source,
        Collections.unmodifiableMap(lookups),
        progress.flatMap(Progress::clock),
        lag,
        progress.map(found -> lastRuns(pipeline, found.written())).orElse(List.of()),
        timeline,
        progress.map(found -> found.position().source().cursor()).map(CursorMark::fullRead),
        progress.flatMap(found -> edits(pipeline, found)));
  }

  private Optional<String> edits(Pipeline pipeline, Progress progress) {
    return Signatures.editsSince(progress.signature(), pipeline)
        .or(
            () ->
                Signatures.editOfCase(
                    progress.signature(), pipeline, () -> spellingThatCounts(pipeline, progress)));
  }

  /** Empty if the SQL no longer binds, which is no matter of its case. */
  private Optional<String> spellingThatCounts(Pipeline pipeline, Progress progress) {
    try (Session session = engine.database().open()) {
      Analysis analysis =
          Analysis.of(session, engine.analyses(), pipeline, columns(pipeline, progress));
      return Optional.of(analysis.query().spellingThatCounts(session));
    } catch (FreshetException e) {
      if (e.code().kind() != ErrorCode.Kind.USAGE) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Before the first run an input may not exist yet, since another pipeline is to make it. */
  private Optional<Input> input(String location, Optional<Pin> pin) {
    Table table = tables.at(location);
    Optional<Snapshot> found =
        pin.isPresent() ? Optional.of(table.requireCurrent()) : table.current();
    return found.map(
        latest -> {
          OptionalLong recorded =
              pin
                  .filter(
                      read ->
                          read.tableId().equals(latest.id()) && read.version() <= latest.version())
                  .stream()
                  .mapToLong(Pin::version)
                  .findFirst();
          Input input = new Input(recorded, latest.version());
          if (input.commitsBehind() > 0) {
            long oldestUnread = Math.max(recorded.orElse(-1) + 1, table.oldestCommit());
            if (oldestUnread <= latest.version()) {
              behindSince(
                  Instant.ofEpochMilli(table.commitAt(oldestUnread).orElseThrow().timeMillis()));
            }
          }
          return input;
        });
  }

  private Optional<Instant> behindTheClock(Pipeline pipeline, Progress progress) {
    return progress
        .clock()
        .flatMap(
            time ->
                ClockLag.since(
                    engine, pipeline, columns(pipeline, progress), new ClockMove(time, now)));
  }

  /** The columns of each input. An extract is not fetched, so it has those that were recorded. */
  private Map<String, List<Field>> columns(Pipeline pipeline, Progress progress) {
    Map<String, Optional<String>> locations = new LinkedHashMap<>();
    if (pipeline.hasSource()) {
      locations.put(Inputs.SOURCE, pipeline.source().table());
    }
    pipeline.lookups().forEach((name, lookup) -> locations.put(name, lookup.table()));
    Map<String, List<Field>> columns = new LinkedHashMap<>();
    locations.forEach(
        (name, location) -> {
          List<Field> fields =
              location
                  .flatMap(table -> tables.at(table).current())
                  .map(snapshot -> Scans.fields(snapshot.schema()))
                  .orElseGet(() -> progress.pins().getOrDefault(name, Pin.NONE).fields());
          if (!fields.isEmpty()) {
            columns.put(name, fields);
          }
        });
    return columns;
  }

  private void behindSince(Instant time) {
    lag = Collections.max(List.of(lag, Duration.between(time, now)));
  }

  private List<PastRun> lastRuns(Pipeline pipeline, long newest) {
    Table table = tables.at(pipeline.target().location());
    long oldest = Math.max(table.oldestCommit(), newest - COMMITS_SEARCHED);
    return LongStream.iterate(newest, version -> version >= oldest, version -> version - 1)
        .mapToObj(version -> table.commitAt(version).orElseThrow())
        .filter(
            commit ->
                commit.pipeline().equals(Optional.of(pipeline.name()))
                    && commit.metadata().isPresent())
        .limit(RUNS_SHOWN)
        .map(Statuses::pastRun)
        .toList();
  }

  private static PastRun pastRun(Commit commit) {
    String mode = commit.info().path("operationParameters").path("runMode").asText();
    JsonNode metrics = commit.info().path("operationMetrics");
    return new Logged(
        commit.version(),
        Instant.ofEpochMilli(commit.timeMillis()),
        Stream.of(RunReport.Mode.values())
            .filter(known -> known.name().equalsIgnoreCase(mode))
            .findFirst(),
        metrics.path("numSourceRows").asLong(),
        metrics.path("numTargetRowsInserted").asLong(),
        metrics.path("numTargetRowsUpdated").asLong(),
        metrics.path("numTargetRowsDeleted").asLong(),
        Duration.ofMillis(metrics.path("executionTimeMs").asLong()));
  }
}
