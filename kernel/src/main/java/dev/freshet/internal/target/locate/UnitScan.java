package dev.freshet.internal.target.locate;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Sizes;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Conversion;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Finds units by reading their columns from the files.
 *
 * @param units a relation of about so many, which lie within the bounds
 */
record UnitScan(StoredRows stored, String units, long count, Bounds bounds) {
  private static final int MOST_PARTITIONS_APART = 16;
  private static final long LEAST_ROWS_OF_A_PARTITION_APART = 500_000;

  /**
   * As {@link Locator#matches}, for the files at these places. Large partitions get a join each,
   * with a smaller hash table and fewer columns to compare.
   */
  String in(List<Integer> files, List<Column> read) {
    FileSet table = stored.table();
    List<SchemaField> partitioned =
        stored.unit().stream()
            .flatMap(column -> table.schema().find(column.name()).stream())
            .filter(SchemaField::isPartition)
            .toList();
    long most =
        Math.min(
            MOST_PARTITIONS_APART,
            table.at(files).liveRows().orElse(0) / LEAST_ROWS_OF_A_PARTITION_APART);
    Map<String, List<Integer>> parts =
        partitioned.isEmpty() || most == 0
            ? Map.of()
            : files.stream()
                .collect(groupingBy(file -> partitionOf(table.files().get(file), partitioned)));
    if (parts.isEmpty() || parts.size() > most) {
      return join(units, stored.unit(), files, read);
    }
    List<Column> rest = new ArrayList<>(stored.unit());
    partitioned.forEach(field -> rest.remove(field.column()));
    return parts.entrySet().stream()
        .map(
            part ->
                join(
                    "(from " + units + " where " + part.getKey() + ")",
                    rest,
                    part.getValue(),
                    read))
        .collect(joining(" union all "));
  }

  /** A condition that the columns have the file's values. */
  private static String partitionOf(DataFile file, List<SchemaField> fields) {
    return fields.stream()
        .map(
            field ->
                Sql.name(field.name())
                    + " is not distinct from "
                    + Conversion.partitionValue(field, file))
        .collect(joining(" and "));
  }

  private String join(
      String sought, List<Column> compared, List<Integer> files, List<Column> read) {
    FileSet some = stored.table().at(files);
    String rows =
        "(from %s where %s)"
            .formatted(stored.scan(files, read, stored.owned()), bounds.condition(some, read));
    boolean isLarger = some.liveRows().orElse(Long.MAX_VALUE) > count;
    return Sql.of(
            "select _fr_sought.*, _fr_stored._fr_row from {stored} _fr_stored join {units} _fr_sought on {same}")
        .with("stored", isLarger ? Sizes.sized(rows, read.size() + 1, 10 * count) : rows)
        .with("units", sought)
        .with(
            "same",
            compared.stream()
                .map(this::same)
                .collect(joining(" and ", "true and ", compared.isEmpty() ? "true" : "")))
        .build();
  }

  /** Plain equality lets DuckDB filter the scan by the sought values, and is much the faster. */
  private String same(Column column) {
    return "_fr_stored."
        + column.quoted()
        + (bounds.excludesNull(column) ? " = " : " is not distinct from ")
        + "_fr_sought."
        + column.quoted();
  }
}
