package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.StorageHook;
import dev.freshet.Target;
import dev.freshet.fixtures.TestTable;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pins what a small run asks of S3. Its cost is the chain of requests that wait on each other, so
 * the relay holds each request of a round until all the others of that round have come.
 */
class S3RequestsTest {
  private final String lake = S3Server.newBucket();
  private final Set<String> uploaded = new HashSet<>();
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<String> alone = new CopyOnWriteArrayList<>();
  private volatile Map<String, CountDownLatch> rounds = Map.of();
  private volatile Runnable beforeTargetIsListed = () -> {};

  @TempDir Path folder;
  private TestTable source;
  private Storage store;
  private RequestRelay relay;
  private Pipeline pipeline;
  private int changes;

  @BeforeEach
  void load() throws IOException {
    store = Storages.open(S3Server.settings());
    relay = new RequestRelay(S3Server.port(), this::hear);
    source =
        TestTable.define(folder.resolve("source"), "id int, v int")
            .changeFeed(true)
            .deletionVectors(true)
            .create(commit -> commit.append("select range, 0 from range(100)"));
    TestTable.create(folder.resolve("names"), "v int, name varchar")
        .append("select range, 'n' || range from range(9)");
    pipeline =
        Pipeline.builder("named")
            .source(Source.delta(lake + "/source"))
            .lookup("names", Lookup.delta(lake + "/names"))
            .sql("select id, name from source left join names using (v)")
            .target(Target.delta(lake + "/target"))
            .key("id")
            .build();
    upload();
  }

  @AfterEach
  void close() throws IOException {
    relay.close();
    store.close();
  }

  @Test
  void aWarmRunWaitsFourTimes() {
    try (Freshet warm = remote().open()) {
      warm.run(pipeline);
      change();
      warm.run(pipeline);
      change();

      assertRounds(
          warm,
          List.of(
              List.of("LIST target", "LIST source", "GET source/_delta_log/2.json"),
              List.of("LIST names", "GET source/_change_data/*.parquet"),
              List.of("PUT target/*.parquet", "PUT target/*.bin"),
              List.of("PUT target/_delta_log/2.json")));
    }
  }

  @Test
  void aColdRunReadsEachLogAtOnceAndEachFileOnce() {
    try (Freshet loader = remote().open()) {
      loader.run(pipeline);
      change();
      loader.run(pipeline);
    }
    change();

    try (Freshet cold = remote().open()) {
      assertRounds(
          cold,
          List.of(
              Stream.of("target", "source", "names")
                  .map("GET %s/_delta_log/_last_checkpoint"::formatted)
                  .toList(),
              List.of("LIST target", "LIST source", "LIST names"),
              Stream.of(
                      "target/0",
                      "target/1",
                      "source/0",
                      "source/1",
                      "source/2",
                      "names/0",
                      "names/1")
                  .map(entry -> "GET " + entry.replace("/", "/_delta_log/") + ".json")
                  .toList(),
              List.of("LIST names", "GET source/_change_data/*.parquet"),
              List.of("GET names/*.parquet"),
              List.of("GET target/*.bin"),
              List.of("GET target/*.parquet"),
              List.of("PUT target/*.parquet", "PUT target/*.bin"),
              List.of("PUT target/_delta_log/2.json")),
          // Whether the store honours a condition is tried beside the reads.
          "PUT target/_delta_log/*.tmp",
          "PUT target/_delta_log/*.tmp",
          "DELETE target/_delta_log/*.tmp");
    }
  }

  @Test
  void aColdRunReadsTheMasksOfItsFilesAtOnce() {
    try (Freshet loader = remote().open()) {
      loader.run(pipeline);
      for (String changed : List.of("id in (1, 2, 3)", "id = 1", "id in (2, 4)")) {
        source.update("v = v + 1", changed);
        upload();
        loader.run(pipeline);
      }
    }
    source.update("v = v + 1", "id in (3, 5)");
    upload();
    requests.clear();
    rounds = Map.of("GET target/*.bin", new CountDownLatch(2));

    try (Freshet cold = remote().open()) {
      cold.run(pipeline);
    }

    assertThat(requests).filteredOn("GET target/*.bin"::equals).hasSize(2);
    assertThat(alone).isEmpty();
  }

  @Test
  void aRivalThatRunsAfterTheSourceWasReadIsNotUndone() {
    try (Freshet slower = remote().open();
        Freshet rival = remote(S3Server.port()).open()) {
      slower.run(pipeline);
      change();
      requests.clear();
      beforeTargetIsListed =
          () -> {
            for (int waits = 0;
                waits < 20_000 && !requests.contains("GET source/_delta_log/1.json");
                waits++) {
              LockSupport.parkNanos(1_000_000);
            }
            change();
            rival.run(pipeline);
          };

      assertThat(slower.run(pipeline).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
    }
  }

  @Test
  void theIndexOfARemoteTargetLiesHereOnceThisMachineIsSeenToLast(@TempDir Path temporary)
      throws IOException {
    List<Long> files = new CopyOnWriteArrayList<>();
    for (int run = 0; run < 4; run++) {
      change();
      try (Freshet cold = StorageHook.indexAll(remote(), 1000).tempDir(temporary).open()) {
        cold.run(pipeline);
        files.add(filesIn(temporary));
        if (run == 3) {
          assertThat(store.walk(lake + "/target/_freshet/index"))
              .extracting(FileInfo::name)
              .containsExactly("salt");
          assertThat(cold.verify(pipeline).matches()).isTrue();
          cold.erase(pipeline, "id = 99");
        }
      }
    }

    assertThat(files)
        .as("one for the lookup and one for the target")
        .containsExactly(0L, 0L, 2L, 2L);
    assertThat(filesIn(temporary)).isZero();
    assertThat(store.walk(lake + "/target/_freshet/index")).isEmpty();
  }

  private static long filesIn(Path temporary) throws IOException {
    try (Stream<Path> paths = Files.walk(temporary)) {
      return paths
          .filter(path -> path.toString().contains("freshet-index-") && Files.isRegularFile(path))
          .count();
    }
  }

  /** A name that stands in two rounds is held only in the first. */
  private void assertRounds(Freshet freshet, List<List<String>> expected, String... beside) {
    Map<String, CountDownLatch> gates = new HashMap<>();
    for (List<String> round : expected) {
      List<String> held = round.stream().filter(name -> !gates.containsKey(name)).toList();
      CountDownLatch gate = new CountDownLatch(held.size());
      held.forEach(name -> gates.put(name, gate));
    }
    requests.clear();
    rounds = gates;

    RunReport report = freshet.run(pipeline);

    assertThat(SourceAndTarget.counts(report)).isEqualTo("+1 ~1 -0");
    assertThat(requests)
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(expected.stream().flatMap(List::stream), Stream.of(beside)).toList());
    assertThat(alone).as("requests that the rest of their round waited for").isEmpty();
  }

  private void hear(String request) {
    String name =
        URLDecoder.decode(request, UTF_8)
            .replaceAll("GET .*prefix=(\\w+)/_delta_log/.*", "LIST $1")
            .replace(lake.substring("s3:/".length()) + "/", "")
            .replaceAll("/0+(\\d+\\.json)", "/$1")
            .replaceAll("[^/]*[0-9a-f-]{36}[^/]*(\\.\\w+)", "*$1");
    requests.add(name);
    if (name.equals("LIST target")) {
      Runnable once = beforeTargetIsListed;
      beforeTargetIsListed = () -> {};
      once.run();
    }
    CountDownLatch gate = rounds.getOrDefault(name, new CountDownLatch(0));
    gate.countDown();
    try {
      if (!gate.await(20, TimeUnit.SECONDS)) {
        alone.add(name);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void change() {
    changes++;
    source.commit(
        commit -> commit.update("v = 1", "id = " + changes).append("(" + -changes + ", 2)"));
    upload();
  }

  private void upload() {
    try {
      for (FileInfo file : store.walk(folder.toString())) {
        String name = file.location().substring(folder.toString().length());
        if (uploaded.add(name)) {
          store.replace(lake + name, store.read(file.location()));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Freshet.Builder remote() {
    return remote(relay.port());
  }

  private static Freshet.Builder remote(int port) {
    Freshet.Builder builder = Freshet.builder();
    S3Server.settings(port).forEach(builder::storage);
    return builder;
  }
}
