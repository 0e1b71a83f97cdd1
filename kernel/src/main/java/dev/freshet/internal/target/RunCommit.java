package dev.freshet.internal.target;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.Interval;
import dev.freshet.Pipeline;
import dev.freshet.RunReport.Mode;
import dev.freshet.internal.duck.Failures;
import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.CommitDraft;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Table;
import dev.freshet.internal.table.delta.KernelRules;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.progress.Claim;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Rows and progress, to go into one commit. If another writer is first and changed nothing that
 * matters, the same files are committed after it.
 *
 * @param definition the table's, as it is to be
 * @param ownership the rows that must stay as they are for that; empty if no other writer may be
 *     first
 * @param chunk the interval that it finishes, if any
 * @param keepsIntervalsApart whether other intervals of the pipeline may be first too
 */
public record RunCommit(
    Pipeline pipeline,
    Mode mode,
    Definition definition,
    Progress progress,
    StagedFiles staged,
    Optional<Ownership> ownership,
    Optional<Interval> chunk,
    boolean keepsIntervalsApart) {
  private static final int MOST_REBASES = 100;

  /** The version that was made, and the size of its log entry. */
  public record Done(long version, long bytes) {}

  /**
   * Commits. Empty if the run must be planned again.
   *
   * @param made the run's files, which are handed over unless it is certain that no commit has them
   */
  public Optional<Done> to(
      TargetState target, Scans scans, NewFiles made, Clock clock, Journal journal) {
    KernelRules.requireWritable(target.location(), definition);
    Optional<Snapshot> base = target.snapshot();
    Progress record = progress;
    for (int tries = 0; tries < MOST_REBASES; tries++) {
      if (Thread.currentThread().isInterrupted()) {
        throw Failures.interrupted();
      }
      long version = base.map(Snapshot::version).orElse(-1L) + 1;
      CommitDraft draft = draft(base, record.writtenIn(version), journal.age());
      OptionalLong size = write(target.table(), base, draft, made);
      if (size.isPresent()) {
        return Optional.of(new Done(version, size.getAsLong()));
      }

      Optional<Snapshot> newer = target.table().current();
      if (base.isEmpty() || newer.isEmpty() || !canFollow(scans, base.get(), newer.get())) {
        break;
      }
      Optional<Progress> theirs = Progress.of(newer.get(), pipeline.name());
      if (chunk.isPresent() && theirs.isPresent()) {
        record =
            record.at(
                record.position().after(theirs.get().position(), chunk.get(), clock.instant()));
      }
      base = newer;
    }
    return Optional.empty();
  }

  /**
   * As {@link Table#commit}. The files are handed over unless it is certain that no commit has
   * them.
   */
  public static OptionalLong write(
      Table table, Optional<Snapshot> base, CommitDraft draft, NewFiles made) {
    made.settle();
    boolean refused = false;
    try {
      OptionalLong size = table.commit(base, draft);
      refused = size.isEmpty();
      return size;
    } catch (FreshetException e) {
      refused = e.code().equals(ErrorCode.DISK_FULL);
      throw e;
    } finally {
      if (!refused) {
        made.keep();
      }
    }
  }

  private boolean canFollow(Scans scans, Snapshot base, Snapshot newer) {
    String property = Progress.PREFIX + pipeline.name();
    boolean hasSameRecord =
        Objects.equals(
            base.metadata().properties().get(property),
            newer.metadata().properties().get(property));
    if (ownership.isEmpty()
        || !withoutProgress(base.definition()).equals(withoutProgress(newer.definition()))
        || !(hasSameRecord || loadedOtherChunks(base, newer))
        || !staged.target().removes().stream().allMatch(newer::has)) {
      return false;
    }
    Claim claim = ownership.get().claim();
    TargetChecks.requireNotShared(pipeline, newer, claim);
    return !claim.deletes()
        || new ForeignEdits(scans, newer, ownership.get().scope()).after(base.version()).isEmpty();
  }

  /** Whether the pipeline's newer commits only finished intervals whose rows cannot meet these. */
  private boolean loadedOtherChunks(Snapshot base, Snapshot newer) {
    Progress theirs = Progress.of(newer, pipeline.name()).orElse(null);
    if (chunk.isEmpty() || theirs == null || !keepsIntervalsApart) {
      return false;
    }
    boolean isAlike =
        theirs.signature().equals(progress.signature())
            && theirs.states().isEmpty()
            && progress.states().values().stream().allMatch(List::isEmpty)
            && theirs.position().source().fields().equals(progress.position().source().fields());
    return isAlike
        && newer.commitsSince(base.version()).orElseThrow().stream()
            .allMatch(commit -> leavesAlone(commit, chunk.get()));
  }

  private boolean leavesAlone(Commit commit, Interval own) {
    if (commit.pipeline().isEmpty()) {
      return !commit.operation().equals("RESTORE");
    }
    if (!commit.pipeline().get().equals(pipeline.name())) {
      return true;
    }
    JsonNode other = commit.info().path("operationParameters");
    return other.has("from")
        && (!other.path("scope").asText().equals(Json.object(own.scope()).toString())
            || !Instant.parse(other.get("from").asText()).isBefore(own.until())
            || !own.from().isBefore(Instant.parse(other.path("until").asText())));
  }

  private CommitDraft draft(Optional<Snapshot> base, Progress record, Duration age) {
    Map<String, String> properties =
        new TreeMap<>(withoutProgress(definition).metadata().properties());
    Map<String, String> current = base.map(table -> table.metadata().properties()).orElse(Map.of());
    for (Map.Entry<String, String> property : current.entrySet()) {
      if (isProgress(property.getKey())) {
        properties.put(property.getKey(), property.getValue());
      }
    }
    properties.put(Progress.PREFIX + pipeline.name(), record.toJson());

    Map<String, String> parameters = new TreeMap<>();
    parameters.put("pipeline", pipeline.name());
    parameters.put("strategy", pipeline.strategy());
    parameters.put("runMode", mode.name().toLowerCase(Locale.ROOT));
    ObjectNode versions = Json.object();
    record
        .pins()
        .forEach(
            (name, pin) -> {
              if (pin.isTable()) {
                versions.put(name, pin.version());
              }
            });
    if (!versions.isEmpty()) {
      parameters.put("inputVersions", versions.toString());
    }
    if (chunk.isPresent()) {
      parameters.put("from", chunk.get().from().toString());
      parameters.put("until", chunk.get().until().toString());
      parameters.put("scope", Json.object(chunk.get().scope()).toString());
    }

    // Spark's change feed reader skips a MERGE whose counts are all zero, which is right here too.
    Map<String, String> metrics = new TreeMap<>();
    metrics.put("numSourceRows", Long.toString(staged.read()));
    metrics.put("numTargetRowsInserted", Long.toString(staged.inserted()));
    metrics.put("numTargetRowsUpdated", Long.toString(staged.updated()));
    metrics.put("numTargetRowsDeleted", Long.toString(staged.deleted()));
    metrics.put("numTargetFilesAdded", Long.toString(staged.filesAdded()));
    metrics.put("executionTimeMs", Long.toString(age.toMillis()));
    return new CommitDraft(
        base.isEmpty() ? "CREATE TABLE AS SELECT" : "MERGE",
        parameters,
        metrics,
        definition.with(definition.metadata().withProperties(properties)),
        staged.target(),
        staged.added() + staged.removed() > 0);
  }

  private static Definition withoutProgress(Definition definition) {
    Map<String, String> properties = new TreeMap<>(definition.metadata().properties());
    properties.keySet().removeIf(RunCommit::isProgress);
    return definition.with(definition.metadata().withProperties(properties));
  }

  private static boolean isProgress(String property) {
    return property.startsWith(Progress.PREFIX);
  }
}
