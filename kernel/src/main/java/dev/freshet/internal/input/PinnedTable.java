package dev.freshet.internal.input;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.changes.ChangeLog;
import dev.freshet.internal.input.changes.CommitChange;
import dev.freshet.internal.input.changes.Layout;
import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.History;
import dev.freshet.internal.table.Metadata;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.delta.DeletionVectors;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.spi.Column;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A Delta table at one version.
 *
 * @param used the columns that are read
 * @param filter the rows that are read
 */
public record PinnedTable(Scans scans, Snapshot snapshot, List<Column> used, Scope filter)
    implements PinnedInput {
  private static final Set<String> RESTORING = Set.of("RESTORE", "CLONE");
  private static final int MOST_LOOKED_AHEAD = 16;

  @Override
  public List<Field> fields() {
    return Scans.fields(snapshot.schema());
  }

  @Override
  public PinnedTable using(List<Field> read) {
    return new PinnedTable(
        scans, snapshot, filter.columnsWith(Scans.columns(snapshot.schema(), read)), filter);
  }

  @Override
  public Pin pin() {
    return Pin.ofTable(snapshot, used);
  }

  @Override
  public InputRows.InFiles rows() {
    return new InputRows.InFiles(snapshot.files(), Field.of(used), filter);
  }

  @Override
  public Instant time() {
    return Instant.ofEpochMilli(snapshot.commit().orElseThrow().timeMillis());
  }

  @Override
  public InputRows.InFiles inFiles(CopyWriter writer) {
    return rows();
  }

  @Override
  public Movement since(Pin recorded, Movement.Detail detail, ColumnDrift drift) {
    Optional<History.Gone<Movement>> broken = breakSince(recorded);
    if (broken.isEmpty() && recorded.version() == snapshot.version()) {
      return new Movement.Still();
    }
    if (detail == Movement.Detail.NONE) {
      return Movement.Moved.unread();
    }
    History<Movement> found =
        broken.isPresent()
            ? broken.get()
            : snapshot
                .commitsSince(recorded.version())
                .flatMap(commits -> follow(recorded, commits, detail, drift));
    return found instanceof History.Gone<Movement> gone
        ? new Movement.Lost(
            "the needed history of " + snapshot.location() + " is gone: " + gone.reason())
        : found.orElseThrow();
  }

  /** Fetches the files of a remote table's few new commits, while other logs are being read. */
  void lookAhead(Pin recorded) {
    long news = snapshot.version() - recorded.version();
    if (scans.storage().isRemote(snapshot.location())
        && recorded.tableId().equals(snapshot.id())
        && news > 0
        && news <= MOST_LOOKED_AHEAD) {
      scans.lookAhead(
          snapshot.location(),
          snapshot.commitsSince(recorded.version()).ifKept().orElse(List.of()).stream()
              .filter(commit -> !commit.changeFiles().isEmpty() || commit.removes().isEmpty())
              .flatMap(
                  commit ->
                      (commit.changeFiles().isEmpty() ? commit.adds() : commit.changeFiles())
                          .stream())
              .toList());
    }
  }

  /** Whether a file or a mask is missing that only earlier versions than the newest have. */
  boolean hasExpired() {
    Snapshot newest = snapshot.table().requireCurrent();
    if (newest.version() == snapshot.version()) {
      return false;
    }
    for (DataFile file : snapshot.files().files()) {
      if (newest.has(file)) {
        continue;
      }
      Optional<String> mask =
          Optional.ofNullable(file.deletionVector())
              .flatMap(vector -> DeletionVectors.location(snapshot.location(), vector));
      if (!mask.map(scans::exists).orElse(true)
          || (newest.entryOf(file).isEmpty()
              && !scans.exists(file.location(snapshot.location())))) {
        return true;
      }
    }
    return false;
  }

  /** The newest commits that can still be read, and the version before the first of them. */
  record Retained(long base, InputChange commits) {}

  Retained retained() {
    Deque<CommitChange> changes = new ArrayDeque<>();
    long base = snapshot.version();
    for (; base >= 0; base--) {
      Optional<List<CommitChange>> change =
          snapshot
              .table()
              .commitAt(base)
              .ifKept()
              .filter(this::canReadFilesBefore)
              .flatMap(commit -> new ChangeLog(scans, snapshot).of(List.of(commit)).ifKept());
      if (change.isEmpty()) {
        break;
      }
      change.get().forEach(changes::addFirst);
    }
    return new Retained(base, changeIn(List.copyOf(changes)));
  }

  /** Its rows after a change, as far as the log tells without loading the list of files. */
  public long rowsAfter(long before, @Nullable InputChange change) {
    List<CommitChange> commits = change == null ? List.of() : change.commits();
    long rows = Math.max(0, before + commits.stream().mapToLong(CommitChange::netRows).sum());
    return commits.stream().allMatch(CommitChange::isCounted)
        ? rows
        : snapshot.files().liveRows().orElse(rows);
  }

  /** How many rows have a null in a column. Statistics spare most files. */
  public long countNulls(String column) {
    SchemaField field = snapshot.schema().get(column);
    FileSet files = snapshot.files();
    List<DataFile> doubtful =
        files.files().stream().filter(file -> file.stats().extent(field).mayHaveNulls()).toList();
    if (doubtful.isEmpty()) {
      return 0;
    }
    String rows = scans.live(files.with(doubtful), List.of(field.column()));
    return scans.session().count("%s where %s is null".formatted(rows, field.column().quoted()));
  }

  /** Why the recorded version is no part of this table's past, if it is not. */
  private Optional<History.Gone<Movement>> breakSince(Pin recorded) {
    if (!recorded.tableId().equals(snapshot.id())) {
      return Optional.of(gone(History.Cause.TABLE_REPLACED, "another table is now at that path"));
    }
    if (recorded.version() > snapshot.version()) {
      return Optional.of(
          gone(
              History.Cause.NO_SUCH_VERSION,
              "its newest version is %s, and version %s was read before"
                  .formatted(snapshot.version(), recorded.version())));
    }
    if (recorded.wasRewritten(snapshot.table())) {
      return Optional.of(
          gone(
              History.Cause.VERSION_REWRITTEN,
              "its version " + recorded.version() + " is not the one that was read before"));
    }
    return Optional.empty();
  }

  private History<Movement> follow(
      Pin recorded, List<Commit> commits, Movement.Detail detail, ColumnDrift drift) {
    List<Commit> redefining =
        commits.stream().filter(commit -> commit.metadata().isPresent()).toList();
    if (!redefining.stream().allMatch(commit -> canRead(commit.metadata().orElseThrow()))) {
      return gone(
          History.Cause.TABLE_REPLACED, "it was replaced by one with other columns or partitions");
    }
    if (redefining.isEmpty() || recorded.layout().equals(Layout.digest(snapshot.schema(), used))) {
      return moved(commits, detail, Optional.empty());
    }
    boolean isRestored =
        redefining.stream().anyMatch(commit -> RESTORING.contains(commit.operation()));
    return snapshot
        .at(recorded.version())
        .map(Snapshot::schema)
        .flatMap(
            before -> {
              for (Column column : used) {
                if (!isSameColumn(column, before)) {
                  return History.kept(
                      new Movement.Lost(
                          "the column '%s' of %s is not what it was in version %s"
                              .formatted(column.name(), snapshot.location(), recorded.version())));
                }
              }
              return moved(
                  commits, detail, drift.between(usedIn(before, recorded), used, isRestored));
            });
  }

  /**
   * The columns that the SQL used at the recorded version. The pin has only their digest: if those
   * that are still used do not give it, others were used too, and have been dropped or displaced.
   */
  private List<Column> usedIn(Schema before, Pin recorded) {
    Schema usedNow = Schema.of(used);
    Predicate<Column> isStillUsed = column -> usedNow.find(column.name()).isPresent();
    Predicate<Column> isDropped = column -> snapshot.schema().find(column.name()).isEmpty();
    for (Predicate<Column> guess : List.of(isStillUsed, isStillUsed.or(isDropped))) {
      List<Column> columns = before.columns().stream().filter(guess).toList();
      if (Layout.digest(before, columns).equals(recorded.layout())) {
        return columns;
      }
    }
    return before.columns();
  }

  private History<Movement> moved(
      List<Commit> commits, Movement.Detail detail, Optional<String> drift) {
    ChangeLog log = new ChangeLog(scans, snapshot, used, detail == Movement.Detail.ROUGH);
    return (detail == Movement.Detail.EACH_COMMIT ? log.of(commits) : log.netOf(commits))
        .map(this::changeIn)
        .map(
            change ->
                detail == Movement.Detail.SUMMED && !change.isEmpty()
                    ? change.holding(scans, change.readOnce(scans))
                    : change)
        .map(change -> new Movement.Moved(change, drift));
  }

  private InputChange changeIn(List<CommitChange> commits) {
    return new InputChange(
        new FileSet(snapshot.location(), snapshot.schema(), List.of()),
        used,
        commits.stream().filter(change -> !change.isEmpty()).toList(),
        null);
  }

  /** Whether the column is new, or the same one as before, though perhaps wider. */
  private boolean isSameColumn(Column column, Schema before) {
    SchemaField now = snapshot.schema().get(column.name());
    return before.find(column.name()).map(old -> Layout.isSame(now, old)).orElse(true)
        && Layout.canRead(snapshot.schema(), List.of(column), before);
  }

  private boolean canReadFilesBefore(Commit commit) {
    return commit.metadata().isEmpty()
        || commit.version() == 0
        || snapshot
            .at(commit.version() - 1)
            .ifKept()
            .filter(earlier -> canRead(earlier.metadata()))
            .isPresent();
  }

  /** Whether files written under an earlier definition can be read by the pinned one. */
  private boolean canRead(Metadata earlier) {
    return earlier.id().equals(snapshot.id())
        && Layout.canRead(snapshot.schema(), used, earlier.schema());
  }

  private History.Gone<Movement> gone(History.Cause cause, String reason) {
    return History.gone(snapshot.location(), cause, reason);
  }
}
