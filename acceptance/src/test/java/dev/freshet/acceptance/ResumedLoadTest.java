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
import dev.freshet.internal.storage.LocalFiles;
import dev.freshet.internal.storage.Storage;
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
    return Pipeline.builder("copy")
        .source(Source.delta(source.location()))
        .sql(sql)
        .target(
            Target.delta(target.location())
                .property("freshet.partBytes", "1")
                .property("freshet.upkeep", "false"))
        .key("id")
        .build();
  }

  /** The store is gone from a data file on, so nothing is cleaned up, as after a kill. */
  private void dieAtPart(int part, Pipeline pipeline) {
    AtomicInteger parts = new AtomicInteger();
    WatchedStorage.Watcher kill =
        operation -> {
          if (parts.addAndGet(operation.name().equals("publish") ? 1 : 0) >= part) {
            throw new IOException("killed");
          }
        };
    assertThatThrownBy(() -> STORAGE.during(kill, () -> watched.run(pipeline)))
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

  @Test
  void aSourcesFilesAreLetGoPartByPart() {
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
      counted.run(copy("select * from source"));
    }
    assertThat(mostHeld).hasValue(1);
  }
}
