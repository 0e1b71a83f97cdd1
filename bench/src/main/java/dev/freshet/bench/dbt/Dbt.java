package dev.freshet.bench.dbt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.bench.workload.JaffleShop;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * dbt with dbt-duckdb, on a database file of its own. All that it writes goes into one folder, and
 * nothing into the project.
 */
record Dbt(String command, Path project, Path folder) {
  private static final String PROFILE =
      """
      bench:
        target: bench
        outputs:
          bench: {type: duckdb, path: shop.duckdb, threads: %s}
      """;

  /** Gives the manifest. */
  Path compile() throws IOException, InterruptedException {
    Files.writeString(
        folder.resolve("profiles.yml"),
        PROFILE.formatted(Runtime.getRuntime().availableProcessors()));
    run("compile", "--full-refresh");
    Path compiled = Files.createDirectories(folder.resolve("compiled"));
    for (String name : List.of("manifest.json", "run_results.json")) {
      Files.copy(folder.resolve("target").resolve(name), compiled.resolve(name));
    }
    return compiled.resolve("manifest.json");
  }

  /** Copies the raw tables into DuckDB's own format, which dbt-duckdb reads fastest. */
  void load(Path raw) {
    attached(
        () -> {
          TestSql.execute("create schema shop.raw");
          for (String table : JaffleShop.TABLES) {
            String rows = TestTable.at(raw.resolve(table)).relation();
            TestSql.execute("create table shop.raw.%s as from %s".formatted(table, rows));
          }
        });
  }

  /** Builds the models and runs the data tests. Unit tests are left out, as Freshet runs none. */
  void build() throws IOException, InterruptedException {
    run("build", "--exclude-resource-type", "unit_test");
  }

  /** How long the last command took by its own account, without Python's start and the parse. */
  double ownMillis() throws IOException {
    JsonNode results =
        new ObjectMapper().readTree(folder.resolve("target/run_results.json").toFile());
    return results.required("elapsed_time").asDouble() * 1000;
  }

  /** Fails unless each of these Delta tables has the columns and the rows of dbt's model. */
  void requireSame(List<Path> tables) {
    attached(
        () -> {
          for (Path table : tables) {
            String model = "shop.main." + Sql.name(String.valueOf(table.getFileName()));
            List<String> theirs = summary(model);
            List<String> ours = summary(TestTable.at(table).relation());
            if (!ours.equals(theirs)) {
              throw new IllegalStateException(
                  "%s differs from dbt's model.\n  Freshet: %s\n  dbt: %s"
                      .formatted(table.getFileName(), ours, theirs));
            }
          }
        });
  }

  /** The columns' names, the count, and a checksum of the rows as text. */
  private static List<String> summary(String rows) {
    List<String> summary =
        new ArrayList<>(TestSql.rows("select list(column_name) from (describe from " + rows + ")"));
    summary.addAll(
        TestSql.rows(
            "select count(*), sum(md5_number_lower(whole::varchar)) from (from %s) whole"
                .formatted(rows)));
    return summary;
  }

  private void attached(Runnable work) {
    TestSql.execute("attach " + Sql.text(folder.resolve("shop.duckdb").toString()));
    try {
      work.run();
    } finally {
      TestSql.execute("detach shop");
    }
  }

  private void run(String... arguments) throws IOException, InterruptedException {
    List<String> line = new ArrayList<>(List.of(command));
    line.addAll(List.of(arguments));
    line.addAll(List.of("--project-dir", project.toString(), "--profile", "bench"));
    line.addAll(List.of("--profiles-dir", folder.toString()));
    line.addAll(List.of("--target-path", folder.resolve("target").toString()));
    line.addAll(List.of("--log-path", folder.resolve("logs").toString()));
    line.addAll(List.of("--no-send-anonymous-usage-stats", "--no-version-check"));
    Commands.run(line, folder);
  }
}
