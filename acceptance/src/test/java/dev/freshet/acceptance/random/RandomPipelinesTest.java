package dev.freshet.acceptance.random;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.StorageHook;
import dev.freshet.acceptance.random.Subject.Kind;
import dev.freshet.acceptance.random.Trial.Failure;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random queries under every strategy, over random histories of three tables. After each run the
 * target must hold what the same SQL gives over plain DuckDB tables. A seed is one history with its
 * pipelines. A failure is shrunk, and printed as Java.
 *
 * <p>Each of these properties starts with {@code freshet.random.}:
 *
 * <ul>
 *   <li>{@code seed}: the first seed
 *   <li>{@code runs}: further seeds are played until this many runs are made
 *   <li>{@code depth}: how deep queries nest
 *   <li>{@code kinds}: some of {@link Kind}, with commas between
 *   <li>{@code failures}: how many to find before it stops
 *   <li>{@code shrink}: how many trials to spend on each
 *   <li>{@code folder}: where the tables lie, such as {@code /dev/shm}
 * </ul>
 */
class RandomPipelinesTest {
  private static final boolean LONG = Boolean.getBoolean("freshet.long");
  private static final int PIPELINES = 16;
  private static final int ROUNDS = 12;
  private static final int RUNS_PER_VERIFY = 10;
  private static final int SEGMENT_ROWS = 16;

  @Test
  void everyTargetHoldsWhatItsSqlGives(@TempDir Path temporary) throws Exception {
    Path folder = Path.of(System.getProperty("freshet.random.folder", temporary.toString()));
    int runs = setting("runs", LONG ? 100_000 : 300);
    Tally tally = new Tally();
    List<String> failures = new ArrayList<>();
    int firstSeed = setting("seed", 0);
    long seed = firstSeed;
    try (Freshet usual = Freshet.builder().threads(1).open();
        // The tables are too tiny for the key index to think them worth its while.
        Freshet indexing = StorageHook.indexAll(Freshet.builder().threads(2), SEGMENT_ROWS).open();
        Judge judge = new Judge()) {
      for (; tally.runs() < runs && failures.size() < setting("failures", 1); seed++) {
        Trial.Bench bench = new Trial.Bench(seed % 2 == 0 ? indexing : usual, judge, tally, folder);
        Dice dice = new Dice(seed);
        History history = History.random(dice, ROUNDS);
        for (Failure failure : Trial.play(bench, history, subjects(dice), RUNS_PER_VERIFY)) {
          if (failures.size() < setting("failures", 1)) {
            failures.add(report(bench, seed, failure));
            System.out.println(failures.get(failures.size() - 1));
          }
        }
        if (seed % 25 == 24) {
          System.out.printf("Through seed %s: %s%n", seed, tally);
        }
      }
    }
    System.out.printf("Seeds %s to %s: %s%n", firstSeed, seed - 1, tally);

    assertThat(failures).withFailMessage(() -> String.join("\n", failures)).isEmpty();
    assertThat(tally.countOf("changed rows")).isGreaterThan(tally.runs() / 5);
    assertThat(tally.countOf(Trial.INDEXED)).isPositive();
    assertThat(tally.countOf(Trial.UNJUDGED)).isLessThanOrEqualTo(1 + tally.runs() / ROUNDS / 20);
  }

  private static List<Subject> subjects(Dice dice) {
    String named = System.getProperty("freshet.random.kinds");
    List<Kind> kinds =
        named == null
            ? List.of(Kind.values())
            : Stream.of(named.split(",", -1)).map(Kind::valueOf).toList();
    List<Subject> subjects = new ArrayList<>();
    for (int i = 0; i < PIPELINES; i++) {
      subjects.add(Subject.random(dice.below(Integer.MAX_VALUE), kinds, setting("depth", 3)));
    }
    return subjects;
  }

  private static String report(Trial.Bench bench, long seed, Failure failure) throws Exception {
    return "// Seed %s, run %s, %s: %s\n%s\n"
        .formatted(
            seed,
            failure.runs(),
            failure.subject().kind(),
            failure.fault().kind(),
            Shrinker.shrink(bench, failure, setting("shrink", 250)));
  }

  private static int setting(String name, int otherwise) {
    return Integer.getInteger("freshet.random." + name, otherwise);
  }
}
