package dev.freshet.internal.input;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.input.changes.Layout;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.internal.input.increment.CursorMark;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Table;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An input as it was read.
 *
 * @param tableId empty for an extract
 * @param commit a digest of that version's commitInfo, or empty; a table that was restored from a
 *     backup keeps its id
 * @param layout the digest of a table's used columns
 * @param fields an extract's columns
 * @param isText whether those types were inferred, and so bind later loads
 */
public record Pin(
    String tableId,
    long version,
    String commit,
    String layout,
    List<Field> fields,
    boolean isText,
    @Nullable CursorMark cursor)
    implements Serializable {
  public static final Pin NONE = ofExtract(List.of(), false);

  public static Pin ofTable(Snapshot snapshot, List<Column> used) {
    return new Pin(
        snapshot.id(),
        snapshot.version(),
        digest(snapshot.table(), snapshot.version()),
        Layout.digest(snapshot.schema(), used),
        List.of(),
        false,
        null);
  }

  /**
   * Whether the table now has another commit under this version. False if the log no longer tells.
   */
  public boolean wasRewritten(Table table) {
    String now = commit.isEmpty() ? "" : digest(table, version);
    return !now.isEmpty() && !now.equals(commit);
  }

  private static String digest(Table table, long version) {
    return table
        .commitAt(version)
        .ifKept()
        .map(commit -> Integer.toHexString(commit.info().toString().hashCode()))
        .orElse("");
  }

  public static Pin ofExtract(List<Field> fields, boolean isText) {
    return new Pin("", -1, "", "", fields, isText, null);
  }

  Pin at(@Nullable CursorMark mark) {
    return new Pin(tableId, version, commit, layout, fields, isText, mark);
  }

  /** A relation of an extract's rows, with the types that its copy has. */
  String asStored(String rows) {
    return "(select %s from %s)"
        .formatted(
            Sql.each(
                storedColumns(),
                column -> "%1$s::%2$s as %1$s".formatted(column.quoted(), column.type().sql())),
            rows);
  }

  public boolean isTable() {
    return !tableId.isEmpty();
  }

  /**
   * The types that bind the next extract. A folder's name is text, whatever the files below it are,
   * and a database's columns may have the types of an earlier release.
   */
  List<Field> fixedTypes(ExtractSpec next) {
    boolean isDatabase =
        next.origin() instanceof Origin.Jdbc || next.origin() instanceof Origin.Result;
    return isText || isDatabase || next.hasPathColumns() ? fields : List.of();
  }

  /** An extract's columns, as a copy of it stores them. */
  public List<Column> storedColumns() {
    return fields.stream().map(Types::stored).toList();
  }

  public ObjectNode toJson() {
    if (isTable()) {
      return Json.object()
          .put("table", tableId)
          .put("version", version)
          .put("commit", commit)
          .put("layout", layout);
    }
    ObjectNode json = Json.object().put("text", isText);
    if (cursor != null) {
      json.set("cursor", cursor.toJson());
    }
    ObjectNode types = json.putObject("columns");
    for (Field field : fields) {
      types.put(field.name(), field.type());
      if (!field.spelling().isEmpty()) {
        json.withObjectProperty("spellings").put(field.name(), field.spelling());
      }
    }
    return json;
  }

  public static Pin fromJson(JsonNode json) {
    if (json.has("table")) {
      return new Pin(
          json.get("table").asText(),
          Json.number(json, "version"),
          json.path("commit").asText(""),
          json.required("layout").asText(),
          List.of(),
          false,
          null);
    }
    return ofExtract(
            Json.texts(json.required("columns")).entrySet().stream()
                .map(
                    type ->
                        new Field(
                            type.getKey(),
                            type.getValue(),
                            json.path("spellings").path(type.getKey()).asText()))
                .toList(),
            json.path("text").asBoolean())
        .at(json.has("cursor") ? CursorMark.fromJson(json.get("cursor")) : null);
  }
}
