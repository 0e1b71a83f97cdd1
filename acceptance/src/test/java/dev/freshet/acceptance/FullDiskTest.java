package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Fills a real file system: a small one in memory, mounted in a namespace that only a child process
 * sees. Skipped where Linux's {@code unshare} is missing or not allowed.
 */
class FullDiskTest {
  private static final String MOUNT = "mount -t tmpfs -o size=16m tmpfs \"$0\" && exec \"$@\"";

  @TempDir Path temp;

  @Test
  void aFullDiskIsNamedAndLosesNothing() throws Exception {
    Path small = Files.createDirectory(temp.resolve("small"));
    Assumptions.assumeTrue(canMount(small), "this user may not mount a file system");
    List<String> command = new ArrayList<>(Worker.javaCommand(FullDiskTest.class, temp));
    command.addAll(List.of(small.toString(), temp.toString()));
    Process child = withMount(small, command);
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    assertThat(child.waitFor()).as(output).isZero();
    System.out.print(output);
  }

  public static void main(String[] folders) throws IOException {
    fillTheTarget(Path.of(folders[0]));
    fillTheSpill(Path.of(folders[0]), Path.of(folders[1]));
  }

  /** Frees a page at a time, so that each file of the run is in turn the one that does not fit. */
  private static void fillTheTarget(Path small) throws IOException {
    try (Freshet freshet = Freshet.open()) {
      for (Story story : List.of(Story.MERGE, Story.INSERT_ONLY)) {
        Path folder = story.play(freshet, small.resolve(story.name()), 0);
        List<String> before = Story.rows(folder);
        story.advance(folder, 1);
        Path ballast = small.resolve("ballast");
        long room = Files.getFileStore(small).getUsableSpace();
        int failures = 0;
        for (Throwable failure;
            (failure =
                    runWith(ballast, room - 4096L * failures, () -> story.run(freshet, folder, 1)))
                != null;
            failures++) {
          assertThat(failure).hasMessageStartingWith("DISK_FULL");
          assertThat(Story.target(folder).version()).isZero();
          assertThat(Files.getFileStore(small).getUsableSpace())
              .as("room after the failure")
              .isEqualTo(room);
        }
        assertThat(failures).isGreaterThan(1);
        assertThat(Story.rows(folder)).isNotEqualTo(before);
        assertThat(freshet.verify(story.pipeline(folder, 1)).matches()).isTrue();
        System.out.printf("%s: %d runs met a full disk%n", story, failures);
      }
    }
  }

  private static Throwable runWith(Path ballast, long bytes, Runnable run) throws IOException {
    Files.write(ballast, new byte[(int) bytes]);
    Throwable failure = catchThrowable(run::run);
    Files.delete(ballast);
    return failure;
  }

  private static void fillTheSpill(Path small, Path roomy) throws IOException {
    TestTable source =
        TestTable.create(roomy.resolve("source"), "id bigint").append("from range(3000000)");
    Pipeline sorted =
        Pipeline.builder("sorted")
            .source(Source.delta(source.location()))
            .sql("select count(distinct sha256(id::varchar)) as digests from source")
            .strategy("replace")
            .target(Target.delta(Story.target(roomy).location()))
            .build();
    Path spill = Files.createDirectory(small.resolve("spill"));
    try (Freshet cramped = Freshet.builder().memory("128MB").threads(1).tempDir(spill).open()) {
      assertThatThrownBy(() -> cramped.run(sorted)).hasMessageStartingWith("DISK_FULL");
    }
    assertThat(spill).isEmptyDirectory();
    assertThat(Story.target(roomy).version()).isEqualTo(-1);
    try (Freshet freshet = Freshet.open()) {
      freshet.run(sorted);
    }
    assertThat(Story.rows(roomy)).containsExactly("3000000");
  }

  private static boolean canMount(Path folder) throws InterruptedException {
    try {
      return withMount(folder, List.of("true")).waitFor() == 0;
    } catch (IOException noUnshare) {
      return false;
    }
  }

  private static Process withMount(Path folder, List<String> command) throws IOException {
    List<String> all =
        new ArrayList<>(
            List.of("unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, folder.toString()));
    all.addAll(command);
    return new ProcessBuilder(all).redirectErrorStream(true).start();
  }
}
