package dev.freshet.internal.table.delta;

import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.ShortReads;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.CommitDraft;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import io.delta.kernel.commit.CommitFailedException;
import io.delta.kernel.commit.CommitMetadata;
import io.delta.kernel.commit.Committer;
import io.delta.kernel.data.Row;
import io.delta.kernel.exceptions.KernelEngineException;
import io.delta.kernel.internal.actions.CommitInfo;
import io.delta.kernel.internal.commit.DefaultFileSystemManagedTableOnlyCommitter;
import io.delta.kernel.internal.util.Tuple2;
import io.delta.kernel.internal.util.Utils;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Commits through Kernel's {@link Committer}. Kernel's transaction refuses masks beside a change
 * feed and schema changes without column mapping, so the actions are Freshet's own. Its log stores
 * can lose a commit in a race, so the entry appears by {@link Storage#create}.
 */
final class LogWriter {
  private static final Committer COMMITTER = DefaultFileSystemManagedTableOnlyCommitter.INSTANCE;

  private final Storage storage;
  private final String table;
  private final Consumer<byte[]> written;

  LogWriter(Storage storage, String table, Consumer<byte[]> written) {
    this.written = written;
    this.storage = storage;
    this.table = table;
  }

  /** As {@link Table#commit}. */
  OptionalLong commit(Optional<Snapshot> base, CommitDraft draft, RowIdRanges files, long now) {
    KernelLog.requireAsciiDigits();
    CommitMetadata commit = describe(base, draft, now);
    List<Row> actions = ActionRows.of(commit, files.files(), draft.changesData());
    files
        .domain()
        .ifPresent(highest -> actions.add(ActionRows.domain(RowIdRanges.DOMAIN, highest)));
    try {
      return OptionalLong.of(
          COMMITTER
              .commit(
                  new QuietEngine(new StorageIo(storage, table, this::create, Map.of())),
                  Utils.toCloseableIterator(actions.iterator()),
                  commit)
              .getCommitLogData()
              .getFileStatus()
              .getSize());
    } catch (CommitFailedException e) {
      if (e.isConflict()) {
        return OptionalLong.empty();
      }
      throw Problems.storage(
          LogEntries.location(table, commit.getVersion()),
          e.getCause() instanceof IOException cause ? cause : new IOException(e));
    } catch (KernelEngineException e) {
      throw e.getCause() instanceof RuntimeException ours ? ours : e;
    }
  }

  private static CommitMetadata describe(Optional<Snapshot> base, CommitDraft draft, long now) {
    Optional<Definition> read = base.map(Snapshot::definition);
    long version = base.map(Snapshot::version).orElse(-1L) + 1;
    Definition next = draft.definition();
    Optional<Long> time = Optional.empty();
    if (next.timesCommits()) {
      long previous = base.map(snapshot -> snapshot.commit().orElseThrow().timeMillis()).orElse(0L);
      time = Optional.of(Math.max(now, previous + 1));
      if (read.isPresent() && !read.get().timesCommits()) {
        // Readers must know that the earlier commits have no such time.
        next =
            next.with(
                next.metadata()
                    .withProperty(
                        "delta.inCommitTimestampEnablementVersion", Long.toString(version))
                    .withProperty(
                        "delta.inCommitTimestampEnablementTimestamp", time.get().toString()));
      }
    }
    return new CommitMetadata(
        version,
        StorageIo.ROOT + "/_delta_log",
        new CommitInfo(
            time,
            now,
            Optional.of(Commit.ENGINE),
            Optional.of(draft.operation()),
            draft.parameters(),
            Optional.of(false),
            Optional.of(UUID.randomUUID().toString()),
            draft.metrics()),
        List.of(),
        Map::of,
        read.map(
            was ->
                new Tuple2<>(
                    KernelRules.kernel(was.protocol()), KernelRules.kernel(was.metadata()))),
        changed(read.map(Definition::protocol), next.protocol()).map(KernelRules::kernel),
        changed(read.map(Definition::metadata), next.metadata()).map(KernelRules::kernel),
        Optional.empty());
  }

  private static <T> Optional<T> changed(Optional<T> read, T next) {
    return read.equals(Optional.of(next)) ? Optional.empty() : Optional.of(next);
  }

  /** Throws {@link FileAlreadyExistsException} only if the entry is another writer's. */
  private void create(StorageIo.Write entry) throws IOException {
    try {
      storage.create(entry.file(), entry.content());
    } catch (IOException failure) {
      // Even "already exists" can be the store's retry meeting its own first try.
      byte[] stored = readBack(entry.file(), failure).orElseThrow(() -> failure);
      if (!Arrays.equals(stored, entry.content())) {
        throw new FileAlreadyExistsException(entry.file());
      }
    }
    written.accept(entry.content());
  }

  private Optional<byte[]> readBack(String entry, IOException failure) {
    // An interrupt must not stop this read.
    boolean interrupted = Thread.interrupted();
    try {
      Optional<FileInfo> file = storage.stat(entry);
      return file.isEmpty() ? Optional.empty() : Optional.of(ShortReads.whole(storage, file.get()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new FreshetException(
          ErrorCode.COMMIT_UNKNOWN,
          "writing " + entry + " failed (" + failure + "), and it cannot be read back (" + e + ").",
          "The table is whole either way. Run again: the run goes on from whichever state it finds.",
          e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
