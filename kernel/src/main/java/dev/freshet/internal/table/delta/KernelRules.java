package dev.freshet.internal.table.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.internal.table.Definition;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.Metadata;
import dev.freshet.internal.table.Protocol;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.SchemaJson;
import dev.freshet.internal.table.StatsColumn;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import io.delta.kernel.exceptions.KernelException;
import io.delta.kernel.internal.TableConfig;
import io.delta.kernel.internal.actions.Format;
import io.delta.kernel.internal.rowtracking.MaterializedRowTrackingColumn;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import io.delta.kernel.internal.types.DataTypeJsonSerDe;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.internal.util.SchemaUtils;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.StringType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes and checks table definitions by Kernel's rules. */
public final class KernelRules {
  /**
   * Features that ask nothing of a writer, or that Freshet honours, unless the schema or a property
   * uses them.
   */
  private static final Set<String> WRITABLE =
      Set.of(
          "appendOnly",
          "invariants",
          "checkConstraints",
          "changeDataFeed",
          "generatedColumns",
          "identityColumns",
          "allowColumnDefaults",
          "columnMapping",
          "deletionVectors",
          "timestampNtz",
          "domainMetadata",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "inCommitTimestamp",
          "typeWidening",
          "typeWidening-preview",
          "variantType",
          "variantType-preview",
          "variantShredding",
          "variantShredding-preview",
          "clustering",
          // The name that clustering had in its preview.
          "liquid",
          "rowTracking",
          "checkpointProtection");

  private static final Pattern NEEDS_MAPPING = Pattern.compile("[ ,;{}()\\n\\t=]");

  private static final Pattern VOID = Pattern.compile("[tT]ype\"\\s*:\\s*\"void\"");
  private static final List<String> CHANGE_FEED_COLUMNS =
      List.of("_change_type", "_commit_version", "_commit_timestamp");

  private KernelRules() {}

  /** A new table with the least protocol that its columns and properties need. */
  public static Definition create(
      String table,
      List<Column> columns,
      List<String> partitionColumns,
      Map<String, String> properties,
      long nowMillis) {
    Map<String, String> all = new TreeMap<>(properties);
    if (needsMapping(Schema.of(columns).fields())) {
      all.putIfAbsent(Metadata.MAPPING, "name");
    }
    try {
      var asked =
          kernel(
              new Metadata(
                  UUID.randomUUID().toString(),
                  null,
                  null,
                  SchemaJson.struct(columns).toString(),
                  partitionColumns,
                  normalized(all),
                  nowMillis));
      var features = TableFeatures.extractFeaturePropertyOverrides(asked);
      var plain = features._2.orElse(asked);
      var stated =
          MaterializedRowTrackingColumn.assignMaterializedColumnNamesIfNeeded(plain).orElse(plain);
      var metadata =
          validated(
              ColumnMapping.updateColumnMappingMetadataIfNeeded(stated, true)
                  .map(mapped -> withSteadyNames(mapped, table))
                  .orElse(stated));
      var least = new io.delta.kernel.internal.actions.Protocol(1, 2);
      return fitForChangeFeed(
          table,
          definition(
              metadata,
              TableFeatures.autoUpgradeProtocolBasedOnMetadata(metadata, features._1, least)
                  .map(upgrade -> upgrade._1)
                  .orElse(least),
              List.of()));
    } catch (KernelException | IllegalArgumentException e) {
      throw unfit(table, e);
    }
  }

  /** The same physical names on each try, so that the files of a stopped first load still fit. */
  private static io.delta.kernel.internal.actions.Metadata withSteadyNames(
      io.delta.kernel.internal.actions.Metadata mapped, String table) {
    Map<String, String> names = new HashMap<>();
    String schema =
        Pattern.compile("(?<=physicalName\":\")col-[-0-9a-f]{36}|(?<=\")col-[-0-9a-f]{36}(?=\\.)")
            .matcher(mapped.getSchemaString())
            .replaceAll(
                random ->
                    names.computeIfAbsent(
                        random.group(),
                        absent ->
                            "col-"
                                + UUID.nameUUIDFromBytes((table + names.size()).getBytes(UTF_8))));
    return mapped.withNewSchema(DataTypeJsonSerDe.deserializeStructType(schema));
  }

  /**
   * The table with these columns added or changed, under the protocol that it has.
   *
   * @param rewritten whether all its files are replaced, and its other columns dropped
   */
  public static Definition evolve(
      String table, Definition old, List<Column> columns, boolean rewritten) {
    Metadata was = old.metadata();
    String schema =
        SchemaJson.evolve(
                Json.parse(was.schemaJson()).orElseThrow(),
                columns,
                rewritten,
                !rewritten && old.widensTypes())
            .toString();

    try {
      var stated =
          kernel(
              new Metadata(
                  was.id(),
                  was.name(),
                  was.description(),
                  schema,
                  was.partitionColumns(),
                  was.properties(),
                  was.createdMillis()));
      // As for a new table: Kernel would otherwise store a new column under its own name, which a
      // dropped or renamed one may still have in old files.
      var mapped =
          validated(ColumnMapping.updateColumnMappingMetadataIfNeeded(stated, true).orElse(stated));

      Definition next = definition(mapped, kernel(old.protocol()), old.clustering());
      if (StatsColumn.clusteredBy(next).size() < StatsColumn.clusteredBy(old).size()) {
        throw new FreshetException(
            ErrorCode.UNSUPPORTED_FEATURE,
            table + " is clustered by a column that the output no longer has.",
            "Nothing was written. Keep the column, or change the table's CLUSTER BY first.");
      }
      return fitForChangeFeed(table, next);
    } catch (KernelException | IllegalArgumentException e) {
      throw unfit(table, e);
    }
  }

  /**
   * The table with the features that these columns need.
   *
   * @param upgrades whether its protocol may be raised
   */
  public static Definition ableToStore(
      String table, Definition old, List<Column> columns, boolean upgrades) {
    List<Column> news =
        columns.stream()
            .filter(
                column ->
                    old.schema()
                        .find(column.name())
                        .filter(field -> field.type().equals(column.type()))
                        .isEmpty())
            .toList();
    if (news.isEmpty()) {
      return old;
    }
    List<SchemaField> fields = Schema.of(news).fields();
    Definition able = old;
    if (anyPart(fields, field -> field.type() == ColumnType.Primitive.TIMESTAMP_NTZ)
        && !old.protocol().lists("timestampNtz")) {
      if (!upgrades) {
        throw lacking(table, "a timestamp without a zone", "timestampNtz", "timestamptz");
      }
      able = new Definition(old.metadata(), old.protocol().with("timestampNtz"), old.clustering());
    }
    if (fields.stream().anyMatch(SchemaField::hasVariants)
        && !old.protocol().lists("variantType")
        && !old.protocol().lists("variantType-preview")) {
      if (!upgrades) {
        throw lacking(table, "a variant", "variantType", "json");
      }
      able = new Definition(old.metadata(), able.protocol().with("variantType"), old.clustering());
    }
    if (upgrades && needsMapping(fields) && old.metadata().mapping().equals("none")) {
      // Its columns keep their names in the files.
      var asked = kernel(old.metadata().withProperty(Metadata.MAPPING, "name"));
      able =
          definition(
              ColumnMapping.updateColumnMappingMetadataIfNeeded(asked, false).orElse(asked),
              kernel(able.protocol().with("columnMapping")),
              old.clustering());
    }
    return able;
  }

  private static FreshetException lacking(String table, String type, String feature, String other) {
    return new FreshetException(
        ErrorCode.UNSUPPORTED_FEATURE,
        "the output has %s, and the protocol of %s lacks the feature %s."
            .formatted(type, table, feature),
        "Set 'target.on_schema_change: evolve' to add it, or cast the column to " + other + ".");
  }

  /** The definition, unless it has a column that readers of its change feed would add. */
  public static Definition fitForChangeFeed(String table, Definition definition) {
    for (String name : CHANGE_FEED_COLUMNS) {
      if (definition.hasChangeFeed() && definition.schema().find(name).isPresent()) {
        throw new FreshetException(
            ErrorCode.INVALID_PIPELINE,
            table + " has a change feed, which keeps the column name '" + name + "' for itself.",
            "Nothing was written. Rename the column in the SQL, or turn the change feed off.");
      }
    }
    return definition;
  }

  /** Refuses, by name, each feature that Freshet would break by writing. */
  public static void requireWritable(String table, Definition definition) {
    Set<String> refused = new TreeSet<>(definition.protocol().writerFeatures());
    refused.removeAll(WRITABLE);
    if (definition.protocol().writerVersion() > 7) {
      refused.add("writer version " + definition.protocol().writerVersion());
    }
    Metadata metadata = definition.metadata();
    if (definition.protocol().supports("identityColumns")
        && metadata.schemaJson().contains("\"delta.identity.start\":")) {
      refused.add("identityColumns");
    }
    if (definition.keepsRowIds() && metadata.schema().matchesById()) {
      refused.add("rowTracking together with column mapping by id");
    }
    if (VOID.matcher(metadata.schemaJson()).find()) {
      refused.add("a column of the type void");
    }
    metadata.schema().fields().stream()
        .filter(field -> field.unsupportedType() != null)
        .forEach(
            field -> refused.add(field.unsupportedType() + " (column '" + field.name() + "')"));
    if (!refused.isEmpty()) {
      throw new FreshetException(
          ErrorCode.UNSUPPORTED_FEATURE,
          table
              + " uses "
              + String.join(", ", refused)
              + ", which Freshet cannot honour when it writes.",
          "Nothing was written. Drop that from the table, or write to another table.");
    }
  }

  /** Whether a name, at any depth, has a character that Delta allows only under column mapping. */
  private static boolean needsMapping(List<SchemaField> fields) {
    return anyPart(fields, field -> NEEDS_MAPPING.matcher(field.name()).find());
  }

  private static boolean anyPart(List<SchemaField> fields, Predicate<SchemaField> test) {
    return fields.stream().anyMatch(field -> test.test(field) || anyPart(field.members(), test));
  }

  static void requireReadable(String table, Protocol protocol) {
    try {
      TableFeatures.validateKernelCanReadTheTable(kernel(protocol), table);
    } catch (KernelException e) {
      throw unsupported(table, String.valueOf(e.getMessage()));
    }
    if (protocol.readerFeatures().stream().anyMatch(feature -> feature.startsWith("catalog"))) {
      throw unsupported(table, "catalogManaged: a catalog holds its newest commits");
    }
  }

  static FreshetException unsupported(String table, String reason) {
    return new FreshetException(
        ErrorCode.UNSUPPORTED_FEATURE,
        table + " uses a feature that Freshet cannot read: " + reason,
        "Drop the feature from the table, or read a copy without it.");
  }

  static Definition definition(
      io.delta.kernel.internal.actions.Metadata metadata,
      io.delta.kernel.internal.actions.Protocol protocol,
      List<List<String>> clustering) {
    return new Definition(
        new Metadata(
            metadata.getId(),
            metadata.getName().orElse(null),
            metadata.getDescription().orElse(null),
            metadata.getSchemaString(),
            List.copyOf(VectorUtils.<String>toJavaList(metadata.getPartitionColumns())),
            new TreeMap<>(metadata.getConfiguration()),
            metadata.getCreatedTime().orElse(0L)),
        new Protocol(
            protocol.getMinReaderVersion(),
            protocol.getMinWriterVersion(),
            new TreeSet<>(protocol.getReaderFeatures()),
            new TreeSet<>(protocol.getWriterFeatures())),
        clustering);
  }

  private static Map<String, String> normalized(Map<String, String> properties) {
    // Kernel knows only the properties that it acts on.
    Set<String> forOthers =
        Set.of(
            "delta.targetFileSize",
            "delta.dataSkippingStatsColumns",
            "delta.autoOptimize.optimizeWrite",
            "delta.autoOptimize.autoCompact",
            "delta.setTransactionRetentionDuration",
            "delta.isolationLevel");
    Map<String, String> checked = new TreeMap<>(properties);
    checked.keySet().removeAll(forOthers);
    Map<String, String> all =
        new TreeMap<>(TableConfig.validateAndNormalizeDeltaProperties(checked));
    properties.keySet().stream()
        .filter(forOthers::contains)
        .forEach(key -> all.put(key, properties.get(key)));
    return all;
  }

  private static io.delta.kernel.internal.actions.Metadata validated(
      io.delta.kernel.internal.actions.Metadata metadata) {
    boolean mapped =
        !metadata
            .getConfiguration()
            .getOrDefault(Metadata.MAPPING, "none")
            .equalsIgnoreCase("none");
    SchemaUtils.validateSchema(metadata.getSchema(), mapped, false, false);
    SchemaUtils.validatePartitionColumns(
        metadata.getSchema(), VectorUtils.toJavaList(metadata.getPartitionColumns()));
    return metadata;
  }

  private static FreshetException unfit(String table, RuntimeException failure) {
    return new FreshetException(
        ErrorCode.INVALID_PIPELINE,
        "Delta cannot store the output at " + table + ": " + failure.getMessage(),
        String.valueOf(failure.getMessage()).contains("character")
            ? "Rename the column in the SQL, or let the table have column mapping, which 'target.on_schema_change: evolve' adds to an existing one."
            : "Change the column or the table property.",
        failure);
  }

  /**
   * Made from a row, since Kernel then parses the schema only if it needs it, and a commit does
   * not.
   */
  static io.delta.kernel.internal.actions.Metadata kernel(Metadata metadata) {
    Map<String, @Nullable Object> fields = new HashMap<>();
    fields.put("id", metadata.id());
    fields.put("name", metadata.name());
    fields.put("description", metadata.description());
    fields.put("format", new Format().toRow());
    fields.put("schemaString", metadata.schemaJson());
    fields.put(
        "partitionColumns",
        VectorUtils.buildArrayValue(metadata.partitionColumns(), StringType.STRING));
    fields.put("createdTime", metadata.createdMillis());
    fields.put("configuration", VectorUtils.stringStringMapValue(metadata.properties()));
    return io.delta.kernel.internal.actions.Metadata.fromRow(
        KernelValues.row(io.delta.kernel.internal.actions.Metadata.FULL_SCHEMA, fields));
  }

  static io.delta.kernel.internal.actions.Protocol kernel(Protocol protocol) {
    return new io.delta.kernel.internal.actions.Protocol(
        protocol.readerVersion(),
        protocol.writerVersion(),
        protocol.readerFeatures(),
        protocol.writerFeatures());
  }
}
