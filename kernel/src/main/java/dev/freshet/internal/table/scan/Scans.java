package dev.freshet.internal.table.scan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toSet;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.LocalFiles;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Transfers;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Problems;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.delta.DeletionVectors;
import dev.freshet.internal.table.index.IndexAccess;
import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Makes relations of tables' files, for one session. */
public final class Scans {
  /** BIGINT: a row's number from the start of its file. */
  public static final String ROW_NUMBER = "_fr_row_number";

  private static final int MOST_READ_APART = 8;
  private static final int MOST_SCANS = 64;
  private static final int MOST_FETCHED_AHEAD = 256;

  /** DuckDB goes through a scan's list of partition values anew for each file. */
  private static final int MOST_IN_A_SCAN = 500;

  private static final Cache<FileInfo, FileCalendar> CALENDARS = Cache.ofSize(1000);
  private static final Cache<FileInfo, List<Field>> COLUMNS = Cache.ofSize(1000);

  private record Manner(
      FileCalendar calendar,
      FileVariants variants,
      boolean keepsRows,
      boolean wholeFile,
      int apart) {}

  /** What may be left unread. */
  private enum Skipping {
    ALL,
    /** Partitions, and row groups that DuckDB rules out by a plain filter. */
    BY_FILTERS,
    PARTITIONS
  }

  private final Session session;
  private final Skipping skipping;
  private final Storage storage;
  private final DeletionVectors masks;
  private final IndexAccess index;
  private final HeldFiles held;
  private final Set<String> present = new HashSet<>();

  public Scans(
      Session session, Storage storage, DeletionVectors masks, IndexAccess index, HeldFiles held) {
    this(session, storage, masks, index, held, Skipping.ALL);
  }

  private Scans(
      Session session,
      Storage storage,
      DeletionVectors masks,
      IndexAccess index,
      HeldFiles held,
      Skipping skipping) {
    this.held = held;
    this.index = index;
    this.skipping = skipping;
    this.session = session;
    this.storage = storage;
    this.masks = masks;
  }

  /**
   * For a second opinion, which must not share a fault of the statistics or of their use.
   *
   * @param isOfInterval whether the tables are read once for each interval, so that DuckDB must
   *     still narrow them by its filter
   */
  public Scans withoutPruning(boolean isOfInterval) {
    return new Scans(
        session,
        storage,
        masks,
        index,
        held,
        isOfInterval ? Skipping.BY_FILTERS : Skipping.PARTITIONS);
  }

  /** Whether bounds, statistics and indexes may be used to read less. */
  public boolean prunes() {
    return skipping == Skipping.ALL;
  }

  /** The same rows, with only the bounds that these scans may go by. */
  public Scope trusted(Scope scope, Schema schema) {
    return prunes() ? scope : scope.boundedByPartitions(schema);
  }

  public Session session() {
    return session;
  }

  public Storage storage() {
    return storage;
  }

  public IndexAccess index() {
    return index;
  }

  public DeletionVectors masks() {
    return masks;
  }

  /**
   * A schema's columns as SQL sees them. One that cannot be carried has a type that cannot be
   * stored.
   */
  public static List<Field> fields(Schema schema) {
    return schema.fields().stream()
        .map(
            field ->
                new Field(
                    field.name(),
                    field.unsupportedType() == null
                        ? field.type().sql()
                        : Types.standIn(field.unsupportedType())))
        .toList();
  }

  /** The schema's columns of these names. */
  public static List<Column> columns(Schema schema, List<Field> named) {
    return named.stream().map(field -> schema.get(field.name()).column()).toList();
  }

  /** Some columns of a table, to be read whole or in part. */
  public Input input(FileSet table, List<Column> columns) {
    return new TableInput(this, table, columns);
  }

  /** A relation of the rows that are not masked. */
  public String live(FileSet table, List<Column> columns) {
    return unnumbered(table, unmasked(table), columns, List.of());
  }

  /** As {@link #live}, for files that later runs may well look into again. */
  String lookedUp(FileSet table, List<Column> columns) {
    return prunes() ? held.live(this, table, columns) : live(table, columns);
  }

  /** The rows of each file that are not masked. */
  public List<Piece> unmasked(FileSet table) {
    masks.fetch(table.table(), table.files());
    return table.files().stream()
        .map(file -> Piece.except(file, masks.of(table.table(), file)))
        .toList();
  }

  /**
   * Asks after remote files all at once, so that {@link #exists} need not. A small one is fetched
   * instead, since it is about to be read.
   */
  public void lookAhead(String table, List<DataFile> files) {
    Map<Boolean, List<FileInfo>> isSmall =
        files.stream()
            .map(file -> file.info(table))
            .filter(file -> storage.isRemote(file.location()) && !present.contains(file.location()))
            .distinct()
            .collect(
                partitioningBy(
                    file ->
                        files.size() <= MOST_FETCHED_AHEAD
                            && file.size() > 0
                            && file.size() <= Storage.SMALL_FILE_BYTES));
    try {
      List<FileInfo> small = isSmall.getOrDefault(true, List.of());
      if (!small.isEmpty()) {
        session.onClose(storage.localize(small, Optional.empty()).release());
        small.forEach(file -> present.add(file.location()));
      }
      Transfers.atOnce(
              isSmall.getOrDefault(false, List.of()), file -> storage.stat(file.location()))
          .forEach(found -> found.ifPresent(file -> present.add(file.location())));
    } catch (NoSuchFileException | EOFException e) {
      // Whoever needs that file will find out, and knows what it means.
    } catch (IOException e) {
      throw Problems.storage(table, e);
    }
  }

  public boolean exists(String file) {
    try {
      return present.contains(file) || storage.stat(file).isPresent();
    } catch (IOException e) {
      throw Problems.storage(file, e);
    }
  }

  /** The number of rows that are not masked. */
  public long count(FileSet table) {
    return table
        .liveRows()
        .orElseGet(() -> session.count(read(table, unmasked(table), List.of(), List.of())));
  }

  /**
   * A relation of the pieces' rows: the columns, a BIGINT for each tag, and {@link #ROW_NUMBER}.
   *
   * @param table gives the location and the schema; its files are not looked at
   */
  public String read(FileSet table, List<Piece> pieces, List<Column> columns, List<String> tags) {
    return read(table, pieces, columns, tags, true);
  }

  /** As {@link #read}, without the row number. */
  public String unnumbered(
      FileSet table, List<Piece> pieces, List<Column> columns, List<String> tags) {
    return read(table, pieces, columns, tags, false);
  }

  private String read(
      FileSet table, List<Piece> pieces, List<Column> columns, List<String> tags, boolean numbers) {
    List<SchemaField> fields = columns.stream().map(column -> carried(table, column)).toList();
    if (pieces.isEmpty()) {
      List<Field> all = new ArrayList<>(Field.of(columns));
      tags.forEach(tag -> all.add(new Field(tag, "BIGINT")));
      if (numbers) {
        all.add(new Field(ROW_NUMBER, "BIGINT"));
      }
      return Field.noRows(all);
    }
    pieces.forEach(
        piece -> session.expect(piece.file().stats().records().orElse(0), piece.file().size()));
    List<FileInfo> files = pieces.stream().map(piece -> piece.file().info(table.table())).toList();
    List<String> paths = localize(table, files, fields);
    boolean hasDates =
        fields.stream().anyMatch(field -> !field.isPartition() && FileCalendar.concerns(field));
    Map<Manner, ParquetScan> scans = new LinkedHashMap<>();
    for (int i = 0; i < pieces.size(); i++) {
      Piece piece = pieces.get(i);
      FileCalendar calendar = hasDates ? calendar(files.get(i), paths.get(i)) : FileCalendar.MODERN;
      FileVariants variants = variants(files.get(i), paths.get(i), fields);
      // Row numbers skip row groups best when each file has a filter of its own.
      boolean isApart = pieces.size() <= MOST_READ_APART || ScanSizes.hasGroups(piece.file());
      int apart = piece.keepsRows() && isApart ? i % MOST_SCANS : -1 - i / MOST_IN_A_SCAN;
      ParquetScan scan =
          scans.computeIfAbsent(
              new Manner(calendar, variants, piece.keepsRows(), piece.isWholeFile(), apart),
              manner ->
                  new ParquetScan(
                      table.schema(), new ArrayList<>(), new ArrayList<>(), calendar, variants));
      scan.pieces().add(piece);
      scan.localPaths().add(paths.get(i));
    }
    return "("
        + scans.values().stream()
            .map(
                scan ->
                    scan.query(
                        session,
                        table.table(),
                        fields,
                        tags,
                        numbers,
                        skipping != Skipping.PARTITIONS))
            .collect(joining(" union all "))
        + ")";
  }

  /** Refuses files whose rows would not come out of a scan as they are, and so cannot be copied. */
  public void requireCopyable(FileSet table, List<DataFile> copied) {
    List<SchemaField> fields =
        table.schema().fields().stream().filter(SchemaField::hasVariants).toList();
    if (fields.isEmpty()) {
      return;
    }
    List<FileInfo> files = copied.stream().map(file -> file.info(table.table())).toList();
    List<String> paths = localize(table, files, fields);
    for (int i = 0; i < files.size(); i++) {
      FileVariants variants = variants(files.get(i), paths.get(i), fields);
      for (SchemaField field : fields) {
        variants.requireNoJsonNull(session, files.get(i).location(), paths.get(i), field);
      }
    }
  }

  private FileVariants variants(FileInfo file, String localPath, List<SchemaField> fields) {
    return fields.stream().noneMatch(SchemaField::hasVariants)
        ? FileVariants.NONE
        : FileVariants.of(
            file.location(),
            COLUMNS.get(file, () -> FileVariants.columnsOf(session, localPath)),
            fields);
  }

  private List<String> localize(FileSet table, List<FileInfo> files, List<SchemaField> fields) {
    Set<String> names =
        fields.stream()
            .filter(field -> !field.isPartition())
            .map(SchemaField::physicalName)
            .collect(toSet());
    try {
      LocalFiles local =
          storage.localize(
              files, table.schema().matchesById() ? Optional.empty() : Optional.of(names));
      session.onClose(local.release());
      return local.paths();
    } catch (IOException e) {
      throw unreadable(table.table(), e);
    }
  }

  private FileCalendar calendar(FileInfo file, String localPath) {
    return CALENDARS.get(
        file,
        () -> {
          try {
            return FileCalendar.of(session, localPath);
          } catch (IOException e) {
            throw unreadable(file.location(), e);
          }
        });
  }

  private static FreshetException unreadable(String place, IOException failure) {
    if (failure instanceof EOFException) {
      return Problems.damaged(
          "a data file of " + place, String.valueOf(failure.getMessage()), failure);
    }
    return failure instanceof NoSuchFileException missing
        ? Problems.damaged("the data file " + missing.getFile(), "it is missing", failure)
        : Problems.storage(place, failure);
  }

  private static SchemaField carried(FileSet table, Column column) {
    SchemaField field = table.schema().get(column.name());
    if (field.unsupportedType() != null) {
      throw new FreshetException(
          ErrorCode.UNSUPPORTED_TYPE,
          "column '"
              + field.name()
              + "' of "
              + table.table()
              + " has the type "
              + field.unsupportedType()
              + ", which Freshet cannot carry.",
          "Leave it out, as in: select * exclude (" + column.quoted() + ").");
    }
    return field;
  }
}
