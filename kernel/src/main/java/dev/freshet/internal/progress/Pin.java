package dev.freshet.internal.progress;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.changes.Layout;
import dev.freshet.internal.delta.Json;
import dev.freshet.internal.delta.Snapshot;
import dev.freshet.internal.duck.Field;
import dev.freshet.spi.Column;
import java.io.Serializable;
import java.util.List;

/**
 * An input as it was read.
 *
 * @param tableId empty for an extract
 * @param layout the digest of a table's used columns
 * @param fields an extract's columns
 * @param isText whether those types were inferred, and so bind later loads
 */
public record Pin(String tableId, long version, String layout, List<Field> fields, boolean isText)
    implements Serializable {
  public static final Pin NONE = ofExtract(List.of(), false);

  public static Pin ofTable(Snapshot snapshot, List<Column> used) {
    return new Pin(
        snapshot.id(),
        snapshot.version(),
        Layout.digest(snapshot.schema(), used),
        List.of(),
        false);
  }

  public static Pin ofExtract(List<Field> fields, boolean isText) {
    return new Pin("", -1, "", fields, isText);
  }

  public boolean isTable() {
    return !tableId.isEmpty();
  }

  /** The types that a text extract must keep. */
  public List<Field> fixedTypes() {
    return isText ? fields : List.of();
  }

  ObjectNode toJson() {
    if (isTable()) {
      return Json.object().put("table", tableId).put("version", version).put("layout", layout);
    }
    ObjectNode json = Json.object().put("text", isText);
    ObjectNode types = json.putObject("columns");
    fields.forEach(field -> types.put(field.name(), field.type()));
    return json;
  }

  static Pin fromJson(JsonNode json) {
    if (json.has("table")) {
      return new Pin(
          json.get("table").asText(),
          Progress.number(json, "version"),
          json.required("layout").asText(),
          List.of(),
          false);
    }
    return ofExtract(
        Json.texts(json.required("columns")).entrySet().stream()
            .map(type -> new Field(type.getKey(), type.getValue()))
            .toList(),
        json.path("text").asBoolean());
  }
}
