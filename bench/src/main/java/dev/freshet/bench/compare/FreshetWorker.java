package dev.freshet.bench.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.Freshet;
import dev.freshet.bench.files.Trees;
import dev.freshet.bench.workload.Lake;
import dev.freshet.spi.Sql;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/**
 * The process in which Freshet is measured. Each input line is a command and a lake's location, and
 * each argument a storage setting. It also runs on the first release, so it keeps to that API.
 */
public final class FreshetWorker {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final List<String> storage;
  private Freshet freshet;

  private FreshetWorker(List<String> storage) {
    this.storage = storage;
    this.freshet = open(storage);
  }

  public static void main(String[] args) throws IOException {
    FreshetWorker worker = new FreshetWorker(List.of(args));
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      JsonNode request = JSON.readTree(line);
      worker.obey(request.path(0).asText(), request.path(1).asText());
      System.out.println("{}");
    }
    worker.freshet.close();
  }

  private void obey(String command, String lake) {
    switch (command) {
      case "run" -> freshet.run(Lake.pipeline(lake));
      case "reopen" -> {
        freshet.close();
        freshet = open(storage);
      }
      case "scan" -> scan(Path.of(lake, "target"));
      case "copy" -> plainCopy(lake, "", ", partition_by block_month");
      case "copy-flat" -> {
        Trees.make(Path.of(lake, "target"));
        plainCopy(lake, "/rows.parquet", "");
      }
      default -> throw new IllegalArgumentException(command);
    }
  }

  private void scan(Path table) {
    freshet.query(table.toString(), "select max(hash(*columns(*))) from t").forEach(row -> {});
  }

  /**
   * The first load's query, straight from Parquet to Parquet, with no Delta, no checks and no
   * memory limit. It compresses as Freshet does.
   */
  private static void plainCopy(String lake, String file, String options) {
    String copy =
        Sql.of(
                """
                set TimeZone = 'UTC'; set preserve_insertion_order = false;
                copy (
                  with source as (from read_parquet({source}, hive_partitioning = true)),
                    prices as (from read_parquet({prices}))
                  {sql}
                ) to {target} (format parquet, compression zstd, compression_level -3{options})""")
            .with("options", options)
            .with("source", Sql.text(lake + "/source/block_month=*/*.parquet"))
            .with("prices", Sql.text(lake + "/prices/*.parquet"))
            .with("sql", Lake.SQL)
            .with("target", Sql.text(lake + "/target" + file))
            .build();
    try (Connection duckdb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckdb.createStatement()) {
      statement.execute(copy);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Freshet open(List<String> storage) {
    Freshet.Builder builder = Freshet.builder().memory(Lake.MEMORY);
    for (String setting : storage) {
      String[] parts = setting.split("=", 2);
      builder.storage(parts[0], parts[1]);
    }
    return builder.open();
  }
}
