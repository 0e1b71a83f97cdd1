package dev.freshet.internal.table.scan;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.table.FileSet;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.Optional;

/** Some columns of a table. Bounds are met by the key index where it pays, else by statistics. */
final class TableInput implements Input {
  private static final long MOST_BYTES_OF_A_ROW = 128;

  private final Scans scans;
  private final FileSet table;
  private final List<Column> columns;
  private List<Bounds> asked = List.of();
  private Optional<KeyedRead> answer = Optional.empty();

  TableInput(Scans scans, FileSet table, List<Column> columns) {
    this.scans = scans;
    this.table = table;
    this.columns = columns;
  }

  @Override
  public List<Field> fields() {
    return Field.of(columns);
  }

  @Override
  public String all() {
    return scans.live(table, columns);
  }

  @Override
  public long bytes() {
    return ScanSizes.within(table, columns, List.of(Bounds.ANY));
  }

  @Override
  public long bytesWithin(List<Bounds> anyOf) {
    return keyed(anyOf)
        .map(read -> read.bytes(columns) + ScanSizes.within(rest(read), columns, anyOf))
        .orElseGet(() -> ScanSizes.within(table, columns, anyOf));
  }

  @Override
  public long rowsWithin(List<Bounds> anyOf) {
    return keyed(anyOf)
        .map(read -> read.count() + ScanSizes.rowsWithin(rest(read), anyOf))
        .orElseGet(() -> ScanSizes.rowsWithin(table, anyOf));
  }

  @Override
  public boolean hasAtMost(long rows, List<Bounds> anyOf) {
    FileSet left = Bounds.prune(table, anyOf);
    return scans.index().limits().weighs()
        && left.files().size() <= 1
        && ScanSizes.rowsWithin(left, anyOf) <= rows
        && ScanSizes.within(left, columns, anyOf) <= rows * MOST_BYTES_OF_A_ROW;
  }

  @Override
  public long estimatedRows() {
    return ScanSizes.rows(table);
  }

  @Override
  public String within(List<Bounds> anyOf) {
    Optional<KeyedRead> keyed = keyed(anyOf);
    if (keyed.isEmpty()) {
      return scan(Bounds.prune(table, anyOf), anyOf);
    }
    KeyedRead read = keyed.get();
    return "(select %s from %s%s)"
        .formatted(
            Sql.names(columns),
            read.rows(columns),
            read.rest().isEmpty() ? "" : " union all from " + scan(rest(read), anyOf));
  }

  /** A read is weighed before it is made, and the index is asked once for both. */
  private Optional<KeyedRead> keyed(List<Bounds> anyOf) {
    if (!anyOf.equals(asked) && !columns.isEmpty()) {
      answer = KeyedRead.of(scans, table, anyOf);
      asked = anyOf;
    }
    return answer;
  }

  private FileSet rest(KeyedRead read) {
    return table.with(read.rest().stream().map(table.files()::get).toList());
  }

  private String scan(FileSet files, List<Bounds> anyOf) {
    String condition =
        anyOf.isEmpty()
            ? "false"
            : anyOf.stream()
                .map(bounds -> "(" + bounds.condition(files, columns) + ")")
                .collect(joining(" or "));
    return "(select * from " + scans.lookedUp(files, columns) + " where " + condition + ")";
  }
}
