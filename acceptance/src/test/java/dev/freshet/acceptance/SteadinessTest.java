package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One instance makes many runs, failing ones among them, and holds no more at the end than midway.
 */
@Tag("slow")
class SteadinessTest {
  private static final int RUNS = Story.LONG ? 5_000 : 160;
  private static final long MEGABYTE = 1 << 20;

  @TempDir Path temp;

  private record Usage(long heap, long resident, long threads, long descriptors, long tempFiles) {}

  /** In a process of its own with a fixed heap, so that resident size shows native memory. */
  @Test
  @org.junit.jupiter.api.condition.EnabledOnOs(org.junit.jupiter.api.condition.OS.LINUX)
  void heapNativeMemoryThreadsAndDescriptorsStayFlat() throws Exception {
    List<String> command = new ArrayList<>(Worker.javaCommand(SteadinessTest.class, temp));
    command.addAll(
        1, List.of("-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch", "-Dfreshet.long=" + Story.LONG));
    command.add(temp.toString());
    Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(child.getInputStream().readAllBytes(), UTF_8);
    System.out.print(output);
    assertThat(child.waitFor()).as(output).isZero();
  }

  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    Path scratch = Files.createDirectory(folder.resolve("scratch"));
    List<Usage> usages = new ArrayList<>();
    try (Freshet freshet = Freshet.builder().tempDir(scratch).open()) {
      // The second pipeline follows the first, so both extracts and Delta sources are read.
      Pipeline follower =
          Pipeline.builder("follower")
              .source(Source.delta(folder + "/first"))
              .target(Target.delta(folder + "/second").changeFeed(true))
              .key("id")
              .build();
      for (int round = 1; round <= RUNS / 2; round++) {
        freshet.run(
            feeder(folder, List.of(List.of(round % 500, round), List.of(1000 + round % 7, round))));
        assertThat(freshet.run(follower).rowsRead()).isPositive();
        if (round % 10 == 0) {
          Pipeline clashing = feeder(folder, List.of(List.of(1, 1), List.of(1, 2)));
          assertThatThrownBy(() -> freshet.run(clashing)).hasMessageStartingWith("DUPLICATE_KEY");
        }
        if (round % (RUNS / 10) == 0) {
          usages.add(usage(scratch));
          System.out.println(2 * round + " runs: " + usages.get(usages.size() - 1));
        }
      }
      assertThat(freshet.verify(follower).matches()).isTrue();
    }
    Usage early = usages.get(1);
    Usage late = usages.get(usages.size() - 1);
    assertThat(late.heap()).isLessThan(early.heap() + 8 * MEGABYTE);
    // At least 96 runs lie between the two, so a megabyte for each is twice this allowance.
    assertThat(late.resident()).isLessThan(early.resident() + 48 * MEGABYTE);
    assertThat(late.threads()).isLessThanOrEqualTo(early.threads() + 2);
    assertThat(late.descriptors()).isLessThanOrEqualTo(early.descriptors() + 2);
    assertThat(late.tempFiles()).as("only the lock of the open instance").isOne();
  }

  private static Pipeline feeder(Path folder, List<List<Integer>> rows) {
    return Pipeline.builder("feeder")
        .source(
            Source.of(Extract.rows(rows).column("id", "int").column("round", "int")).partial(true))
        .target(Target.delta(folder + "/first"))
        .key("id")
        .build();
  }

  private static Usage usage(Path scratch) throws IOException {
    System.gc();
    long resident =
        Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(line -> line.startsWith("RssAnon"))
            .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
            .sum();
    return new Usage(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
        resident,
        entries(Path.of("/proc/self/task")),
        entries(Path.of("/proc/self/fd")),
        entries(scratch));
  }

  private static long entries(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.count();
    }
  }
}
