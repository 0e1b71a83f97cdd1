package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.freshet.Pipeline;
import dev.freshet.Rows;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.bench.files.Trees;
import dev.freshet.fixtures.TestSql;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tables that other projects published, with what Spark reads from them. {@code -Dfreshet.tables}
 * names a folder with one folder for each: {@code table/}, {@code snapshot.parquet}, {@code
 * about.json}, and perhaps {@code changes.parquet}.
 */
@EnabledIfSystemProperty(named = "freshet.tables", matches = ".+")
class PublicTablesTest extends SourceAndTarget {
  static List<Path> tables() throws IOException {
    try (Stream<Path> folders = Files.list(Path.of(System.getProperty("freshet.tables")))) {
      return folders.filter(Files::isDirectory).sorted().toList();
    }
  }

  static Stream<Path> tablesWithChanges() throws IOException {
    return tables().stream().filter(sample -> Files.exists(sample.resolve("changes.parquet")));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void queryGivesTheSnapshot(Path sample) {
    assertSameRows(
        relation(freshet.query(sample + "/table", "from t")), sample.resolve("snapshot.parquet"));
  }

  @ParameterizedTest
  @MethodSource("tablesWithChanges")
  void changesGivesTheFeed(Path sample) throws IOException {
    JsonNode about = about(sample);
    Rows changes =
        freshet.changes(
            sample + "/table",
            about.path("changes_from").asLong(),
            about.path("changes_to").asLong());

    assertSameRows(relation(changes), sample.resolve("changes.parquet"));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void aFirstLoadGivesTheSnapshot(Path sample) throws IOException {
    run(pipeline(sample).source(Source.delta(sample + "/table")));

    assertSameRows(
        relation(freshet.query(target.location(), "from t")), sample.resolve("snapshot.parquet"));
  }

  /** Shows the log one version at a time, with a run after each. */
  @ParameterizedTest
  @MethodSource("tables")
  void followingEveryCommitGivesTheSnapshot(Path sample) throws IOException {
    Path table = sample.resolve("table");
    NavigableMap<String, List<Path>> byVersion = new TreeMap<>();
    for (Path file : Trees.files(table)) {
      String name = file.getFileName().toString();
      if (file.getParent().endsWith("_delta_log") && name.matches("\\d{20}\\..*")) {
        byVersion.computeIfAbsent(name.substring(0, 20), version -> new ArrayList<>()).add(file);
      } else if (!name.equals("_last_checkpoint")) {
        copyIntoSource(table, file);
      }
    }
    Target widening =
        target()
            .property("delta.enableTypeWidening", "true")
            .property("delta.feature.timestampNtz", "supported");
    Pipeline pipeline = pipeline(sample).target(widening).build();
    for (List<Path> files : byVersion.values()) {
      for (Path file : files) {
        copyIntoSource(table, file);
      }
      runUnlessKeysRepeat(pipeline);
    }

    assertSameRows(
        relation(freshet.query(target.location(), "from t")), sample.resolve("snapshot.parquet"));
  }

  private static void runUnlessKeysRepeat(Pipeline pipeline) {
    try {
      freshet.run(pipeline);
    } catch (FreshetException e) {
      // Keys are unique only in the newest version.
      if (!e.code().equals(ErrorCode.DUPLICATE_KEY)) {
        throw e;
      }
    }
  }

  private Pipeline.Builder pipeline(Path sample) throws IOException {
    String[] key =
        about(sample).path("key").valueStream().map(JsonNode::asText).toArray(String[]::new);
    return copy().key(key).strategy(key.length == 0 ? "replace" : "merge");
  }

  private void copyIntoSource(Path table, Path file) throws IOException {
    Path copy = source.path().resolve(table.relativize(file));
    Files.createDirectories(copy.getParent());
    Files.copy(file, copy);
  }

  private static JsonNode about(Path sample) throws IOException {
    return new ObjectMapper().readTree(sample.resolve("about.json").toFile());
  }

  /** Compares names, types and values. The expected changes have no time unless the log has. */
  private static void assertSameRows(String actual, Path expectedFile) {
    String expected = "read_parquet(" + Sql.text(expectedFile.toString()) + ")";
    String compared = actual;
    if (!String.join("", schema(expected)).contains("_commit_timestamp")) {
      compared = "(select columns(lambda name: name <> '_commit_timestamp') from " + actual + ")";
    }
    assertThat(schema(compared)).isEqualTo(schema(expected));
    assertThat(TestSql.rows("from " + compared)).isEqualTo(TestSql.rows("from " + expected));
  }

  private static List<String> schema(String relation) {
    return TestSql.rows("select column_name, column_type from (describe from " + relation + ")");
  }
}
