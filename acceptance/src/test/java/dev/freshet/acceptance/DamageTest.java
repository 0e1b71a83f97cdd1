package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.Freshet;
import dev.freshet.RunReport;
import dev.freshet.fixtures.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each kind of damage gives a coded error that names the file, commits nothing, and can be undone.
 */
class DamageTest {
  private static Freshet freshet;

  @TempDir Path temp;
  private Path folder;

  @BeforeAll
  static void open() {
    freshet = Freshet.open();
  }

  @AfterAll
  static void close() {
    freshet.close();
  }

  @Test
  void aCutDataFile() throws IOException {
    List<Path> old = prepare(Story.MERGE).files();
    Story.MERGE.advance(folder, 2);
    Path added =
        Story.source(folder).files().stream()
            .filter(file -> !old.contains(file))
            .findFirst()
            .orElseThrow();
    assertRefused(
        Story.MERGE, added, "FILE_DAMAGED", List.of(DamageTest::cut, bytes -> new byte[0]));
  }

  @Test
  void aCutLogEntry() throws IOException {
    prepare(Story.MERGE);
    Story.MERGE.advance(folder, 2);
    assertRefused(
        Story.MERGE,
        newestEntry("source"),
        "FILE_DAMAGED",
        List.of(bytes -> Arrays.copyOf(bytes, bytes.length - 40), bytes -> new byte[0]));
  }

  @Test
  void aCutLogEntryOfTheTarget() throws IOException {
    prepare(Story.MERGE);
    Story.MERGE.advance(folder, 2);
    assertRefused(
        Story.MERGE,
        newestEntry("target"),
        "FILE_DAMAGED",
        List.of(bytes -> Arrays.copyOf(bytes, bytes.length - 40), bytes -> new byte[0]));
  }

  @Test
  void aMissingCommit() throws IOException {
    prepare(Story.MERGE);
    Story.MERGE.advance(folder, 2);
    Path middle = newestEntry("source");
    Story.MERGE.advance(folder, 3);
    assertRefused(Story.MERGE, middle, "FILE_DAMAGED", List.of(bytes -> null));
  }

  @Test
  void aDeletionVectorWithABadChecksum() throws IOException {
    prepare(Story.MERGE);
    List<Path> old = filesIn("source", ".bin");
    Story.source(folder).delete("id = 3");
    Path vector =
        filesIn("source", ".bin").stream()
            .filter(file -> !old.contains(file))
            .findFirst()
            .orElseThrow();
    assertRefused(
        Story.MERGE, vector, "FILE_DAMAGED", List.of(flipped(1), flipped(6), DamageTest::cut));
  }

  @Test
  void aDamagedStateFile() throws IOException {
    prepare(Story.INSERT_ONLY);
    Story.INSERT_ONLY.advance(folder, 2);
    String record = Story.target(folder).properties().get("freshet.progress.story");
    Path state =
        filesIn("target/_freshet", ".parquet").stream()
            .filter(file -> record.contains(file.getFileName().toString()))
            .findFirst()
            .orElseThrow();
    assertRefused(
        Story.INSERT_ONLY,
        state,
        "STATE_LOST",
        List.of(bytes -> null, DamageTest::cut, bytes -> new byte[0]));
  }

  @Test
  void progressThatIsDamagedOrOfANewerFormat() throws IOException {
    prepare(Story.MERGE);
    Story.MERGE.advance(folder, 2);
    TestTable target = Story.target(folder);
    String record = target.properties().get("freshet.progress.story");
    String newer = ((ObjectNode) new ObjectMapper().readTree(record)).put("format", 999).toString();
    for (String unreadable : List.of(newer, record.substring(0, 30), "{}", "[]", "")) {
      long version = target.setProperty("freshet.progress.story", unreadable).version();
      for (Runnable command :
          List.<Runnable>of(
              () -> Story.MERGE.run(freshet, folder, 2),
              () -> freshet.maintain(Story.MERGE.pipeline(folder, 2)))) {
        assertThatThrownBy(command::run)
            .hasMessageStartingWith("PROGRESS_UNREADABLE")
            .hasMessageContaining(target.location());
      }
      assertThat(target.version()).isEqualTo(version);
    }
  }

  /** Works on a copy, so that the instance has nothing of the tables in its caches. */
  private TestTable prepare(Story story) {
    folder = Story.copy(story.play(freshet, temp.resolve("played"), 1), temp.resolve("copy"));
    return Story.source(folder);
  }

  private void assertRefused(
      Story story, Path file, String code, List<UnaryOperator<byte[]>> damages) throws IOException {
    byte[] sound = Files.readAllBytes(file);
    long version = Story.target(folder).version();
    for (UnaryOperator<byte[]> damage : damages) {
      byte[] damaged = damage.apply(sound.clone());
      Files.deleteIfExists(file);
      if (damaged != null) {
        Files.write(file, damaged);
      }
      assertThatThrownBy(() -> story.run(freshet, folder, 2), "damage %d", damages.indexOf(damage))
          .hasMessageStartingWith(code)
          .hasMessageContaining(file.getFileName().toString());
      assertThat(Story.target(folder).version()).isEqualTo(version);
    }
    Files.write(file, sound);
    assertThat(story.run(freshet, folder, 2).outcome()).isEqualTo(RunReport.Outcome.COMMITTED);
    assertThat(freshet.verify(story.pipeline(folder, 2)).matches()).isTrue();
  }

  private static UnaryOperator<byte[]> flipped(int fromEnd) {
    return bytes -> {
      bytes[bytes.length - fromEnd] ^= 1;
      return bytes;
    };
  }

  private Path newestEntry(String table) throws IOException {
    return Collections.max(filesIn(table + "/_delta_log", ".json"));
  }

  private List<Path> filesIn(String subfolder, String ending) throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve(subfolder))) {
      return files.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }

  private static byte[] cut(byte[] bytes) {
    return Arrays.copyOf(bytes, bytes.length / 2);
  }
}
