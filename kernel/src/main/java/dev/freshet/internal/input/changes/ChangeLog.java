package dev.freshet.internal.input.changes;

import static java.util.stream.Collectors.toMap;

import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.History;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.spi.Column;
import dev.freshet.spi.FreshetException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides, for each commit of one table, which files hold its changes. */
public final class ChangeLog {
  private static final long MOST_BYTES_ALWAYS_AUDITED = 256 << 10;

  private final Scans scans;
  private final List<Column> used;
  private final boolean isRough;
  private final Snapshot latest;
  private @Nullable Snapshot replayed;

  public ChangeLog(Scans scans, Snapshot latest) {
    this(scans, latest, List.of(), false);
  }

  /**
   * For a reader of some columns.
   *
   * @param isRough whether to leave out the audit of change files that {@link #isLarge are large}
   */
  public ChangeLog(Scans scans, Snapshot latest, List<Column> used, boolean isRough) {
    this.used = used;
    this.isRough = isRough;
    this.scans = scans;
    this.latest = latest;
  }

  /**
   * The changes of these commits, which must be in order, from their change files where those add
   * up.
   */
  public History<List<CommitChange>> of(List<Commit> commits) {
    return resolve(commits).flatMap(this::present);
  }

  /** As {@link #of}, for a reader that sums them all: a file that came and went is not read. */
  public History<List<CommitChange>> netOf(List<Commit> commits) {
    return resolve(commits).map(ChangeLog::withoutCancelled).flatMap(this::present);
  }

  public static boolean isLarge(List<CommitChange> commits) {
    return commits.stream()
            .flatMap(commit -> commit.changeFiles().stream())
            .mapToLong(DataFile::size)
            .sum()
        > MOST_BYTES_ALWAYS_AUDITED;
  }

  private static List<CommitChange> withoutCancelled(List<CommitChange> changes) {
    Map<String, Piece> added = new HashMap<>();
    Set<Piece> cancelled = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Piece piece :
        changes.stream()
            .flatMap(change -> change.pieces().stream())
            .filter(piece -> !piece.keepsRows())
            .toList()) {
      Piece opposite = added.remove(piece.file().id());
      if (opposite != null
          && CommitChange.sign(opposite) != CommitChange.sign(piece)
          && opposite.file().isSameEntry(piece.file())) {
        cancelled.add(opposite);
        cancelled.add(piece);
      } else {
        added.put(piece.file().id(), piece);
      }
    }
    return changes.stream()
        .map(
            change ->
                new CommitChange(
                    change.version(),
                    change.timeMillis(),
                    change.pieces().stream().filter(piece -> !cancelled.contains(piece)).toList(),
                    change.changeFiles(),
                    change.netRows()))
        .toList();
  }

  /** One commit's changes from its data files, or from those of them that pass a test. */
  public History<CommitChange> fromDataFiles(Commit commit, Predicate<DataFile> wanted) {
    return piecesOf(commit, wanted)
        .flatMap(change -> present(List.of(change)))
        .map(changes -> changes.get(0));
  }

  /** The table's location and newest schema, without its files. */
  public FileSet shape() {
    return new FileSet(latest.location(), latest.schema(), List.of());
  }

  private History<List<CommitChange>> resolve(List<Commit> commits) {
    List<CommitChange> stated =
        commits.stream()
            .filter(commit -> !commit.changeFiles().isEmpty())
            .map(commit -> CommitChange.statedBy(commit, 0))
            .toList();
    if (present(stated) instanceof History.Gone<List<CommitChange>> gone) {
      return gone;
    }
    Map<Long, Long> statedNet =
        isRough && isLarge(stated)
            ? stated.stream().collect(toMap(CommitChange::version, CommitChange::netRows))
            : new ChangeAudit(scans, shape(), used)
                .netRowsOfSoundCommits(
                    commits.stream().filter(commit -> !commit.changeFiles().isEmpty()).toList());
    List<CommitChange> changes = new ArrayList<>();
    for (Commit commit : commits) {
      Long net = statedNet.get(commit.version());
      History<CommitChange> change =
          net != null
              ? History.kept(CommitChange.statedBy(commit, net))
              : piecesOf(commit, file -> true);
      if (change instanceof History.Gone<CommitChange> gone) {
        return gone.retyped();
      }
      changes.add(change.orElseThrow());
    }
    return History.kept(changes);
  }

  private History<List<FileChange>> filesOf(Commit commit) {
    if (FileChange.areStatedBy(commit)) {
      return History.kept(FileChange.of(commit, Optional.empty()));
    }
    History<Snapshot> previous =
        replayed != null && replayed.version() < commit.version()
            ? latest.table().advance(replayed, commit.version() - 1)
            : latest.at(commit.version() - 1);
    if (previous instanceof History.Gone<Snapshot> gone && !commit.describesRemoves()) {
      return gone.retyped();
    }
    replayed = previous.ifKept().orElse(replayed);
    return History.kept(FileChange.of(commit, previous.ifKept()));
  }

  private History<CommitChange> piecesOf(Commit commit, Predicate<DataFile> wanted) {
    return filesOf(commit)
        .flatMap(
            files ->
                piecesOf(
                    commit, files.stream().filter(change -> wanted.test(change.file())).toList()));
  }

  private History<CommitChange> piecesOf(Commit commit, List<FileChange> files) {
    List<Piece> pieces = new ArrayList<>();
    try {
      for (FileChange file : files) {
        pieces.addAll(file.pieces(latest.location(), scans.masks(), commit.version()));
      }
    } catch (FreshetException e) {
      if (e.getCause() instanceof NoSuchFileException missing) {
        return vacuumed(String.valueOf(missing.getFile()), commit.version());
      }
      throw e;
    }
    return History.kept(
        new CommitChange(
            commit.version(),
            commit.timeMillis(),
            pieces,
            List.of(),
            FileChange.netRows(files).orElse(0)));
  }

  /** These changes, if storage still has all their files. */
  public History<List<CommitChange>> present(List<CommitChange> changes) {
    scans.lookAhead(latest.location(), changes.stream().flatMap(CommitChange::files).toList());
    for (CommitChange change : changes) {
      for (DataFile file : change.files().toList()) {
        String location = file.location(latest.location());
        if (scans.exists(location)) {
          continue;
        }
        if (latest.entryOf(file).isPresent()) {
          throw Problems.damaged("the data file " + location, "it is missing", null);
        }
        return vacuumed(location, change.version());
      }
    }
    return History.kept(changes);
  }

  private <T> History<T> vacuumed(String file, long version) {
    return History.gone(
        latest.location(),
        History.Cause.FILES_VACUUMED,
        "version " + version + " needs " + file + ", which was vacuumed");
  }
}
