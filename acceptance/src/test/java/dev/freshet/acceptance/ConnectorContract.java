package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.fixtures.TestTable;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** A vendor's own Hadoop connector, from the folder that {@code .ci/stores} fills. */
abstract class ConnectorContract extends StorageContract {
  static final String CONNECTORS = "FRESHET_TEST_CONNECTORS";
  private static final int RACERS = 4;
  private static URLClassLoader loader;

  @BeforeAll
  static void loadConnectors() throws IOException {
    if (loader == null) {
      List<URL> jars = new ArrayList<>();
      try (Stream<Path> files = Files.list(Path.of(System.getenv(CONNECTORS)))) {
        for (Path jar : files.toList()) {
          jars.add(jar.toUri().toURL());
        }
      }
      loader =
          new URLClassLoader(jars.toArray(URL[]::new), ConnectorContract.class.getClassLoader());
    }
  }

  @Override
  ClassLoader connectors() {
    return loader;
  }

  @Test
  void oneOfSeveralWritersCreatesAFileAndTheOthersLearnThatTheyLost() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(RACERS);
    try {
      for (int round = 0; round < (Boolean.getBoolean("freshet.long") ? 200 : 3); round++) {
        String file = root + "/log/" + round + ".json";
        CyclicBarrier start = new CyclicBarrier(RACERS);
        List<Callable<String>> racers = new ArrayList<>();
        for (int racer = 0; racer < RACERS; racer++) {
          String name = "writer " + racer;
          racers.add(
              () -> {
                start.await();
                try {
                  storage.create(file, bytes(name));
                  return name;
                } catch (FileAlreadyExistsException lost) {
                  return "lost";
                }
              });
        }
        List<String> outcomes = new ArrayList<>();
        for (Future<String> outcome : threads.invokeAll(racers)) {
          outcomes.add(outcome.get());
        }
        outcomes.removeIf("lost"::equals);
        assertThat(outcomes)
            .singleElement()
            .extracting(StorageContract::bytes)
            .isEqualTo(storage.read(file));
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(storage.walk(root)).allMatch(file -> file.name().endsWith(".json"));
  }

  @Test
  void theCommandLineStartsATableThereAndTheLibraryGoesOn() throws Exception {
    TestTable source =
        TestTable.create(temp.resolve("source"), "id int, p varchar")
            .append("(1, 'a b'), (2, 'c')");
    Path pipeline =
        Files.writeString(
            temp.resolve("copy.yaml"),
            """
            name: copy
            source: {delta: %s}
            target: {delta: '%s/t', partition_by: [p]}
            key: [id]
            """
                .formatted(source.location(), root));
    // In a process of its own, since Google's connector can be loaded only once in each.
    List<String> words =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                "dev.freshet.cli.Main",
                "run",
                pipeline.toString(),
                "--plugins=" + System.getenv(CONNECTORS)));
    settings().forEach((name, value) -> words.add("--storage=" + name + "=" + value));
    assertThat(Processes.run(temp, words.toArray()).succeeded().err()).doesNotContain("INFO");

    source.update("id = 3", "id = 2");
    Freshet.Builder builder = Freshet.builder().plugins(loader);
    settings().forEach(builder::storage);
    try (Freshet freshet = builder.open()) {
      Pipeline copy = Pipeline.read(pipeline);
      assertThat(freshet.run(copy).rowsDeleted()).isEqualTo(1);
      freshet.maintain(copy);
      List<String> rows = new ArrayList<>();
      freshet.query(root + "/t", "from t").forEach(row -> rows.add(row.toString()));
      assertThat(rows).containsExactlyInAnyOrder("[1, a b]", "[3, c]");
    }
  }
}
