package dev.freshet.internal.target.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.changes.ChangeRows;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.table.Compression;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.Metadata;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.StatsColumn;
import dev.freshet.internal.table.scan.Conversion;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has DuckDB write rows as a table's Parquet files, and describes them for the log. */
public final class ParquetWriter {
  /** The size of a full data file. */
  public static final long FILE_BYTES = 128L << 20;

  private static final int ROW_GROUP_ROWS = 122_880;

  /** A row group is held in memory whole, so wide rows must end it early. */
  private static final long ROW_GROUP_BYTES = 48L << 20;

  /** Its files are smaller than Snappy's, and quicker both to write and to read. */
  private static final String FAST_ZSTD = Compression.ZSTD + ", compression_level -3";

  private static final int MOST_PARTITIONS_APART = 8;
  static final int FEW_ROWS = 2048;

  /**
   * The rows of one COPY.
   *
   * @param partition the one that they lie in, if that is known
   */
  private record Batch(String rows, @Nullable Map<String, String> partition, boolean keepsOrder) {}

  /** How many rows there may be. */
  public enum Amount {
    /** So few that they are written before a flush could help. They keep their order. */
    FEW,
    /** About a file's worth at most. The rows keep their order. */
    BOUNDED,
    /** Any number. Files are cut by size, which loses the order. */
    UNBOUNDED
  }

  private final Session session;
  private final NewFiles made;
  private final Schema schema;
  private final String folder;
  private final List<SchemaField> partitions;
  private final List<SchemaField> stored;
  private final List<StatsColumn> indexed;
  private final String compression;

  private ParquetWriter(
      Session session,
      NewFiles made,
      Schema schema,
      String folder,
      List<String> partitionColumns,
      List<StatsColumn> indexed,
      Optional<Compression> compression) {
    this.session = session;
    this.made = made;
    this.schema = schema;
    this.folder = folder;
    this.partitions = partitionColumns.stream().map(schema::get).toList();
    this.stored = schema.fields().stream().filter(field -> !field.isPartition()).toList();
    this.indexed = indexed;
    this.compression =
        compression
            .map(Compression::name)
            .orElse(made.isRemote() ? Compression.ZSTD.name() : FAST_ZSTD);
  }

  /** For rows that are new to the table. */
  static ParquetWriter ofData(Session session, NewFiles made, Definition table) {
    return ofData(session, made, table, table.schema());
  }

  /** For rows that were in the table before, as {@link RowTracking} gives them. */
  public static ParquetWriter ofTracked(Session session, NewFiles made, Definition table) {
    return ofData(session, made, table, new RowTracking(table).schema());
  }

  private static ParquetWriter ofData(
      Session session, NewFiles made, Definition table, Schema schema) {
    return new ParquetWriter(
        session,
        made,
        schema,
        "",
        table.metadata().partitionColumns(),
        StatsColumn.of(table),
        Compression.of(table.metadata()));
  }

  static ParquetWriter ofChanges(Session session, NewFiles made, Metadata table) {
    return new ParquetWriter(
        session,
        made,
        table.schema().plus(ChangeRows.CHANGE_TYPE),
        "_change_data/",
        table.partitionColumns(),
        List.of(),
        Compression.of(table));
  }

  static ParquetWriter ofState(Session session, NewFiles made, Schema schema) {
    return new ParquetWriter(
        session, made, schema, StateWriter.FOLDER + "/", List.of(), List.of(), Optional.empty());
  }

  /** Writes a relation that has every column of the table, with its type. No rows give no file. */
  public List<DataFile> write(String rows, Amount amount) {
    return write(List.of(new Batch(rows, null, true)), Column::quoted, amount);
  }

  /** Writes rows that are known to lie in one partition as one file, strictly in their order. */
  public List<DataFile> writeInto(Map<String, String> partition, String rows) {
    return write(List.of(new Batch(rows, partition, true)), Column::quoted, Amount.BOUNDED);
  }

  /** Writes the values that {@link RowChecks#fitting} selects. */
  List<DataFile> writeFitted(String rows, Function<Column, String> value, Amount amount) {
    Batch all = new Batch(rows + " " + RowChecks.GIVEN, null, true);
    return write(List.of(all), value, amount);
  }

  /** As {@link #writeFitted} and {@link #writeInto} in one, for at most so many rows. */
  List<DataFile> writeFittedInto(
      Map<String, String> partition, String rows, Function<Column, String> value, long most) {
    Batch all = new Batch(rows + " " + RowChecks.GIVEN, partition, true);
    return write(List.of(all), value, most <= FEW_ROWS ? Amount.FEW : Amount.BOUNDED);
  }

  /**
   * As {@link #writeFittedInto}, for few rows whose partition is asked for only once they are
   * written. Empty, with no file left, if they turn out to have no common one.
   */
  Optional<List<DataFile>> writeFittedHoping(
      Supplier<Optional<Map<String, String>>> partition,
      String rows,
      Function<Column, String> value) {
    try (Staging staging = made.newStaging()) {
      Batch all = new Batch(rows + " " + RowChecks.GIVEN, Map.of(), true);
      List<Row> written = write(all, value, staging, Amount.FEW);
      Optional<List<DataFile>> files = partition.get().map(values -> publish(written, values));
      made.published();
      return files;
    }
  }

  /**
   * As {@link #writeFitted}, for many rows that are cheap to read again. DuckDB takes twice as long
   * if it has to partition them itself, and loses their order too.
   */
  List<DataFile> writeApart(String rows, Function<Column, String> value, Amount amount) {
    String from = rows + " " + RowChecks.GIVEN;
    List<String> expressions = partitionExpressions(value);
    List<Row> found =
        partitions.isEmpty()
            ? List.of()
            : session.rows(
                "select columns(*)::varchar from (select distinct %s from %s) limit %s"
                    .formatted(String.join(", ", expressions), from, MOST_PARTITIONS_APART + 1));
    if (found.isEmpty() || found.size() > MOST_PARTITIONS_APART) {
      return writeFitted(rows, value, amount);
    }
    List<Batch> batches = new ArrayList<>();
    for (Row row : found) {
      Map<String, String> partition = new HashMap<>();
      StringJoiner tests = new StringJoiner(" and ", from + " where ", "");
      for (int i = 0; i < partitions.size(); i++) {
        String text = row.textOrNull(i);
        partition.put(partitions.get(i).physicalName(), Partitions.value(partitions.get(i), text));
        tests.add(
            "(" + expressions.get(i) + (text == null ? ") is null" : ") = " + Sql.text(text)));
      }
      batches.add(new Batch(tests.toString(), partition, false));
    }
    return write(batches, value, amount);
  }

  private List<DataFile> write(List<Batch> batches, Function<Column, String> value, Amount amount) {
    try (Staging staging = made.newStaging()) {
      Supplier<List<List<Row>>> writing =
          () -> batches.stream().map(batch -> write(batch, value, staging, amount)).toList();
      List<List<Row>> written =
          made.isRemote() || amount == Amount.FEW
              ? writing.get()
              : FlushAhead.during(staging, writing);
      List<DataFile> files = new ArrayList<>();
      for (int i = 0; i < batches.size(); i++) {
        files.addAll(publish(written.get(i), batches.get(i).partition()));
      }
      made.published();
      return files;
    }
  }

  private List<String> partitionExpressions(Function<Column, String> value) {
    return partitions.stream()
        .map(field -> Partitions.expression(field, value.apply(field.column())))
        .toList();
  }

  private List<Row> write(
      Batch batch, Function<Column, String> value, Staging staging, Amount amount) {
    String query = select(batch, value);
    Function<String, List<Row>> copy = rows -> session.rows(copy(rows, batch, staging, amount));
    return splits(batch)
        ? PartitionGroups.write(session, query, partitionNames(), amount, copy)
        : copy.apply(query);
  }

  private boolean splits(Batch batch) {
    return batch.partition() == null && !partitions.isEmpty();
  }

  private String partitionNames() {
    return IntStream.range(0, partitions.size()).mapToObj(i -> "_fr_p" + i).collect(joining(", "));
  }

  private String select(Batch batch, Function<Column, String> value) {
    List<String> selected = new ArrayList<>();
    for (SchemaField field : stored) {
      String physical = Conversion.toPhysical(value.apply(field.column()), field);
      String name = Sql.name(field.physicalName());
      selected.add(physical.equals(name) ? name : physical + " as " + name);
    }
    if (splits(batch)) {
      List<String> expressions = partitionExpressions(value);
      IntStream.range(0, partitions.size())
          .forEach(i -> selected.add(expressions.get(i) + " as _fr_p" + i));
    }
    return "select " + String.join(", ", selected) + " from " + batch.rows();
  }

  private String copy(String query, Batch batch, Staging staging, Amount amount) {
    List<String> options =
        new ArrayList<>(
            List.of(
                "format parquet",
                "return_stats",
                "compression " + compression,
                // Large dictionaries and bloom filters nearly double the time to write random
                // values, for no gain. For few rows, even a small one costs more than it saves.
                "dictionary_size_limit " + (amount == Amount.FEW ? 0 : 2000),
                "write_bloom_filter false"));
    if (amount != Amount.FEW) {
      // A thread encodes only the row groups that it has filled by itself.
      options.add("row_group_size " + (batch.keepsOrder() ? ROW_GROUP_ROWS : ROW_GROUP_ROWS / 2));
      options.add("row_group_size_bytes " + ROW_GROUP_BYTES);
    }
    if (splits(batch)) {
      // A value may be too long for a folder's name.
      options.add("hive_file_pattern false");
      options.add("partition_by (" + partitionNames() + ")");
    }
    List<SchemaField> variants =
        stored.stream().filter(field -> field.type() == ColumnType.Primitive.VARIANT).toList();
    if (!variants.isEmpty()) {
      // DuckDB would shred them, which few tables allow.
      options.add(
          "shredding {"
              + Sql.each(variants, field -> Sql.text(field.physicalName()) + ": 'NULL'")
              + "}");
    }
    if (amount == Amount.UNBOUNDED) {
      options.add("file_size_bytes " + FILE_BYTES);
    }
    if (schema.fields().get(0).id() != 0) {
      options.add("field_ids {" + fieldIds(stored) + "}");
    }
    boolean isOneFile = !splits(batch) && amount != Amount.UNBOUNDED;
    options.add(
        isOneFile
            ? "use_tmp_file false"
            : "overwrite_or_ignore, filename_pattern '" + staging.prefix() + "-{uuid}'");
    if (isOneFile && !batch.keepsOrder()) {
      options.add("preserve_order false");
    }
    String name = isOneFile ? "/" + staging.prefix() + session.newName() + ".parquet" : "";
    return "copy (%s) to %s (%s)"
        .formatted(query, Sql.text(staging.folder() + name), String.join(", ", options));
  }

  private List<DataFile> publish(List<Row> written, @Nullable Map<String, String> partition) {
    return written.stream()
        .filter(file -> file.number(1) > 0)
        .map(file -> publish(file, partition))
        .toList();
  }

  private DataFile publish(Row written, @Nullable Map<String, String> partition) {
    Map<String, String> values = new HashMap<>();
    StringBuilder path = new StringBuilder(folder);
    for (int i = 0; i < partitions.size(); i++) {
      SchemaField field = partitions.get(i);
      String value =
          partition != null
              ? field.valueIn(partition)
              : Partitions.value(
                  field, ((Map<?, ?>) requireNonNull(written.get(5))).get("_fr_p" + i));
      values.put(field.physicalName(), value);
      path.append(Partitions.folder(field.physicalName(), value));
    }
    path.append("part-").append(UUID.randomUUID()).append(".parquet");
    made.publish(written.text(0), made.table() + "/" + path, written.number(2));
    String stats =
        Statistics.json(written.number(1), indexed, (Map<?, ?>) requireNonNull(written.get(4)));
    return new DataFile(
        Locations.encode(path.toString()),
        values,
        written.number(2),
        System.currentTimeMillis(),
        stats,
        null,
        Map.of(),
        null,
        null);
  }

  private static String fieldIds(List<SchemaField> fields) {
    return Sql.each(
        fields.stream().filter(field -> field.id() != 0).toList(),
        field -> Sql.text(field.physicalName()) + ": " + ids(field));
  }

  private static String ids(SchemaField field) {
    List<String> parts = new ArrayList<>();
    if (field.id() != 0) {
      parts.add("__duckdb_field_id: " + field.id());
    }
    if (field.type() instanceof ColumnType.Struct) {
      parts.add(fieldIds(field.members()));
    } else {
      List<String> names =
          field.members().size() == 1 ? List.of("element") : List.of("key", "value");
      for (int i = 0; i < field.members().size(); i++) {
        String inner = ids(field.members().get(i));
        if (!inner.equals("{}")) {
          parts.add(Sql.text(names.get(i)) + ": " + inner);
        }
      }
    }
    return "{" + String.join(", ", parts) + "}";
  }
}
