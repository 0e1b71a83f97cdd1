package dev.freshet.internal.target.upkeep;

import static java.util.stream.Collectors.toSet;

import dev.freshet.MaintenanceReport;
import dev.freshet.MaintenanceReport.ExpiredFile;
import dev.freshet.Pipeline;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Table;
import dev.freshet.internal.table.Tables;
import dev.freshet.internal.table.delta.KernelRules;
import dev.freshet.internal.table.index.KeyIndex;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.upkeep.Compactor.Rewrite;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The small steps that follow a run, and {@code maintain}, which does everything at once. */
public final class Upkeep {
  /** The table property that, when false, leaves compaction to {@code maintain}. */
  private static final String AUTOMATIC = "freshet.upkeep";

  private static final long CHECKPOINT_INTERVAL = 50;

  /** Maintain commits as it goes, so that a failure or a rival undoes little of its work. */
  private static final long COMMIT_BYTES = 1L << 30;

  private static final int COMMIT_GROUPS = 200;

  private final Storage storage;
  private final Tables tables;
  private final IndexExpiry indexFiles;
  private final Clock clock;
  private final Compactor compactor;
  private final Supplier<Scans> sessions;

  /** The supplier opens a new session each time. */
  public Upkeep(
      Storage storage, Tables tables, KeyIndex index, Clock clock, Supplier<Scans> sessions) {
    this.tables = tables;
    this.indexFiles = new IndexExpiry(storage, tables, index);

    this.storage = storage;
    this.clock = clock;
    this.compactor = new Compactor(storage);
    this.sessions = sessions;
  }

  /**
   * Compacts a little in the partitions that a commit touched, and checkpoints when it is time.
   *
   * @return the files that it has written
   */
  public FileSet follow(Table table, long version) {
    Table.Landed landed = table.landed(version);
    Snapshot target = landed.table();
    Map<String, String> properties = target.metadata().properties();
    String stated = properties.getOrDefault("delta.checkpointInterval", "");
    if (target.commitsSinceCheckpoint()
        >= (stated.matches("[1-9]\\d{0,8}") ? Long.parseLong(stated) : CHECKPOINT_INTERVAL)) {
      table.checkpoint(target.version());
    }
    Set<Map<String, String>> touched =
        landed.commit().adds().stream().map(DataFile::partition).collect(toSet());
    List<Group> due =
        "false".equalsIgnoreCase(properties.get(AUTOMATIC))
            ? List.of()
            : Group.due(target, touched);
    List<DataFile> written =
        compact(target, due).stream().flatMap(rewrite -> rewrite.added().stream()).toList();
    return new FileSet(target.location(), target.id(), target.schema(), written);
  }

  /** From when {@link #maintain} removes all that is replaced now. Empty if the log stays. */
  public Optional<Instant> expiryOfReplaced(Snapshot table) {
    Retention retention = Retention.of(table.location(), table.metadata().properties());
    return retention
        .log()
        .map(log -> clock.instant().plus(Collections.max(List.of(log, retention.orphans()))));
  }

  /** What {@link #maintain} would do. */
  public MaintenanceReport plan(Pipeline pipeline) {
    Table table = tables.at(pipeline.target().location());
    long start = System.nanoTime();
    Snapshot target = writable(table);
    List<ExpiredFile> expired =
        new ArrayList<>(new Expiry(storage, table, clock.instant()).find(pipeline.name()));
    expired.addAll(indexFiles.find(pipeline, target));
    List<Group> groups = Group.all(target);
    return new Maintenance(
        pipeline.name(),
        true,
        target.version(),
        rewritten(groups),
        groups.size(),
        purged(groups),
        List.copyOf(expired),
        Duration.ofNanos(System.nanoTime() - start));
  }

  /** Removes files first: that frees room for compaction, and matches what a dry run showed. */
  public MaintenanceReport maintain(Pipeline pipeline) {
    Table table = tables.at(pipeline.target().location());
    long start = System.nanoTime();
    writable(table);
    List<ExpiredFile> expired = new ArrayList<>(expire(pipeline.name(), table));

    Snapshot before = table.requireCurrent();
    List<Rewrite> rewrites = new ArrayList<>();
    for (List<Group> batch : batches(Group.all(before))) {
      rewrites.addAll(compact(table.requireCurrent(), batch));
    }
    Snapshot after = table.requireCurrent();
    if (after.commitsSinceCheckpoint() > 0) {
      table.checkpoint(after.version());
    }
    if (Retention.of(table.location(), after.metadata().properties()).files().isZero()) {
      // With no retention, what was just replaced has expired already.
      expired.addAll(expire(pipeline.name(), table));
    }
    expired.addAll(indexFiles.remove(pipeline, after));
    List<Group> groups = rewrites.stream().map(Rewrite::group).toList();
    long added = rewrites.stream().mapToLong(rewrite -> rewrite.added().size()).sum();
    return new Maintenance(
        pipeline.name(),
        false,
        after.version(),
        rewritten(groups),
        added,
        purged(groups),
        List.copyOf(expired),
        Duration.ofNanos(System.nanoTime() - start));
  }

  private List<ExpiredFile> expire(String pipeline, Table table) {
    Expiry expiry = new Expiry(storage, table, clock.instant());
    List<ExpiredFile> expired = expiry.find(pipeline);
    expiry.remove(expired);
    return expired;
  }

  /** A feature that Freshet cannot honour may also keep files in ways that it cannot see. */
  private Snapshot writable(Table table) {
    Snapshot target = table.requireCurrent();
    KernelRules.requireWritable(table.location(), target.definition());
    return target;
  }

  private List<Rewrite> compact(Snapshot target, List<Group> groups) {
    if (groups.isEmpty()) {
      return List.of();
    }
    Scans scans = sessions.get();
    scans.session().startSmall();
    try {
      return compactor.compact(scans, target, groups);
    } finally {
      scans.session().close();
    }
  }

  private static List<List<Group>> batches(List<Group> groups) {
    List<List<Group>> batches = new ArrayList<>();
    int start = 0;
    long bytes = 0;
    for (int end = 1; end <= groups.size(); end++) {
      bytes += groups.get(end - 1).bytes();
      if (end == groups.size() || bytes >= COMMIT_BYTES || end - start == COMMIT_GROUPS) {
        batches.add(groups.subList(start, end));
        start = end;
        bytes = 0;
      }
    }
    return batches;
  }

  private static long rewritten(List<Group> groups) {
    return groups.stream().mapToLong(group -> group.files().size()).sum();
  }

  private static long purged(List<Group> groups) {
    return groups.stream().mapToLong(Group::deadRows).sum();
  }
}
