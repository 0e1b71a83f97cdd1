package dev.freshet.internal.view;

import dev.freshet.Pipeline;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.input.extract.convert.ExactCast;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.table.Metadata;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Widening;
import dev.freshet.internal.table.scan.Conversion;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A query's output with the names and types that the target stores.
 *
 * @param partitions those of the columns that the target is partitioned by
 */
public record StoredOutput(Query query, List<Column> columns, List<Column> partitions) {
  /** Stands for the null type, which no column type spells, while two types are compared. */
  private static final ColumnType NULL_MARK = new ColumnType.Decimal(37, 37);

  /**
   * Takes the target's name for each column, and its type where that holds the column's values.
   *
   * @param target its definition, if it exists
   */
  public static StoredOutput of(Query query, Optional<Metadata> target, Pipeline pipeline) {
    Optional<Schema> schema = target.map(Metadata::schema);
    List<Field> typed =
        query.output().stream()
            .filter(field -> !awaitsType(field, query, schema, pipeline))
            .toList();
    List<Column> columns =
        (typed.isEmpty() ? query.output() : typed)
            .stream().map(field -> stored(field, schema)).toList();
    List<String> names =
        target
            .map(Metadata::partitionColumns)
            .or(pipeline.target()::partitionColumns)
            .orElse(List.of());
    return new StoredOutput(
        query,
        columns,
        columns.stream()
            .filter(column -> names.stream().anyMatch(column.name()::equalsIgnoreCase))
            .toList());
  }

  /** What storing does to the values of a column, which a first load tells. */
  public List<Warning> warnings() {
    List<Warning> warnings = new ArrayList<>();
    for (Field field : query.output()) {
      if (ExactCast.hasNanos(field)) {
        warnings.add(
            new Warning(
                "VALUE_CHANGED",
                "the output column '%s' has nanoseconds, which are cut to microseconds. To keep them, cast it to varchar in the SQL."
                    .formatted(field.name())));
      }
      if (field.duckType().hasNull() && !field.duckType().isNull()) {
        warnings.add(
            new Warning(
                "TYPE_GUESSED",
                "column '%s' has parts of the null type, which are stored as integers. If they will hold anything else, give its type in 'columns' or cast it, and rebuild."
                    .formatted(field.name())));
      }
    }
    return warnings;
  }

  /** The query's own column that a stored one holds. */
  Optional<Field> fieldOf(Column column) {
    return query.output().stream()
        .filter(field -> field.name().equalsIgnoreCase(column.name()) && columns.contains(column))
        .findFirst();
  }

  /** Converts a relation that has the query's own columns. */
  String cast(String rows) {
    List<String> leftOut =
        query.output().stream()
            .filter(
                field ->
                    columns.stream()
                        .noneMatch(column -> column.name().equalsIgnoreCase(field.name())))
            .map(Field::quoted)
            .toList();
    return cast(rows, columns, leftOut);
  }

  /** The same for a relation that has only some of them. */
  String cast(String rows, List<Column> some) {
    return cast(rows, some, List.of());
  }

  private String cast(String rows, List<Column> some, List<String> leftOut) {
    List<String> converted = new ArrayList<>();
    boolean mayCollate = query.mayCollate();
    for (Column column : some) {
      Field field = fieldOf(column).orElseThrow();
      String given = "_fr_out." + column.quoted();
      // DuckDB rounds nanoseconds when it casts a timestamp, and cuts them when it casts text.
      String cut =
          ExactCast.hasNanos(field)
              ? given + "::" + ExactCast.withTextLeaves(column.type()).sql()
              : given;
      String typed = Types.isStoredAs(field, column) ? given : cut + "::" + column.type().sql();
      String stored = asStored(mayCollate ? Conversion.uncollated(typed, column) : typed, column);
      if (!stored.equals(given)) {
        converted.add(stored + " as " + column.quoted());
      }
    }
    // Each expression that is left out saves a small run some parsing and binding.
    String changes = clause("exclude", leftOut) + clause("replace", converted);
    return changes.isEmpty() ? rows : "(select *%s from %s _fr_out)".formatted(changes, rows);
  }

  public String asStored(String value, Column column) {
    return storesEmptyAsNull(column) ? "nullif(" + value + ", '')" : value;
  }

  /** The protocol reads an empty partition value as null. */
  boolean storesEmptyAsNull(Column column) {
    boolean canBeEmpty =
        column.type() == ColumnType.Primitive.STRING
            || column.type() == ColumnType.Primitive.BINARY;
    return canBeEmpty && partitions.contains(column);
  }

  private static String clause(String word, List<String> items) {
    return items.isEmpty() ? "" : " %s (%s)".formatted(word, String.join(", ", items));
  }

  /**
   * Delta has no null type and cannot retype a column, so an extract's column of that type joins
   * the target only once it has another. One that the pipeline names cannot wait.
   */
  private static boolean awaitsType(
      Field field, Query query, Optional<Schema> target, Pipeline pipeline) {
    if (!field.type().equals("\"NULL\"")
        || pipeline.source().extract().isEmpty()
        || query.sourceOf(field.name()).isEmpty()
        || target.flatMap(schema -> schema.find(field.name())).isPresent()) {
      return false;
    }
    String named =
        List.of(
                pipeline.key(),
                pipeline.ignoreColumns(),
                pipeline.options().values(),
                pipeline.target().partitionColumns().orElse(List.of()),
                pipeline.target().slice().keySet())
            .toString();
    return !Pattern.compile("(?iu)(?<!\\w)" + Pattern.quote(field.name()) + "(?!\\w)")
        .matcher(named)
        .find();
  }

  private static Column stored(Field field, Optional<Schema> target) {
    Column own = Types.stored(field);
    Optional<SchemaField> kept = target.flatMap(schema -> schema.find(own.name()));
    if (kept.isEmpty()) {
      return own;
    }
    boolean holds =
        field.duckType().hasNull()
            ? Widening.holdsAllBut(
                kept.get().type(), Types.stored(markingNulls(field)).type(), NULL_MARK)
            : Widening.holds(kept.get().type(), own.type());
    return new Column(kept.get().name(), holds ? kept.get().type() : own.type());
  }

  private static Field markingNulls(Field field) {
    return new Field(field.name(), field.duckType().withNullAs(NULL_MARK.sql()));
  }
}
