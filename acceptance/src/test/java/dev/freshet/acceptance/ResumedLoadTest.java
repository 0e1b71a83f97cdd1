package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.StorageHook;
import dev.freshet.Target;
import dev.freshet.fixtures.TestTable;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.LocalFiles;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** First loads of ten parts, which die or meet a rival on the way. */
class ResumedLoadTest extends ExtractLoads {
  private static final WatchedStorage STORAGE = new WatchedStorage();
  private static Freshet watched;

  private TestTable source;
  private TestTable target;

  @BeforeAll
  static void openWatched() {
    watched = STORAGE.attachTo(Freshet.builder()).open();
  }

  @AfterAll
  static void closeWatched() {
    watched.close();
  }

  @BeforeEach
  void createSource() {
    source = TestTable.create(dir.resolve("source"), "id bigint, v varchar");
    for (int id = 0; id < 10; id++) {
      source.append("(" + id + ", '1')");
    }
    target = TestTable.at(dir.resolve("target"));
  }

  private Pipeline copy(String sql) {
    return copying(sql).build();
  }

  private Pipeline.Builder copying(String sql) {
    return Pipeline.builder("copy")
        .source(Source.delta(source.location()))
        .sql(sql)
        .target(
            Target.delta(target.location())
                .property("freshet.partBytes", "1")
                .property("freshet.upkeep", "false"))
        .key("id");
  }

  /** The store is gone from a data file on, so nothing is cleaned up, as after a kill. */
  private static WatchedStorage.Watcher deathAt(int file) {
    AtomicInteger files = new AtomicInteger();
    return operation -> {
      if (files.addAndGet(operation.name().equals("publish") ? 1 : 0) >= file) {
        throw new IOException("killed");
      }
    };
  }

  private void dieAtPart(int part, Pipeline pipeline) {
    assertThatThrownBy(() -> STORAGE.during(deathAt(part), () -> watched.run(pipeline)))
        .hasMessageContaining("killed");
    assertThat(target.path().resolve("_delta_log")).doesNotExist();
  }

  private int partsWrittenBy(Pipeline pipeline) {
    AtomicInteger parts = new AtomicInteger();
    STORAGE.during(
        operation -> parts.addAndGet(operation.name().equals("publish") ? 1 : 0),
        () -> watched.run(pipeline));
    assertThat(freshet.verify(pipeline).matches()).isTrue();
    return parts.get();
  }

  @Test
  void aLoadThatDiesInItsLastTenthRedoesOnlyThatAtTheSameVersion() {
    Pipeline pipeline = copy("select * from source");
    dieAtPart(10, pipeline);
    source.update("v = '2'", "id = 0");

    assertThat(partsWrittenBy(pipeline)).isOne();
    assertThat(target.rows("v")).hasSize(10).containsOnly("1");
    assertThat(target.path().resolve("_freshet").toFile().list()).containsExactly("staging");
    assertThat(target.path().resolve("_freshet/staging")).isEmptyDirectory();
    assertThat(freshet.run(pipeline).rowsUpdated()).isOne();
  }

  private Pipeline enriched(String fields) {
    file("names.csv", "v,Full Name\n1,one\n");
    file(
        "p.yaml",
        """
        {name: p, source: {delta: source}, lookups: {names: {files: names.csv}},
         sql: 'select * from source join names on source.v = names.v::varchar', %s,
         target: {delta: target, properties: {freshet.partBytes: '1', freshet.upkeep: 'false'}}}"""
            .replace("select *", "select id, \"Full Name\"")
            .formatted(fields));
    return Pipeline.read(dir.resolve("p.yaml"));
  }

  private String resumed(Pipeline pipeline) {
    String warnings = run(pipeline);
    assertThat(freshet.verify(pipeline).matches()).isTrue();
    return warnings;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "key: id",
        "key: id, options: {sequence_by: id, delete_when: id = 3}",
        "key: id, strategy: scd2",
        "key: id, strategy: insert-only, options: {comparison_window: previous_load}"
      })
  void anEnrichedLoadResumesUnderAnyStrategyAndWithMappedColumns(String fields) {
    Pipeline pipeline = enriched(fields);
    dieAtPart(6, pipeline);

    assertThat(resumed(pipeline)).containsPattern("LOAD_RESUMED: [2-5] of 10");
    source.append("(10, '1')");
    assertThat(freshet.run(pipeline).rowsInserted()).isOne();
    assertThat(target.rows("id")).hasSize(fields.contains("delete_when") ? 10 : 11);
  }

  @Test
  void partsThatSawAnotherExtractAreWrittenAgain() {
    Pipeline pipeline = enriched("key: id");
    dieAtPart(6, pipeline);
    file("names.csv", "v,Full Name\n1,uno\n");

    assertThat(resumed(pipeline)).doesNotContain("LOAD_RESUMED");
    assertThat(target.rows("\"Full Name\"")).containsOnly("uno");
  }

  @Test
  void aKeyWithEventsInTwoPartsIsPlannedAsOne() {
    source.append("(7, '2')");
    run(copying("select * from source").option("sequence_by", "v").build());

    assertThat(target.rows()).hasSize(10).contains("7|2");
  }

  @Test
  void aLoadResumesFromAndToS3() throws IOException {
    String lake = S3Server.newBucket();
    Freshet.Builder remote = STORAGE.attachTo(Freshet.builder());
    S3Server.settings().forEach(remote::storage);
    try (Storage store = Storages.open(S3Server.settings());
        Freshet instance = remote.open()) {
      for (FileInfo file : store.walk(source.location())) {
        store.create(
            lake + file.location().substring(dir.toString().length()), store.read(file.location()));
      }
      Pipeline pipeline =
          Pipeline.builder("history")
              .source(Source.delta(lake + "/source"))
              .target(Target.delta(lake + "/target").property("freshet.partBytes", "1"))
              .strategy("scd2")
              .key("id")
              .build();
      assertThatThrownBy(() -> STORAGE.during(deathAt(10), () -> instance.run(pipeline)))
          .hasMessageContaining("killed");
      assertThat(instance.run(pipeline).warnings().toString()).contains("9 of 10");
      assertThat(instance.verify(pipeline).matches()).isTrue();
    }
  }

  @Test
  void partsOfOtherSqlOrWithMissingFilesAreWrittenAgain() throws IOException {
    dieAtPart(6, copy("select * from source"));
    Pipeline edited = copy("select id, v || '!' as v from source");
    dieAtPart(4, edited);
    try (Stream<Path> files = Files.list(target.path())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Files.delete(file);
      }
    }
    dieAtPart(3, edited);
    assertThat(partsWrittenBy(edited)).isEqualTo(8);
    assertThat(target.rows("v")).hasSize(10).containsOnly("1!");
  }

  @Test
  void aFaultInTheDataDoesNotPinTheLoadToIt() {
    Pipeline pipeline = copy("select id, v::integer as v from source");
    source.append("(10, 'ten')");
    assertThatThrownBy(() -> run(pipeline)).hasMessageStartingWith("SQL_FAILED");
    source.update("id = 9, v = '2'", "id = 10");
    assertThatThrownBy(() -> run(pipeline)).hasMessageStartingWith("DUPLICATE_KEY");
    source.delete("v = '2'");
    run(pipeline);
    assertThat(target.rows("v")).hasSize(10).containsOnly("1");
  }

  @Test
  void aRivalMayCommitThePartsOfTheRunThatItBeats() {
    Pipeline pipeline = copy("select * from source");
    AtomicInteger parts = new AtomicInteger();
    WatchedStorage.Watcher rival =
        operation -> {
          if (operation.name().equals("publish") && parts.incrementAndGet() == 6) {
            assertThat(run(pipeline)).contains("LOAD_RESUMED: 5 of 10");
          }
        };
    assertThat(STORAGE.during(rival, () -> watched.run(pipeline)).outcome())
        .isEqualTo(RunReport.Outcome.UP_TO_DATE);
    assertThat(target.rows()).isEqualTo(source.rows());
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "scd2"})
  void aSourcesFilesAreLetGoPartByPart(String strategy) {
    AtomicInteger held = new AtomicInteger();
    AtomicInteger mostHeld = new AtomicInteger();
    UnaryOperator<Storage> counting =
        real ->
            (Storage)
                Proxy.newProxyInstance(
                    Storage.class.getClassLoader(),
                    new Class<?>[] {Storage.class},
                    (proxy, method, arguments) -> {
                      Object result;
                      try {
                        result = method.invoke(real, arguments);
                      } catch (InvocationTargetException e) {
                        throw e.getCause();
                      }
                      if (result instanceof LocalFiles local
                          && local.paths().get(0).startsWith(source.location())) {
                        mostHeld.accumulateAndGet(held.addAndGet(local.paths().size()), Math::max);
                        return new LocalFiles(
                            local.paths(), () -> held.addAndGet(-local.paths().size()));
                      }
                      return result;
                    });
    try (Freshet counted = StorageHook.wrap(Freshet.builder(), counting).open()) {
      counted.run(copying("select * from source").strategy(strategy).build());
    }
    assertThat(mostHeld).hasValue(1);
  }
}
