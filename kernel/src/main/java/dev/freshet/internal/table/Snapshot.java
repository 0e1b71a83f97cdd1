package dev.freshet.internal.table;

import dev.freshet.Warning;
import dev.freshet.spi.Column;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A table at one version. Immutable; its list of files is read when it is first needed. */
public final class Snapshot {
  private final Table table;
  private final long version;
  private final Definition definition;
  private final long checkpointVersion;
  private final LiveFiles live;
  private final Optional<ZoneId> partitionZone;

  public Snapshot(
      Table table,
      long version,
      Definition definition,
      long checkpointVersion,
      Supplier<List<DataFile>> loader) {
    this(table, version, definition, checkpointVersion, new LiveFiles(loader), Optional.empty());
  }

  private Snapshot(
      Table table,
      long version,
      Definition definition,
      long checkpointVersion,
      LiveFiles live,
      Optional<ZoneId> partitionZone) {
    this.table = table;
    this.version = version;
    this.definition = definition;
    this.checkpointVersion = checkpointVersion;
    this.live = live;
    this.partitionZone = partitionZone;
  }

  /** The same, with timestamp partition values that have no zone read in the writer's. */
  public Snapshot writtenIn(Optional<ZoneId> zone) {
    return zone.equals(partitionZone)
        ? this
        : new Snapshot(table, version, definition, checkpointVersion, live, zone);
  }

  public Table table() {
    return table;
  }

  public String location() {
    return table.location();
  }

  public long version() {
    return version;
  }

  public Definition definition() {
    return definition;
  }

  public Metadata metadata() {
    return definition.metadata();
  }

  public String id() {
    return metadata().id();
  }

  public Schema schema() {
    return partitionZone.map(definition.schema()::writtenIn).orElseGet(definition::schema);
  }

  public FileSet files() {
    return new FileSet(location(), id(), schema(), live.all());
  }

  /** A warning, if one of these columns has timestamps that are taken for UTC unasked. */
  public Optional<Warning> assumedZone(List<Column> used) {
    if (partitionZone.isPresent()) {
      return Optional.empty();
    }
    for (SchemaField field : schema().fields()) {
      if (field.isZonedPartition()
          && used.contains(field.column())
          && live.all().stream()
              .anyMatch(file -> Values.lacksZone(field.valueIn(file.partition())))) {
        return Optional.of(
            new Warning(
                "PARTITION_ZONE_ASSUMED",
                "The partition column '%s' of %s has timestamps without a zone, which were read as UTC. Set 'partition_time_zone' to the zone of the engine that wrote them, and rebuild unless that is UTC."
                    .formatted(field.name(), location())));
      }
    }
    return Optional.empty();
  }

  /** The live entry of the same file, under whatever mask it has here. */
  public Optional<DataFile> entryOf(DataFile file) {
    return live.entryOf(file);
  }

  /** Whether this very entry, mask and all, is live. */
  public boolean has(DataFile file) {
    return entryOf(file).filter(file::isSameEntry).isPresent();
  }

  /** This version or an earlier one. */
  public History<Snapshot> at(long earlier) {
    if (earlier < 0 || earlier > version) {
      return History.gone(
          location(),
          History.Cause.NO_SUCH_VERSION,
          "it has no version " + earlier + "; its newest is " + version);
    }
    return earlier == version
        ? History.kept(this)
        : table.snapshotAt(earlier).map(found -> found.writtenIn(partitionZone));
  }

  /** The commits after an earlier version, up to this one. */
  public History<List<Commit>> commitsSince(long earlier) {
    return table.commits(earlier + 1, version);
  }

  /** The commit that made this version. */
  public History<Commit> commit() {
    return table.commitAt(version);
  }

  /** The newest checkpoint known to be at or before this version, or -1. */
  public long checkpointVersion() {
    return checkpointVersion;
  }

  public long commitsSinceCheckpoint() {
    return version - Math.max(0, checkpointVersion);
  }

  /**
   * The snapshot after the next commits. If the files here were never read, those there come from
   * {@code fresh}.
   */
  public Snapshot after(List<Commit> commits, long checkpoint, Supplier<List<DataFile>> fresh) {
    Definition next = definition;
    for (Commit commit : commits) {
      next = next.after(commit);
    }
    return new Snapshot(
        table,
        version + commits.size(),
        next,
        Math.max(checkpoint, checkpointVersion),
        live.after(commits, fresh),
        partitionZone);
  }
}
