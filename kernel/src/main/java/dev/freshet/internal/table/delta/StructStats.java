package dev.freshet.internal.table.delta;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.StatsColumn;
import dev.freshet.spi.ColumnType;
import io.delta.kernel.data.Row;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file's statistics as a checkpoint's {@code stats_parsed} has them, and as JSON. */
final class StructStats {
  static final String FIELD = "stats_parsed";
  private static final String RECORDS = "numRecords";
  private static final String TIGHT = "tightBounds";
  private static final String NULLS = "nullCount";
  private static final List<String> PARTS = List.of("minValues", "maxValues", NULLS);

  private final List<StatsColumn> columns;
  private final StructType type;

  StructStats(List<StatsColumn> columns) {
    this.columns = columns;
    StructType all = new StructType().add(RECORDS, LongType.LONG);
    for (String part : PARTS) {
      StructType values = type(part, columns);
      all = values.length() == 0 ? all : all.add(part, values);
    }
    this.type = all.add(TIGHT, BooleanType.BOOLEAN);
  }

  StructType type() {
    return type;
  }

  String toJson(Row stats) {
    ObjectNode json = Json.object();
    if (has(stats, RECORDS)) {
      json.put(RECORDS, stats.getLong(type.indexOf(RECORDS)));
    }
    for (String part : PARTS) {
      if (has(stats, part)) {
        json.set(part, toJson(part, columns, stats.getStruct(type.indexOf(part))));
      }
    }
    if (has(stats, TIGHT)) {
      json.put(TIGHT, stats.getBoolean(type.indexOf(TIGHT)));
    }
    return json.toString();
  }

  Row toRow(String stats) {
    JsonNode json = Json.parse(stats).orElseGet(Json::object);
    Map<String, Object> fields = new HashMap<>();
    if (json.path(RECORDS).isIntegralNumber()) {
      fields.put(RECORDS, json.get(RECORDS).asLong());
    }
    for (String part : PARTS) {
      if (json.hasNonNull(part) && type.indexOf(part) >= 0) {
        fields.put(
            part, toRow(part, columns, (StructType) type.get(part).getDataType(), json.get(part)));
      }
    }
    if (json.path(TIGHT).isBoolean()) {
      fields.put(TIGHT, json.get(TIGHT).asBoolean());
    }
    return KernelValues.row(type, fields);
  }

  private static StructType type(String part, List<StatsColumn> columns) {
    List<StructField> fields = new ArrayList<>();
    for (StatsColumn column : columns) {
      String name = column.field().physicalName();
      StructType members = type(part, column.members());
      if (members.length() > 0) {
        fields.add(new StructField(name, members, true));
      } else if (part.equals(NULLS) || hasBounds(column.field())) {
        fields.add(new StructField(name, KernelValues.type(valueType(part, column)), true));
      }
    }
    return new StructType(fields);
  }

  private static ObjectNode toJson(String part, List<StatsColumn> columns, Row values) {
    ObjectNode json = Json.object();
    for (StatsColumn column : columns) {
      String name = column.field().physicalName();
      if (has(values, name)) {
        int at = values.getSchema().indexOf(name);
        json.set(
            name,
            column.members().isEmpty()
                ? KernelValues.json(values, at, valueType(part, column))
                : toJson(part, column.members(), values.getStruct(at)));
      }
    }
    return json;
  }

  private static Row toRow(String part, List<StatsColumn> columns, StructType type, JsonNode json) {
    Map<String, @Nullable Object> values = new HashMap<>();
    for (StatsColumn column : columns) {
      String name = column.field().physicalName();
      if (type.indexOf(name) < 0 || !json.hasNonNull(name)) {
        continue;
      }
      if (type.get(name).getDataType() instanceof StructType members) {
        values.put(name, toRow(part, column.members(), members, json.get(name)));
      } else if (json.get(name).isValueNode()) {
        values.put(name, KernelValues.parse(valueType(part, column), json.get(name).asText()));
      }
    }
    return KernelValues.row(type, values);
  }

  private static ColumnType valueType(String part, StatsColumn column) {
    return part.equals(NULLS) ? ColumnType.Primitive.LONG : column.field().type();
  }

  private static boolean hasBounds(SchemaField field) {
    return field.members().isEmpty()
        && field.type() != ColumnType.Primitive.BOOLEAN
        && field.type() != ColumnType.Primitive.BINARY
        && field.type() != ColumnType.Primitive.VARIANT;
  }

  private static boolean has(Row row, String field) {
    int at = row.getSchema().indexOf(field);
    return at >= 0 && !row.isNullAt(at);
  }
}
