package dev.freshet.bench.workload;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.bench.files.Trees;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.zip.CRC32;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes commits to a table partitioned by {@code block_month}. Unlike the fixtures' writer it
 * never reads the log or searches for rows, so a commit takes the same time however long the
 * history is.
 */
final class TableWriter {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int VECTOR_MAGIC = 1681511377;

  /** Timestamps are cut to milliseconds, as Spark cuts them. */
  private static final String STATISTICS =
      """
      select filename, to_json({
          numRecords: count(*),
          minValues: {unique_key: min(unique_key), block_time: strftime(min(block_time), '%Y-%m-%dT%H:%M:%S.%gZ'),
            block_number: min(block_number), evt_index: min(evt_index), token: min(token), amount: min(amount)},
          maxValues: {unique_key: max(unique_key), block_time: strftime(max(block_time), '%Y-%m-%dT%H:%M:%S.%gZ'),
            block_number: max(block_number), evt_index: max(evt_index), token: max(token), amount: max(amount)},
          nullCount: {unique_key: 0, block_time: 0, block_number: 0, evt_index: 0, token: 0, amount: 0}})
      from read_parquet([{files}], filename = true, hive_partitioning = false) group by filename""";

  private final Path table;
  private final List<JsonNode> actions = new ArrayList<>();
  private final ByteArrayOutputStream vectors = new ByteArrayOutputStream();
  private UUID vectorFile = UUID.randomUUID();
  private long version;

  TableWriter(TestTable table) {
    this.table = table.path();
    this.version = table.version();
  }

  /** Writes a query's rows, in order, as one data file. Returns its add action. */
  ObjectNode add(LocalDate month, String query) {
    return adopt(month, List.of(write(folder("", month), query))).get(0);
  }

  /** Writes a query's rows as one data file for each value of its column {@code bucket}. */
  void addBuckets(LocalDate month, String query) {
    Path folder = folder("", month);
    Path staged = folder.resolve("staged");
    TestSql.execute(
        "copy ("
            + query
            + ") to "
            + Sql.text(staged.toString())
            + " (format parquet, partition_by bucket)");
    List<Path> files = new ArrayList<>();
    try {
      for (Path file : Trees.files(staged)) {
        files.add(Files.move(file, newFile(folder)));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Trees.delete(staged);
    adopt(month, files);
  }

  /** Writes a query's rows, which have a {@code _change_type}, as one change file. */
  void addChanges(LocalDate month, String query) {
    record(
        "cdc",
        describe(month, write(folder("_change_data", month), query)).put("dataChange", false));
  }

  /**
   * Gives a file a new deletion vector, which must include its old one. Returns the new add action.
   */
  ObjectNode mask(ObjectNode file, RoaringBitmap rows) {
    // Dated long ago, so that checkpoints drop the tombstone.
    record(
        "remove",
        file.deepCopy()
            .put("deletionTimestamp", 0)
            .put("extendedFileMetadata", true)
            .without(List.of("modificationTime", "stats")));
    ByteBuffer bitmap =
        ByteBuffer.allocate(16 + rows.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    rows.serialize(bitmap.putInt(VECTOR_MAGIC).putLong(1).putInt(0));
    byte[] bytes = bitmap.array();
    CRC32 checksum = new CRC32();
    checksum.update(bytes);
    if (vectors.size() == 0) {
      vectors.write(1);
    }
    ObjectNode masked = file.deepCopy();
    masked.put(
        "stats",
        file.path("stats").asText().replace("\"tightBounds\":true", "\"tightBounds\":false"));
    masked
        .putObject("deletionVector")
        .put("storageType", "u")
        .put("pathOrInlineDv", Base85Codec.encodeUUID(vectorFile))
        .put("offset", vectors.size())
        .put("sizeInBytes", bytes.length)
        .put("cardinality", rows.getLongCardinality());
    vectors.writeBytes(
        ByteBuffer.allocate(bytes.length + 8)
            .putInt(bytes.length)
            .put(bytes)
            .putInt((int) checksum.getValue())
            .array());
    record("add", masked);
    return masked;
  }

  /** Commits all that was written since the last commit, and returns the version. */
  long commit(String operation) {
    ObjectNode info = JSON.createObjectNode();
    info.putObject("commitInfo")
        .put("timestamp", System.currentTimeMillis())
        .put("operation", operation);
    actions.add(0, info);
    try {
      if (vectors.size() > 0) {
        Files.write(table.resolve("deletion_vector_" + vectorFile + ".bin"), vectors.toByteArray());
      }
      Files.write(
          logFile(table, ++version, "json"), actions.stream().map(JsonNode::toString).toList());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    actions.clear();
    vectors.reset();
    vectorFile = UUID.randomUUID();
    return version;
  }

  static Path logFile(Path table, long version, String ending) {
    return table.resolve(String.format(Locale.ROOT, "_delta_log/%020d.%s", version, ending));
  }

  private List<ObjectNode> adopt(LocalDate month, List<Path> files) {
    List<ObjectNode> added = new ArrayList<>();
    String names = Sql.each(files, file -> Sql.text(file.toString()));
    for (String row : TestSql.rows(STATISTICS.replace("{files}", names))) {
      int bar = row.lastIndexOf('|');
      String stats = "{\"tightBounds\":true," + row.substring(bar + 2);
      ObjectNode add =
          describe(month, Path.of(row.substring(0, bar)))
              .put("modificationTime", System.currentTimeMillis())
              .put("dataChange", true)
              .put("stats", stats);
      record("add", add);
      added.add(add);
    }
    return added;
  }

  private ObjectNode describe(LocalDate month, Path file) {
    ObjectNode action = JSON.createObjectNode().put("path", table.relativize(file).toString());
    action.putObject("partitionValues").put("block_month", month.toString());
    return action.put("size", file.toFile().length());
  }

  private void record(String kind, JsonNode action) {
    actions.add(JSON.createObjectNode().set(kind, action));
  }

  private Path folder(String parent, LocalDate month) {
    return Trees.make(table.resolve(parent).resolve("block_month=" + month));
  }

  private static Path write(Path folder, String query) {
    Path file = newFile(folder);
    TestSql.execute("copy (" + query + ") to " + Sql.text(file.toString()));
    return file;
  }

  private static Path newFile(Path folder) {
    return folder.resolve("part-" + UUID.randomUUID() + ".parquet");
  }
}
