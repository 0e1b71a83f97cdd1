package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.BackfillOptions;
import dev.freshet.Freshet;
import dev.freshet.IntervalSelection;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.Target;
import dev.freshet.acceptance.Vendor.Reading;
import dev.freshet.spi.FreshetException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Mixes chunks, failures, changed settings and rebuilds, against a plain list of readings. */
class BackfillPropertyTest {
  private static final Instant START = Vendor.day("2024-03-01");
  private static final int DAYS = 40;
  private static Freshet freshet;

  @BeforeAll
  static void open() {
    freshet = Freshet.open();
  }

  @AfterAll
  static void close() {
    freshet.close();
  }

  static IntStream seeds() {
    return IntStream.range(0, Boolean.getBoolean("freshet.long") ? 60 : 3);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theWalkEndsAndTheTargetEqualsTheSourceOverWhatIsFinished(int seed, @TempDir Path target) {
    Random random = new Random(seed * 7919L);
    Vendor vendor = new Vendor();
    random
        .ints(0, DAYS * 24)
        .distinct()
        .limit(120)
        .filter(hour -> hour / 240 != seed % 4)
        .forEach(
            hour ->
                vendor.readings.add(
                    new Reading(
                        random.nextBoolean() ? "n" : "s", START.plusSeconds(3600L * hour), 1)));
    Pipeline widest = pipeline(vendor, target, seed, settings(random, 0, DAYS, List.of("n", "s")));

    for (int step = 0; step < 8; step++) {
      Pipeline pipeline =
          pipeline(
              vendor,
              target,
              seed,
              settings(
                  random,
                  random.nextInt(15),
                  DAYS - random.nextInt(15),
                  random.nextBoolean() ? List.of("n") : List.of("s", "n")));
      vendor.dies = interval -> random.nextInt(4) == 0;
      try {
        act(random, vendor, pipeline, widest);
      } catch (FreshetException e) {
        assertThat(e).hasMessageContaining("the vendor hung up");
      }
      Set<Reading> expected = new HashSet<>(vendor.readings);
      freshet
          .timeline(widest)
          .missing()
          .forEach(hole -> vendor.within(hole).forEach(expected::remove));
      assertThat(Vendor.stored(target)).as("step " + step).isEqualTo(Vendor.text(expected));
    }

    vendor.dies = interval -> false;
    long left = freshet.timeline(widest).chunksLeft();
    assertThat(freshet.backfill(widest).chunks()).hasSize((int) left);
    assertThat(Vendor.stored(target)).isEqualTo(Vendor.text(vendor.readings));
  }

  private static void act(Random random, Vendor vendor, Pipeline pipeline, Pipeline widest) {
    switch (random.nextInt(4)) {
      case 0 -> freshet.run(pipeline);
      case 1 -> {
        // The vendor corrects a reading, and its day is rebuilt.
        int index = random.nextInt(vendor.readings.size());
        Reading old = vendor.readings.get(index);
        vendor.readings.set(index, new Reading(old.org(), old.flowtime(), old.kwh() + 1));
        vendor.dies = interval -> false;
        freshet.rebuild(
            widest,
            IntervalSelection.all()
                .from(old.flowtime())
                .until(old.flowtime().plusSeconds(86_400))
                .scope(old.org()),
            RunOptions.defaults());
      }
      default ->
          freshet.backfill(pipeline, BackfillOptions.defaults().maxChunks(1 + random.nextInt(2)));
    }
  }

  private static Intervals settings(Random random, int from, int until, List<String> orgs) {
    return Intervals.builder("flowtime")
        .from(START.plus(Duration.ofDays(from)))
        .until(START.plus(Duration.ofDays(until)))
        .chunk(List.of("100h", "6d", "2w", "1mo").get(random.nextInt(4)))
        .zone(ZoneId.of("America/New_York"))
        .recheck(random.nextInt(3) + "d")
        .scope("org", orgs)
        .retries(random.nextInt(2))
        .retryDelay(Duration.ZERO)
        .build();
  }

  private static Pipeline pipeline(Vendor vendor, Path target, int seed, Intervals intervals) {
    Pipeline.Builder builder =
        Pipeline.builder("readings")
            .source(vendor.source())
            .intervals(intervals)
            .target(
                seed % 3 == 0
                    ? Target.delta(target.toString())
                    : Target.delta(target.toString()).partitionBy("org"));
    return (seed % 2 == 0 ? builder.strategy("replace") : builder.key("org", "flowtime")).build();
  }
}
