package dev.freshet.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.table.sink.StreamTableWrite;
import org.apache.paimon.table.sink.StreamWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.jspecify.annotations.Nullable;

/**
 * The process in which Paimon is measured. Its writer stays open between upserts, as in a streaming
 * job, so that it keeps its lookup files. Each input line is a command and its argument.
 */
public final class PaimonWorker {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Identifier TARGET = Identifier.create("default", "target");

  private record Open(Table table, StreamTableWrite write, StreamTableCommit commit) {}

  private final List<InternalRow> held = new ArrayList<>();
  private @Nullable Open open;
  private long commits;

  private PaimonWorker() {}

  public static void main(String[] args) throws Exception {
    PaimonWorker worker = new PaimonWorker();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      for (String line = requests.readLine(); line != null; line = requests.readLine()) {
        JsonNode request = JSON.readTree(line);
        worker.obey(request.path(0).asText(), request.path(1).asText());
        System.out.println("{}");
      }
    } finally {
      // Its threads would keep the process alive.
      worker.close();
    }
  }

  private void obey(String command, String argument) throws Exception {
    switch (command) {
      case "open" -> open = open(argument);
      case "load" -> {
        PaimonRows.read(argument, requireNonNull(open).write()::write);
        commit();
      }
      case "hold" -> PaimonRows.read(argument, held::add);
      case "upsert" -> {
        for (InternalRow row : held) {
          requireNonNull(open).write().write(row);
        }
        held.clear();
        commit();
      }
      case "export" -> {
        ReadBuilder reads = requireNonNull(open).table().newReadBuilder();
        PaimonRows.write(reads.newRead().createReader(reads.newScan().plan()), argument);
      }
      case "close" -> close();
      default -> throw new IllegalArgumentException(command);
    }
  }

  private static Open open(String warehouse) throws Exception {
    try (Catalog catalog =
        CatalogFactory.createCatalog(CatalogContext.create(new Path(warehouse)))) {
      catalog.createDatabase(TARGET.getDatabaseName(), true);
      catalog.createTable(
          TARGET,
          PaimonRows.columns()
              .partitionKeys("block_month")
              .primaryKey("block_month", "unique_key")
              .option("bucket", "1")
              .option("deletion-vectors.enabled", "true")
              .option("write-buffer-size", "1 gb")
              .option("lookup.cache-max-memory-size", "1 gb")
              .build(),
          true);
      Table table = catalog.getTable(TARGET);
      StreamWriteBuilder writes = table.newStreamWriteBuilder();
      StreamTableWrite write = writes.newWrite();
      write.withIOManager(IOManager.create(System.getProperty("java.io.tmpdir")));
      return new Open(table, write, writes.newCommit());
    }
  }

  /** With deletion vectors, readers see new rows only after the compaction that this waits for. */
  private void commit() throws Exception {
    commits++;
    Open writer = requireNonNull(open);
    writer.commit().commit(commits, writer.write().prepareCommit(true, commits));
  }

  private void close() throws Exception {
    if (open != null) {
      open.write().close();
      open.commit().close();
      open = null;
    }
  }
}
