package dev.freshet.internal.target;

import static java.util.Objects.requireNonNullElse;

import dev.freshet.Pipeline;
import dev.freshet.Target;
import dev.freshet.Warning;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.table.ColumnRule;
import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.Metadata;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.Widening;
import dev.freshet.internal.table.delta.KernelRules;
import dev.freshet.internal.wording.Places;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The target's definition after the commit, and the rows that must be written anew to fit it. The
 * decisions here read no table.
 *
 * @param retypesFiles whether the files that stay must be copied into wider types
 */
public record TargetShape(Definition definition, Rewrite rewrite, boolean retypesFiles) {
  /** The only column of a table that records progress before its source has shown any columns. */
  private static final Column PLACEHOLDER =
      new Column("_fr_no_columns_yet", ColumnType.Primitive.BOOLEAN);

  /** What a run may do about columns that no longer fit. */
  public enum Leeway {
    /** Nothing, since it is no rebuild. */
    NONE,
    /** Nothing, and a rebuild would not help either. */
    NEVER,
    /** Nothing, since the rows are a history that cannot be computed again. */
    KEEP_HISTORY,
    /** Write the pipeline's rows anew, and leave those of others. */
    OWN_ROWS,
    /** Write the table anew. */
    WHOLE_TABLE
  }

  TargetShape(Definition definition, Rewrite rewrite) {
    this(definition, rewrite, false);
  }

  static boolean isPlaceholder(Definition table) {
    return table.schema().columns().equals(List.of(PLACEHOLDER));
  }

  public static Definition placeholder(String location, long nowMillis) {
    return KernelRules.create(location, List.of(PLACEHOLDER), List.of(), Map.of(), nowMillis);
  }

  /**
   * A new table.
   *
   * @param placeholder the table that it takes the place of
   */
  public static TargetShape create(
      Pipeline pipeline,
      Request request,
      List<Column> columns,
      Optional<Metadata> placeholder,
      long nowMillis) {
    Target target = pipeline.target();
    List<String> partitions = partitions(pipeline, request, columns);
    Map<String, String> properties = new TreeMap<>(Map.of(Metadata.DELETION_VECTORS, "true"));
    properties.putAll(target.properties());
    Definition fresh =
        KernelRules.create(target.location(), columns, partitions, properties, nowMillis);
    KernelRules.requireWritable(target.location(), fresh);
    if (placeholder.isEmpty()) {
      return new TargetShape(fresh, Rewrite.NOTHING);
    }
    Metadata shape = fresh.metadata();
    Map<String, String> all = new TreeMap<>(placeholder.get().properties());
    all.putAll(shape.properties());
    Metadata succeeding =
        new Metadata(
            placeholder.get().id(),
            null,
            null,
            shape.schemaJson(),
            shape.partitionColumns(),
            all,
            placeholder.get().createdMillis());
    return new TargetShape(fresh.with(succeeding), Rewrite.NOTHING);
  }

  /**
   * An existing table, made to hold these columns.
   *
   * @param written the columns that the pipeline has written so far
   * @param leeway asked for only if a column no longer fits
   */
  public static TargetShape evolve(
      Pipeline pipeline,
      Definition old,
      List<Column> columns,
      List<String> written,
      Supplier<Leeway> leeway) {
    String table = pipeline.target().location();
    boolean evolves = pipeline.target().schemaChange() == Target.SchemaChange.EVOLVE;
    boolean copies = evolves && !old.widensTypes() && !old.isAppendOnly();
    List<String> retyped = retyped(old, columns, copies || old.widensTypes());
    boolean retypesFiles = copies && !retyped(old, columns, false).isEmpty();
    Definition able = KernelRules.ableToStore(table, old, columns, evolves);
    List<String> givenPartitions = new ArrayList<>(old.metadata().partitionColumns());
    ColumnRule.of(old).stream()
        .filter(ColumnRule::fills)
        .forEach(rule -> givenPartitions.remove(rule.column()));
    List<String> gone =
        Stream.concat(written.stream(), givenPartitions.stream())
            .distinct()
            .filter(name -> old.schema().find(name).isPresent() && find(columns, name).isEmpty())
            .toList();
    if (retyped.isEmpty() && gone.isEmpty()) {
      boolean grows =
          columns.stream().anyMatch(column -> !column.type().equals(typeIn(old, column)));
      return new TargetShape(
          grows ? KernelRules.evolve(table, able, columns, false) : old,
          Rewrite.NOTHING,
          retypesFiles);
    }

    List<String> misfits = new ArrayList<>(retyped);
    gone.forEach(name -> misfits.add("'" + name + "' is gone"));
    String problem =
        "%s has an output that no longer fits %s: %s."
            .formatted(pipeline, table, String.join(", ", misfits));
    if (!Collections.disjoint(gone, old.metadata().partitionColumns())) {
      throw new FreshetException(
          ErrorCode.SCHEMA_CHANGED,
          problem,
          "The table is partitioned by a column that is gone. Select it again, or change 'partition_by' and run 'rebuild --repartition'.");
    }
    boolean couldEvolve =
        !evolves
            && columns.stream()
                .allMatch(
                    column ->
                        Widening.common(
                                column.type(),
                                requireNonNullElse(typeIn(old, column), column.type()))
                            .isPresent());
    String remedy =
        couldEvolve
            ? "Nothing was written. Set 'target.on_schema_change: evolve' to follow such changes"
            : "Nothing was written. Cast the column to its old type in the SQL, and run with --accept-change";
    String further = couldEvolve ? "." : "." + withoutCasting(old, columns);
    return switch (leeway.get()) {
      case NONE ->
          throw new FreshetException(
              ErrorCode.SCHEMA_CHANGED,
              problem,
              remedy + ", or run 'rebuild' to take the new columns.");
      case NEVER -> throw new FreshetException(ErrorCode.SCHEMA_CHANGED, problem, remedy + further);
      case KEEP_HISTORY ->
          throw new FreshetException(
              ErrorCode.REBUILD_REFUSED,
              problem + " Writing it anew would erase its history.",
              remedy + further);
      case OWN_ROWS -> {
        if (!retyped.isEmpty()) {
          throw new FreshetException(
              ErrorCode.SCHEMA_CHANGED,
              problem + " The table has rows that the pipeline does not own.",
              "Cast the column to its old type in the SQL, or write to a new table.");
        }
        yield new TargetShape(
            KernelRules.evolve(table, able, columns, false), Rewrite.OWNED_ROWS, retypesFiles);
      }
      case WHOLE_TABLE ->
          new TargetShape(KernelRules.evolve(table, able, columns, true), Rewrite.WHOLE_TABLE);
    };
  }

  /** The ways on for a history whose new values do not fit a column's old type. */
  private static String withoutCasting(Definition old, List<Column> columns) {
    boolean gainsFractions =
        columns.stream()
            .anyMatch(
                column ->
                    column.type() == ColumnType.Primitive.DOUBLE
                        && typeIn(old, column) == ColumnType.Primitive.LONG);
    return " If its values do not fit that, set 'target.on_schema_change: evolve' and %s, or load into a new target."
        .formatted(
            gainsFractions
                ? "make it a decimal(38,18), which holds every bigint"
                : "give the column a new name");
  }

  /**
   * An existing table, written anew with the pipeline's partition columns. Empty if it has those.
   */
  public static Optional<TargetShape> repartition(
      Pipeline pipeline,
      Request request,
      Definition old,
      List<Column> columns,
      Supplier<Leeway> leeway) {
    List<String> partitions = partitions(pipeline, request, columns);
    Metadata was = old.metadata();
    if (partitions.toString().equalsIgnoreCase(was.partitionColumns().toString())) {
      return Optional.empty();
    }
    String table = pipeline.target().location();
    Optional<String> obstacle =
        switch (leeway.get()) {
          case NONE, NEVER -> Optional.of("only a whole rebuild writes all its rows in one commit");
          case KEEP_HISTORY -> Optional.of("its rows are a history that cannot be computed again");
          case OWN_ROWS -> Optional.of("it has rows that the pipeline does not own");
          case WHOLE_TABLE ->
              Optional.of("it is clustered").filter(any -> old.protocol().lists("clustering"));
        };
    if (obstacle.isPresent()) {
      throw new FreshetException(
          ErrorCode.REBUILD_REFUSED,
          "%s cannot repartition %s: %s.".formatted(pipeline, table, obstacle.get()),
          "Nothing was written. Keep the table's partitioning, or write to a new table.");
    }
    Metadata parted =
        new Metadata(
            was.id(),
            was.name(),
            was.description(),
            was.schemaJson(),
            partitions,
            was.properties(),
            was.createdMillis());
    boolean evolves = pipeline.target().schemaChange() == Target.SchemaChange.EVOLVE;
    Definition able = KernelRules.ableToStore(table, old.with(parted), columns, evolves);
    return Optional.of(
        new TargetShape(KernelRules.evolve(table, able, columns, true), Rewrite.WHOLE_TABLE));
  }

  /** Says so if a new table's folder is named as a catalog would name a table. */
  public static Optional<Warning> takenForCatalogName(Target stated) {
    String name = Locations.name(stated.location());
    return Locations.isLocal(stated.location())
            && name.replace("`", "").matches("[A-Za-z_][\\w-]*(\\.[A-Za-z_][\\w-]*){2}")
        ? Optional.of(
            new Warning(
                "TARGET_IS_A_FOLDER",
                "'%s' was taken for the local folder %s: Freshet uses no catalog. Give the table's path or URL."
                    .formatted(name, stated.location())))
        : Optional.empty();
  }

  /** Says so if an existing table has other settings than the pipeline states. */
  public static Optional<Warning> otherSettings(Target stated, Metadata table) {
    List<String> others = new ArrayList<>();
    String partitions = table.partitionColumns().toString();
    if (!stated
        .partitionColumns()
        .map(List::toString)
        .orElse(partitions)
        .equalsIgnoreCase(partitions)) {
      others.add("it is partitioned by " + partitions + " until 'rebuild --repartition'");
    }
    for (Map.Entry<String, String> property : stated.properties().entrySet()) {
      String name = property.getKey();
      String value = property.getValue();
      boolean isImplied = value.equalsIgnoreCase("false") || name.startsWith("delta.feature.");
      String kept = table.properties().getOrDefault(name, isImplied ? value : "not set");
      if (!kept.equalsIgnoreCase(value)) {
        others.add(name + " is " + kept);
      }
    }
    return others.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Warning(
                "TARGET_SETTINGS_DIFFER",
                "The target keeps its own settings: %s. Change the pipeline or the table to match."
                    .formatted(String.join(", ", others))));
  }

  private static List<String> partitions(Pipeline pipeline, Request request, List<Column> columns) {
    List<String> partitions = new ArrayList<>();
    for (String name : pipeline.target().partitionColumns().orElse(List.of())) {
      partitions.add(
          find(columns, name).orElseGet(() -> request.column(name, "target.partition_by")).name());
    }
    if (partitions.size() >= columns.size() || Set.copyOf(partitions).size() < partitions.size()) {
      throw new FreshetException(
          ErrorCode.INVALID_PIPELINE,
          Places.at(pipeline, "target.partition_by")
              + " partitions by every column, or by one twice.",
          "Delta needs one column that is not a partition. Shorten 'partition_by'.");
    }
    return partitions;
  }

  /** A clause for each column whose new type the table cannot take in place. */
  private static List<String> retyped(Definition old, List<Column> columns, boolean widens) {
    List<String> retyped = new ArrayList<>();
    for (Column column : columns) {
      ColumnType kept = typeIn(old, column);
      if (kept == null || Widening.onlyAddsFields(column.type(), kept)) {
        continue;
      }
      boolean isWider = Widening.holds(column.type(), kept);
      if (!isWider || !widens) {
        retyped.add(
            "'%s' is %s and was %s%s"
                .formatted(
                    column.name(),
                    column.type().sql(),
                    kept.sql(),
                    isWider ? " (delta.enableTypeWidening is off)" : ""));
      }
    }
    return retyped;
  }

  private static @Nullable ColumnType typeIn(Definition table, Column column) {
    return table.schema().find(column.name()).map(SchemaField::type).orElse(null);
  }

  private static Optional<Column> find(List<Column> columns, String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }
}
