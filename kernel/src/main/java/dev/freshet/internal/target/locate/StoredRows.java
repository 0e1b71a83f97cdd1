package dev.freshet.internal.target.locate;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.KeyedRead;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.spi.Column;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The target or a state, for one load. A {@link Stored#ROW} is a file's place in the table's list
 * and a row number.
 */
public final class StoredRows implements Stored {
  /** An upsert whose rows have been located. */
  public record Upserted(
      Upsert upsert,
      Edit edit,
      SortedMap<Integer, RoaringBitmap> removals,
      Upsert.Located located) {}

  private final Scans scans;
  private final Locator locator;
  private final FileSet table;
  private final List<Column> columns;
  private final List<Column> unit;
  private final Scope owned;
  private final Scope scope;
  private final BitSet probed = new BitSet();
  private final List<String> located = new ArrayList<>();
  private boolean wasScanned;
  private @Nullable Upserted upserted;

  /**
   * Gives access to a table's rows.
   *
   * @param owned what the pipeline owns
   * @param scope what the load is about, within that
   */
  public StoredRows(
      Scans scans,
      Locator locator,
      FileSet table,
      List<Column> columns,
      List<Column> unit,
      Scope owned,
      Scope scope) {
    this.scans = scans;
    this.locator = locator;
    this.table = table;
    this.columns = columns;
    this.unit = unit;
    this.owned = owned.on(table.schema());
    this.scope = scope.on(table.schema());
  }

  @Override
  public boolean isEmpty() {
    return table.files().stream().noneMatch(owned.bounds().test(table.schema()));
  }

  @Override
  public String all() {
    wasScanned = true;
    return locator.all(this);
  }

  @Override
  public String find(String units) {
    Optional<String> matches = isEmpty() ? Optional.empty() : locator.matches(this, units);
    String found =
        scans
            .session()
            .materialize(
                matches.orElse("select *, null::bigint as _fr_row from " + units + " where false"));
    located.add(found);
    return found;
  }

  @Override
  public String read(String rows) {
    return read(rows, columns);
  }

  @Override
  public String read(String rows, List<Column> wanted) {
    return scans
        .session()
        .materialize("select * from " + at(positions("select _fr_row from " + rows), wanted));
  }

  public FileSet table() {
    return table;
  }

  public List<Column> columns() {
    return columns;
  }

  public List<Column> unit() {
    return unit;
  }

  public Scope owned() {
    return owned;
  }

  /** The places of the files that could not be ruled out. */
  public BitSet probed() {
    return probed;
  }

  /** What the load is about, within what is owned. */
  public Scope scope() {
    return scope;
  }

  /** The row numbers that a query of {@link Stored#ROW} gives, by the file's place. */
  public SortedMap<Integer, RoaringBitmap> positions(String query) {
    if (upserted != null && upserted.edit().removals().equals(Optional.of(query))) {
      return upserted.removals();
    }
    Positions positions = new Positions(table.files().size());
    scans
        .session()
        .forEachLongs(
            "select _fr_row::bigint from (" + query + ") where _fr_row is not null",
            table.liveRows().orElse(Long.MAX_VALUE),
            row -> positions.add(row[0]));
    return positions.byPlace();
  }

  /** As {@link Load#upsert}. */
  public Optional<Edit> upsert(Upsert upsert) {
    // Its rows are in no table, so none can stand for an edit's.
    wasScanned = true;
    Positions positions = new Positions(table.files().size());
    Optional<Upsert.Located> found = upsert.locate(this, locator, positions);
    if (found.isEmpty()) {
      return Optional.empty();
    }
    SortedMap<Integer, RoaringBitmap> removals = positions.byPlace();
    Edit edit = Edit.none().adding(upsert.additions());
    if (!removals.isEmpty()) {
      edit = edit.removing("from " + relationOf(removals));
    }
    upserted = new Upserted(upsert, edit, removals, found.get());
    return Optional.of(edit);
  }

  /** The upsert that gave this very edit, if one did. */
  public Optional<Upserted> upsertOf(Edit edit) {
    return Optional.ofNullable(upserted).filter(known -> known.edit().equals(edit));
  }

  /** Only a strategy that builds on an upsert has SQL read this. */
  private String relationOf(SortedMap<Integer, RoaringBitmap> positions) {
    return scans
        .session()
        .relationOf(
            List.of(ROW),
            positions.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum(),
            () ->
                positions.entrySet().stream()
                    .flatMap(
                        file ->
                            file.getValue().stream()
                                .mapToObj(row -> new long[] {position(file.getKey(), row)}))
                    .iterator());
  }

  /** A relation of some columns and {@link Stored#ROW} of the rows at these positions. */
  public String at(Map<Integer, RoaringBitmap> positions, List<Column> wanted) {
    return positioned(
        positions.entrySet().stream()
            .map(
                rows ->
                    Piece.only(
                        table.files().get(rows.getKey()), rows.getValue(), (long) rows.getKey()))
            .toList(),
        wanted,
        Scope.ALL);
  }

  /**
   * As {@link #at}, and without reading a file if those rows were located by these very columns.
   */
  public String recall(String query, Map<Integer, RoaringBitmap> positions, List<Column> wanted) {
    if (wasScanned || located.size() != 1 || !unit.containsAll(wanted)) {
      return at(positions, wanted);
    }
    long rows = positions.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    return rows == scans.session().count(located.get(0))
        ? located.get(0)
        : "(select * from " + located.get(0) + " semi join (" + query + ") using (_fr_row))";
  }

  /** A relation of some columns and {@link Stored#ROW} of every row that the load is about. */
  public String scanScope(List<Column> wanted) {
    return scan(candidates(scope.bounds()), wanted, owned.and(scope));
  }

  /** The places of the files that may hold an owned row within the bounds. */
  public List<Integer> candidates(Bounds bounds) {
    BitSet places = owned.bounds().and(bounds).places(table);
    probed.or(places);
    return places.stream().boxed().toList();
  }

  /**
   * A relation of some columns and {@link Stored#ROW} of the live rows of these files that are in a
   * part.
   */
  public String scan(List<Integer> files, List<Column> wanted, Scope part) {
    scans.masks().fetch(table.table(), files.stream().map(table.files()::get).toList());
    return positioned(
        files.stream()
            .map(
                file ->
                    Piece.except(
                        table.files().get(file),
                        scans.masks().of(table.table(), table.files().get(file)),
                        (long) file))
            .toList(),
        wanted,
        part);
  }

  /** A relation of all columns and {@link Stored#ROW} of the rows that the key index has found. */
  public String found(KeyedRead read) {
    return "(select %s, (_fr_file << 32) + _fr_row_number as _fr_row from %s)"
        .formatted(Sql.names(columns), read.rows(columns));
  }

  static long position(int file, int row) {
    return ((long) file << 32) + row;
  }

  private String positioned(List<Piece> pieces, List<Column> wanted, Scope part) {
    List<Column> read = part.columnsWith(wanted);
    String rows = scans.read(table, pieces, read, List.of("_fr_file"));
    String selected = wanted.stream().map(column -> column.quoted() + ", ").collect(joining());
    return "(select %s(_fr_file << 32) + _fr_row_number as _fr_row from %s %s where %s and %s)"
        .formatted(
            selected,
            rows,
            Scope.ROW,
            part.bounds().condition(table.schema(), read),
            part.condition());
  }
}
