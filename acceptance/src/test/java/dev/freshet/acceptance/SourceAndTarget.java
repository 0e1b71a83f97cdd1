package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Rows;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.function.Consumer;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of following a table share: a Freshet, a source, a target and a few verbs. */
abstract class SourceAndTarget {
  static Freshet freshet;

  @TempDir Path folder;
  TestTable source;
  TestTable target;

  @BeforeAll
  static void openFreshet() {
    freshet = Freshet.open();
  }

  @AfterAll
  static void closeFreshet() {
    freshet.close();
  }

  @BeforeEach
  void nameTables() {
    source = TestTable.at(folder.resolve("source"));
    target = TestTable.at(folder.resolve("target"));
  }

  TestTable.Definition defineSource(String columns) {
    return TestTable.define(source.path(), columns);
  }

  /** Creates a source of {@code (id, v)} with these rows at version 0. */
  void createSource(String rows) {
    defineSource("id int, v varchar").create(commit -> commit.append(rows));
  }

  /** A copy of the source, merged on {@code id}. */
  Pipeline.Builder copy() {
    return Pipeline.builder("copy")
        .source(Source.delta(source.location()))
        .target(target())
        .key("id");
  }

  Target target() {
    return Target.delta(target.location());
  }

  RunReport run() {
    return run(copy());
  }

  static RunReport run(Pipeline.Builder pipeline) {
    return freshet.run(pipeline.build());
  }

  static String counts(RunReport report) {
    return "+" + report.rowsInserted() + " ~" + report.rowsUpdated() + " -" + report.rowsDeleted();
  }

  /** The call fails with the code and commits nothing. */
  AbstractThrowableAssert<?, ?> assertRefused(ErrorCode code, ThrowingCallable call) {
    long version = target.version();
    AbstractThrowableAssert<?, ?> failure =
        assertThatThrownBy(call)
            .isInstanceOf(FreshetException.class)
            .hasMessageStartingWith(code + ":");
    assertThat(target.version()).isEqualTo(version);
    return failure;
  }

  /** The rows of {@code query} or {@code changes}, as a relation for {@link TestSql}. */
  String relation(Rows rows) {
    Path file = folder.resolve(UUID.randomUUID() + ".parquet");
    rows.write(Rows.Format.PARQUET, file);
    return "read_parquet(" + Sql.text(file.toString()) + ")";
  }

  /** Rewrites one kind of action in the newest commit, to make it look like another writer's. */
  static void editNewest(TestTable table, String kind, Consumer<ObjectNode> edit) {
    Path entry = entry(table, table.version());
    try {
      List<String> lines = new ArrayList<>();
      for (String line : Files.readAllLines(entry)) {
        JsonNode action = new ObjectMapper().readTree(line);
        if (action.get(kind) instanceof ObjectNode body) {
          edit.accept(body);
        }
        lines.add(action.toString());
      }
      Files.write(entry, lines);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Path entry(TestTable table, long version) {
    return table.path().resolve(String.format(Locale.ROOT, "_delta_log/%020d.json", version));
  }
}
