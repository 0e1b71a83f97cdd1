package dev.freshet.internal.table.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.Compression;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.StatsColumn;
import dev.freshet.internal.table.Table;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import io.delta.kernel.TableManager;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.data.DefaultRowBasedColumnarBatch;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.snapshot.LogSegment;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.FileStatus;
import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Has Kernel load one table's snapshots, read its log's files and encode its checkpoints. */
final class KernelLog {
  private static final StructType FILE_ACTIONS =
      new StructType().add("add", ActionReplay.ADD).add("remove", ActionReplay.ENTRY);

  private final Storage storage;
  private final Table owner;
  private final LogReads reads;
  private final String table;

  KernelLog(Storage storage, Table owner, LogReads reads) {
    this.reads = reads;
    this.storage = storage;
    this.owner = owner;
    this.table = owner.location();
  }

  Snapshot load(long version) {
    SnapshotImpl snapshot = replay(version);
    return new Snapshot(
        owner,
        version,
        definition(snapshot),
        snapshot.getLogSegment().getCheckpointVersionOpt().orElse(-1L),
        () -> files(snapshot));
  }

  long highestRowId(long version) {
    SnapshotImpl snapshot = replay(version);
    return translated(() -> snapshot.getDomainMetadata(RowIdRanges.DOMAIN))
        .map(RowIdRanges::highestIn)
        .orElse(-1L);
  }

  /** Writes a checkpoint of this version, unless there is one. */
  void checkpoint(long version, long nowMillis) {
    SnapshotImpl snapshot = replay(version);
    Definition definition = definition(snapshot);
    KernelRules.requireWritable(table, definition);
    long retention =
        translated(() -> TableConfig.TOMBSTONE_RETENTION.fromMetadata(snapshot.getMetadata()));
    CheckpointRows layout = new CheckpointRows(definition, nowMillis - retention);
    List<Row> rows = new ArrayList<>();
    forEachAction(
        snapshot,
        CheckpointRows.ACTIONS,
        (add, file) -> rows.add(layout.ofAdd(add, file)),
        other -> layout.of(other).ifPresent(rows::add));
    String log = table + "/_delta_log/";
    try {
      storage.create(
          log + LogEntries.padded(version) + ".checkpoint.parquet",
          translated(() -> parquet(layout.schema(), rows, definition)));
      storage.replace(
          log + "_last_checkpoint",
          (Json.object().put("version", version).put("size", rows.size()) + "\n").getBytes(UTF_8));
    } catch (FileAlreadyExistsException e) {
      // Another writer was first.
    } catch (IOException e) {
      throw Problems.storage(table + "/_delta_log", e);
    }
  }

  private byte[] parquet(StructType schema, List<Row> rows, Definition definition)
      throws IOException {
    List<StorageIo.Write> written = new ArrayList<>();
    Map<String, String> settings =
        Compression.of(definition.metadata())
            .map(codec -> Map.of("parquet.compression", codec.name()))
            .orElse(Map.of());
    FilteredColumnarBatch batch =
        new FilteredColumnarBatch(new DefaultRowBasedColumnarBatch(schema, rows), Optional.empty());
    new QuietEngine(new StorageIo(storage, table, written::add, settings))
        .getParquetHandler()
        .writeParquetFileAtomically(
            StorageIo.ROOT + "/checkpoint", Utils.singletonCloseableIterator(batch));
    return written.get(0).content();
  }

  private SnapshotImpl replay(long version) {
    return translated(
        () ->
            (SnapshotImpl)
                TableManager.loadSnapshot(StorageIo.ROOT).atVersion(version).build(engine()));
  }

  private Definition definition(SnapshotImpl snapshot) {
    return translated(
        () -> {
          Optional<String> clustering =
              snapshot.getProtocol().getWriterFeatures().contains("clustering")
                  ? snapshot.getDomainMetadata(LogEntries.CLUSTERING)
                  : Optional.empty();
          return KernelRules.definition(
              snapshot.getMetadata(),
              snapshot.getProtocol(),
              clustering.map(LogEntries::clustering).orElse(List.of()));
        });
  }

  private List<DataFile> files(SnapshotImpl snapshot) {
    List<DataFile> files = new ArrayList<>();
    forEachAction(snapshot, FILE_ACTIONS, (add, file) -> files.add(file), tombstone -> {});
    files.sort(Comparator.comparingLong(DataFile::modifiedMillis).thenComparing(DataFile::path));
    return files;
  }

  /**
   * Gives each live file, with its statistics in whichever form they were kept, and each other
   * action.
   */
  private void forEachAction(
      SnapshotImpl snapshot,
      StructType kinds,
      BiConsumer<Row, DataFile> adds,
      Consumer<ActionReplay.Action> others) {
    List<ActionReplay.Action> withoutStats = new ArrayList<>();
    read(
        snapshot.getLogSegment().allLogFilesReversed(),
        kinds,
        action -> {
          if (!action.kind().equals("add")) {
            others.accept(action);
          } else if (action.isFromCheckpoint()
              && ActionReplay.text(action.row(), "stats") == null) {
            withoutStats.add(action);
          } else {
            adds.accept(action.row(), ActionReplay.file(action.row()));
          }
        });
    Map<Object, String> stats =
        withoutStats.isEmpty() ? Map.of() : structStats(snapshot.getLogSegment());
    for (ActionReplay.Action add : withoutStats) {
      adds.accept(
          add.row(), ActionReplay.file(add.row()).withStats(stats.get(ActionReplay.subject(add))));
    }
  }

  /** By file, the statistics that a checkpoint has as a struct, in the types of its own version. */
  private Map<Object, String> structStats(LogSegment segment) {
    Schema schema = definition(replay(segment.getCheckpointVersionOpt().orElseThrow())).schema();
    StructStats struct = new StructStats(StatsColumn.all(schema));
    StructType add = ActionReplay.ENTRY.add(StructStats.FIELD, struct.type());
    int at = add.indexOf(StructStats.FIELD);
    Map<Object, String> stats = new HashMap<>();
    try {
      read(
          segment.getCheckpoints(),
          new StructType().add("add", add),
          action -> {
            if (!action.row().isNullAt(at)) {
              stats.put(ActionReplay.subject(action), struct.toJson(action.row().getStruct(at)));
            }
          });
      return stats;
    } catch (FreshetException e) {
      // The files have just been read, so it is the struct's shape that is unknown.
      if (e.code().equals(ErrorCode.FILE_DAMAGED)
          || e.code().equals(ErrorCode.UNSUPPORTED_FEATURE)) {
        LoggerFactory.getLogger(KernelLog.class)
            .warn("The checkpoint's statistics of {} cannot be read", table, e);
        return Map.of();
      }
      throw e;
    }
  }

  private void read(
      List<FileStatus> files, StructType kinds, Consumer<ActionReplay.Action> consumer) {
    translated(
        () -> {
          ActionReplay.forEach(engine(), files, kinds, consumer);
          return true;
        });
  }

  private Engine engine() {
    return new QuietEngine(new StorageIo(storage, table, reads));
  }

  /** Kernel spells the log's file names in the digits of the default locale. */
  static void requireAsciiDigits() {
    Locale locale = Locale.getDefault(Locale.Category.FORMAT);
    if (DecimalFormatSymbols.getInstance(locale).getZeroDigit() != '0') {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          "Delta Kernel cannot read a log while the JVM formats numbers in the digits of "
              + locale.toLanguageTag()
              + ".",
          "Call Locale.setDefault(Locale.Category.FORMAT, Locale.ROOT) first, or start Java with -Duser.language.format=en.");
    }
  }

  private <T> T translated(Callable<T> work) {
    requireAsciiDigits();
    try {
      return work.call();
    } catch (Exception e) {
      throw translate(e);
    }
  }

  private FreshetException translate(Exception failure) {
    String reason = String.valueOf(failure.getMessage()).replace(StorageIo.ROOT, table);
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof FreshetException known) {
        return known;
      }
      if (cause instanceof IOException io && isFromStorage(io)) {
        return Problems.storage(table + "/_delta_log", io);
      }
    }
    if (Thread.currentThread().isInterrupted()) {
      return Problems.storage(table, new InterruptedIOException());
    }
    if (failure.getClass().getSimpleName().startsWith("Unsupported")
        || reason.contains("catalogManaged")
        || reason.contains("not supported")) {
      return KernelRules.unsupported(table, reason);
    }
    return Problems.damaged("the log of " + table, reason, failure);
  }

  private static boolean isFromStorage(IOException failure) {
    return !(failure instanceof EOFException)
        && !(failure instanceof NoSuchFileException)
        && Stream.of(failure.getStackTrace())
            .anyMatch(frame -> frame.getClassName().startsWith(StorageIo.class.getName()));
  }
}
