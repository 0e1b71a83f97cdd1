package dev.freshet.internal.table.scan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.duck.PathLiteral;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.scan.ValueSet.Range;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One {@code read_parquet} over pieces that are read alike. */
record ParquetScan(
    Schema schema,
    List<Piece> pieces,
    List<String> localPaths,
    FileCalendar calendar,
    FileVariants variants) {
  private static final String FILE = "file_index::bigint";
  private static final int ROWS_PER_STRETCH = 8192;
  private static final int MOST_STRETCHES = 64;

  /**
   * The columns and the tags, in one SELECT, since each costs a small run its planning. Most
   * writers leave NaN out of a row group's statistics, so DuckDB is told to expect one anywhere.
   *
   * @param numbers whether to add {@link Scans#ROW_NUMBER}
   * @param skips whether DuckDB may skip row groups by their statistics
   */
  String query(
      Session session,
      String table,
      List<SchemaField> fields,
      List<String> tags,
      boolean numbers,
      boolean skips) {
    List<SchemaField> stored = new ArrayList<>();
    List<String> selected = new ArrayList<>();
    for (SchemaField field : fields) {
      String value;
      if (field.isPartition()) {
        value = byFile(piece -> Conversion.partitionValue(field, piece.file()));
      } else {
        value =
            Conversion.toLogical(
                Conversion.whole(alias(stored.size()), variants.typeOf(field)),
                field,
                (leaf, type) ->
                    type == Primitive.VARIANT
                        ? variants.decoded(leaf, field)
                        : calendar.modern(leaf, type));
        stored.add(field);
        if (!skips) {
          // No filter is pushed through a volatile expression.
          value = "if(random() < 2, " + value + ", null)";
        }
      }
      selected.add(value + " as " + Sql.name(field.name()));
    }
    if (stored.isEmpty()) {
      stored.addAll(Schema.of(List.of(new Column("_fr_none", Primitive.INTEGER))).fields());
    }
    IntStream.range(0, tags.size())
        .forEach(
            tag ->
                selected.add(
                    byFile(piece -> "(" + piece.tags().get(tag) + ")::bigint")
                        + " as "
                        + tags.get(tag)));
    if (numbers) {
      selected.add("file_row_number as " + Scans.ROW_NUMBER);
    }
    long bytes = ScanSizes.of(schema, fields.stream().map(SchemaField::column).toList(), pieces);
    return Sql.of(
            """
        select {selected}
        from read_parquet([{files}], hive_partitioning = false, can_have_nan = true, schema = {stored}) {alias}{where}""")
        .with("selected", String.join(", ", selected))
        .with("files", Sql.each(localPaths, PathLiteral::of))
        .with("stored", schemaOf(stored))
        .with("alias", session.meter().alias(table, bytes))
        .with(
            "where",
            pieces.stream().allMatch(Piece::isWholeFile) ? "" : " where " + rowFilter(session))
        .build();
  }

  /** Columns get names of our own, since one named file_row_number would hide the real thing. */
  private static String alias(int column) {
    return "c" + column;
  }

  /** One text is cheaper to parse and bind than an expression for each column. */
  private String schemaOf(List<SchemaField> stored) {
    boolean byId = schema.matchesById();
    ObjectNode entries = Json.object();
    for (int i = 0; i < stored.size(); i++) {
      SchemaField field = stored.get(i);
      // A column without an id is one that a change file adds, which is read in a scan by name.
      int id = field.id() == 0 ? Integer.MAX_VALUE : field.id();
      entries
          .putObject(byId ? String.valueOf(id) : field.physicalName())
          .put("name", alias(i))
          .put("type", variants.typeOf(field).sql())
          .putNull("default_value");
    }
    return "%s::json::map(%s, struct(name text, type text, default_value text))"
        .formatted(Sql.text(entries.toString()), byId ? "int" : "text");
  }

  private String byFile(Function<Piece, String> value) {
    List<String> values = pieces.stream().map(value).toList();
    return values.stream().distinct().count() == 1
        ? values.get(0)
        : "[" + String.join(", ", values) + "][" + FILE + " + 1]";
  }

  private String rowFilter(Session session) {

    String listed =
        session.masked(
            pieces.stream().map(Piece::rows).toList(), "(" + FILE + " << 32) + file_row_number");
    if (!pieces.get(0).keepsRows()) {
      return "not " + listed;
    }
    List<Range> stretches = new ArrayList<>();
    for (Piece piece : pieces) {
      for (long row = piece.rows().nextValue(0); row >= 0; ) {
        long last = piece.rows().previousValue((int) (row + ROWS_PER_STRETCH));
        stretches.add(new Range(row, last));
        row = piece.rows().nextValue((int) last + 1);
      }
    }
    return ValueSet.of(new Column("", Primitive.LONG), stretches, false)
            .exactCondition("file_row_number", MOST_STRETCHES)
        + " and "
        + listed;
  }
}
