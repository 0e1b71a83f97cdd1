package dev.freshet.internal.input.changes;

import dev.freshet.internal.duck.TappedRows;
import dev.freshet.internal.input.changes.ChangeListing.Listed;
import dev.freshet.internal.table.Commit;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.FileStats;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Values;
import dev.freshet.internal.table.Widening;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Holds commits' change files against what their data files allow. Writers have listed rows twice
 * and left rows out. A commit that fails is read from its data files, which costs more and is
 * exact, so a doubt is enough.
 */
final class ChangeAudit {
  /** Rows mostly differ in their first columns, so the others are read only if those repeat. */
  private static final int FIRST_COLUMNS = 3;

  private static final long MOST_BYTES_HELD = 16 << 20;

  /** Change files have no count, so their size must tell whether a tap can take their rows. */
  private static final long USUAL_BYTES_OF_A_ROW = 64;

  private static final Set<ColumnType> NARROW =
      Set.of(
          Primitive.INTEGER,
          Primitive.LONG,
          Primitive.DOUBLE,
          Primitive.TIMESTAMP,
          Primitive.TIMESTAMP_NTZ);

  private static final Set<String> LOST = Set.of("delete", "update_preimage");
  private static final Set<String> GAINED = Set.of("insert", "update_postimage");

  private final Scans scans;
  private final FileSet table;
  private final List<Column> used;

  /**
   * @param used the columns that will be read next, if that is known. Small files are then read
   *     once for both.
   */
  ChangeAudit(Scans scans, FileSet table, List<Column> used) {
    this.used = used;
    this.scans = scans;
    this.table = table;
  }

  /** By version, the rows gained less those lost, for the commits whose change files pass. */
  Map<Long, Long> netRowsOfSoundCommits(List<Commit> commits) {
    List<SchemaField> all =
        table.schema().fields().stream().filter(field -> field.unsupportedType() == null).toList();
    List<SchemaField> flat =
        all.stream().filter(field -> !field.isPartition() && field.members().isEmpty()).toList();
    Map<Long, List<Listed>> listed = new HashMap<>();
    List<Commit> doubted = commits;
    List<SchemaField> leading = leading(flat, commits);
    for (List<SchemaField> columns :
        Stream.of(leading, first(flat, 2 * FIRST_COLUMNS), all).distinct().toList()) {
      doubted.forEach(commit -> listed.remove(commit.version()));
      listed.putAll(list(doubted, columns, columns.equals(leading)));
      doubted =
          doubted.stream()
              .filter(commit -> repeats(listed.getOrDefault(commit.version(), List.of())))
              .toList();
    }
    Map<String, Long> records = recordsOfUncountedFiles(commits);
    Map<Long, Long> net = new HashMap<>();
    for (Commit commit : commits) {
      List<Listed> rows = listed.get(commit.version());
      List<FileChange> files = FileChange.of(commit, Optional.empty());
      if (rows != null
          && !repeats(rows)
          && addsUp(rows, files, records)
          && liesWithin(rows, files)) {
        net.put(commit.version(), count(rows, GAINED) - count(rows, LOST));
      }
    }
    return net;
  }

  /** Of files that are read just for this, numbers and times take half as long as a text. */
  private static List<SchemaField> leading(List<SchemaField> flat, List<Commit> commits) {
    long bytes =
        commits.stream().mapToLong(commit -> CommitChange.statedBy(commit, 0).bytes()).sum();
    List<SchemaField> narrow =
        flat.stream().filter(field -> NARROW.contains(field.type())).toList();
    return bytes > MOST_BYTES_HELD
            && narrow.size() >= FIRST_COLUMNS
            && narrow.stream().anyMatch(field -> Widening.isWholeNumber(field.type()))
        ? first(narrow, 2 * FIRST_COLUMNS)
        : first(flat, FIRST_COLUMNS);
  }

  private static List<SchemaField> first(List<SchemaField> fields, int count) {
    return fields.subList(0, Math.min(count, fields.size()));
  }

  private static boolean repeats(List<Listed> rows) {
    return rows.stream().anyMatch(Listed::repeats);
  }

  /**
   * A mask names the very rows that went. A file that is replaced may have had rows that were only
   * copied.
   */
  private static boolean addsUp(
      List<Listed> rows, List<FileChange> files, Map<String, Long> records) {
    long masked = 0;
    long removed = 0;
    long added = 0;
    for (FileChange change : files) {
      DataFile before = change.before();
      DataFile after = change.after();
      if (before != null && after != null) {
        masked += Math.max(0, after.deletedRows() - before.deletedRows());
        added += Math.max(0, before.deletedRows() - after.deletedRows());
        continue;
      }
      DataFile file = change.file();
      long stored = file.stats().records().orElseGet(() -> records.getOrDefault(file.id(), -1L));
      if (stored < 0) {
        return false;
      } else if (after == null) {
        removed += stored - file.deletedRows();
      } else {
        added += stored - file.deletedRows();
      }
    }
    long lost = count(rows, LOST);
    long gained = count(rows, GAINED);
    return rows.stream().mapToLong(Listed::rows).sum() == lost + gained
        && count(rows, Set.of("update_preimage")) == count(rows, Set.of("update_postimage"))
        && gained - lost == added - removed - masked
        && lost >= masked
        && lost <= masked + removed;
  }

  /**
   * Whether, by the statistics, some file on the right side of the commit can hold each extreme.
   */
  private static boolean liesWithin(List<Listed> rows, List<FileChange> files) {
    for (Listed listed : rows) {
      List<DataFile> side =
          files.stream()
              .filter(
                  change ->
                      (LOST.contains(listed.type()) ? change.before() : change.after()) != null)
              // Of a masked file's two entries, only the newer is sure to have its bounds.
              .map(FileChange::file)
              .toList();
      for (Map.Entry<SchemaField, List<Object>> column : listed.extremes().entrySet()) {
        for (Object value : column.getValue()) {
          if (side.stream()
              .noneMatch(file -> mayHold(file.stats().extent(column.getKey()), value))) {
            return false;
          }
        }
      }
    }
    return true;
  }

  private static boolean mayHold(FileStats.Extent extent, Object value) {
    return (extent.low() == null || Values.compare(extent.low(), value) <= 0)
        && (extent.high() == null || Values.compare(value, extent.high()) <= 0);
  }

  private static long count(List<Listed> rows, Set<String> types) {
    return rows.stream()
        .filter(listed -> types.contains(listed.type()))
        .mapToLong(Listed::rows)
        .sum();
  }

  /** By version. Empty if the files cannot be read by the newest schema. */
  private Map<Long, List<Listed>> list(
      List<Commit> commits, List<SchemaField> fields, boolean isFirstRead) {
    if (commits.isEmpty()) {
      return Map.of();
    }
    List<Column> columns = fields.stream().map(SchemaField::column).toList();
    Optional<SchemaField> bounded =
        fields.stream()
            .filter(
                field -> Widening.isWholeNumber(field.type()) || field.type() == Primitive.STRING)
            .findFirst();
    List<CommitChange> changes =
        commits.stream().map(commit -> CommitChange.statedBy(commit, 0)).toList();
    long bytes = changes.stream().mapToLong(CommitChange::bytes).sum();
    ChangeListing listing = new ChangeListing(scans.session(), columns, bounded);
    ChangeRows files = new ChangeRows(scans, table);
    try {
      if (!isFirstRead || used.isEmpty() || bytes > MOST_BYTES_HELD) {
        return listing.of(files.stated(changes, columns));
      }
      return bytes / USUAL_BYTES_OF_A_ROW > TappedRows.MOST
          ? listing.of(files.hold(changes, used, columns, UnaryOperator.identity()))
          : listing.onTheWay(noting -> files.hold(changes, used, columns, noting));
    } catch (FreshetException e) {
      // The fault may lie in a column that the pipeline does not read.
      if (Set.of(ErrorCode.SQL_FAILED, ErrorCode.UNSUPPORTED_FEATURE, ErrorCode.UNSUPPORTED_TYPE)
          .contains(e.code())) {
        return Map.of();
      }
      throw e;
    }
  }

  /** By id, the rows of those files whose actions have no count, and that are still there. */
  private Map<String, Long> recordsOfUncountedFiles(List<Commit> commits) {
    Map<String, DataFile> uncounted = new LinkedHashMap<>();
    for (Commit commit : commits) {
      for (FileChange change : FileChange.of(commit, Optional.empty())) {
        DataFile file = change.file();
        if ((change.before() == null || change.after() == null)
            && file.stats().records().isEmpty()
            && scans.exists(file.location(table.table()))) {
          uncounted.put(file.id(), file);
        }
      }
    }
    Map<String, Long> records = new HashMap<>();
    List<Piece> pieces = new ArrayList<>();
    for (DataFile file : uncounted.values()) {
      pieces.add(Piece.except(file, new RoaringBitmap(), (long) pieces.size()));
      records.put(file.id(), 0L);
    }
    if (!pieces.isEmpty()) {
      scans
          .session()
          .forEach(
              Sql.of("select _fr_place, count(*) from {rows} group by 1")
                  .with("rows", scans.read(table, pieces, List.of(), List.of("_fr_place")))
                  .build(),
              row -> records.put(pieces.get((int) row.number(0)).file().id(), row.number(1)));
    }
    return records;
  }
}
