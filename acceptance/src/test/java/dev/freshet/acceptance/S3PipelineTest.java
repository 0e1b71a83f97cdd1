package dev.freshet.acceptance;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.StorageHook;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import dev.freshet.internal.storage.Traffic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Whole pipelines with every input and the target on S3, against the same ones on a local disk. */
class S3PipelineTest {
  private static Freshet local;
  private static Storage store;

  @TempDir Path temp;

  @BeforeAll
  static void open() {
    local = Freshet.open();
    store = Storages.open(S3Server.settings());
  }

  @AfterAll
  static void close() {
    local.close();
    store.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"MERGE", "INSERT_ONLY", "BACKFILL"})
  void givesTheSameRowsAsOnDiskWarmOrCold(Story story) throws IOException {
    String lake =
        S3Server.newBucket().replace("s3:", story == Story.MERGE ? "s3a:" : "s3:") + "/my lake";
    Path twin = temp.resolve("twin");
    try (Freshet warm = remote().open();
        Freshet cold =
            remote().clock(Clock.offset(Clock.systemUTC(), Duration.ofDays(60))).open()) {
      for (int step = 0; step < 4; step++) {
        story.advance(twin, step);
        uploadInputs(twin, lake);
        story.run(local, twin, step);
        story.run(step == 2 ? cold : warm, story.pipeline(lake, step), step);
        if (step == 2) {
          assertThat(cold.maintain(story.pipeline(lake, step)).filesRewritten()).isPositive();
          assertThat(cold.maintain(story.pipeline(lake, step)).expired()).isNotEmpty();
        }
        assertThat(downloadedRows(lake, step)).isEqualTo(Story.rows(twin));
      }
    }
  }

  @Test
  void aWarmRunMakesFewRequests() throws IOException {
    String lake = S3Server.newBucket();
    AtomicReference<Storage> storage = new AtomicReference<>();
    try (Freshet freshet =
        StorageHook.wrap(remote(), real -> storage.updateAndGet(none -> real)).open()) {
      for (int step = 0; step < 3; step++) {
        Story.MERGE.advance(temp, step);
        uploadInputs(temp, lake);
        Traffic before = storage.get().traffic();
        freshet.run(Story.MERGE.pipeline(lake, step));
        assertThat(storage.get().traffic().since(before).requests())
            .isBetween(1L, step == 2 ? 39L : 80L);
      }
    }
  }

  @Test
  void aCommitWhoseAnswerIsLostCountsOnce() throws IOException {
    String lake = S3Server.newBucket();
    Story.APPEND.advance(temp, 0);
    uploadInputs(temp, lake);
    try (LossyRelay relay = new LossyRelay(S3Server.port());
        Freshet freshet =
            remote().storage("s3.endpoint", "http://127.0.0.1:" + relay.port()).open()) {
      relay.loseAnswerTo(
          "PUT "
              + lake.substring("s3:/".length())
              + "/target/_delta_log/00000000000000000000.json");
      assertThat(freshet.run(Story.APPEND.pipeline(lake, 0)).rowsInserted()).isEqualTo(10);
      assertThat(relay.hasLostIt()).isTrue();
    }
    assertThat(downloadedRows(lake, 0)).isEqualTo(Story.source(temp).rows());
  }

  @Test
  void theSlowerOfTwoWritersDoesNotOverwriteTheCommit() throws IOException {
    String lake = S3Server.newBucket();
    Pipeline pipeline = Story.APPEND.pipeline(lake, 0);
    WatchedStorage storage = new WatchedStorage();
    try (Freshet slower = storage.attachTo(remote()).open();
        Freshet faster = remote().open()) {
      for (int step = 0; step < 2; step++) {
        Story.APPEND.advance(temp, step);
        uploadInputs(temp, lake);
        WatchedStorage.Watcher overtake =
            operation -> {
              if (operation.isCommit()) {
                faster.run(pipeline);
              }
            };
        assertThat(storage.during(overtake, () -> slower.run(pipeline)).outcome())
            .isEqualTo(RunReport.Outcome.UP_TO_DATE);
        assertThat(downloadedRows(lake, step)).isEqualTo(Story.source(temp).rows());
      }
    }
  }

  @Test
  void aCutSourceFileIsNamedAndAVacuumedOneBringsAResync() throws IOException {
    String lake = S3Server.newBucket();
    Pipeline pipeline = Story.MERGE_WITHOUT_VECTORS.pipeline(lake, 0);
    Story.MERGE.advance(temp, 0);
    uploadInputs(temp, lake);
    String first = lake + "/source/" + Story.source(temp).files().get(0).getFileName();
    byte[] whole = store.read(first);
    try (Freshet freshet = remote().open()) {
      store.replace(first, Arrays.copyOf(whole, 100));
      assertThatThrownBy(() -> freshet.run(pipeline))
          .hasMessageStartingWith("FILE_DAMAGED")
          .hasMessageContaining(first);
      store.replace(first, whole);
      freshet.run(pipeline);
    }
    Story.source(temp).overwrite("(1, 'p1', 5, 0, null)").vacuum();
    uploadInputs(temp, lake);
    store.delete(first);
    try (Freshet freshet = remote().open()) {
      assertThat(freshet.run(pipeline).mode()).contains(RunReport.Mode.RESYNC);
    }
    assertThat(downloadedRows(lake, 0)).containsExactly("1|p1|5|0|null");
  }

  private static Freshet.Builder remote() {
    Freshet.Builder builder = Freshet.builder();
    S3Server.settings().forEach(builder::storage);
    return builder;
  }

  private static void uploadInputs(Path folder, String lake) throws IOException {
    Set<String> there = store.walk(lake).stream().map(FileInfo::location).collect(toSet());
    for (FileInfo file : store.walk(folder.toString())) {
      String name = file.location().substring(folder.toString().length());
      if (name.endsWith(".csv")
          || !(name.startsWith("/target")
              || name.startsWith("/download")
              || there.contains(lake + name))) {
        store.replace(lake + name, store.read(file.location()));
      }
    }
  }

  private List<String> downloadedRows(String lake, int step) throws IOException {
    Path folder = temp.resolve("download" + step);
    for (FileInfo file : store.walk(lake + "/target")) {
      store.create(folder + file.location().substring(lake.length()), store.read(file.location()));
    }
    return Story.rows(folder);
  }
}
