package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.freshet.Freshet;
import dev.freshet.RunReport;
import dev.freshet.acceptance.WatchedStorage.Operation;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Fails storage operations in turn. The long form fails every one in every way; the short form the
 * commit, the first write, and a seeded few of the others.
 */
class FaultInjectionTest {
  private static final int SAMPLED = 2;
  private static final WatchedStorage STORAGE = new WatchedStorage();
  private static Freshet freshet;

  @TempDir Path temp;
  private int copies;

  enum Fault {
    /** The operation does nothing. */
    REFUSED,
    /** The write happens, and is reported as failed. */
    UNCONFIRMED,
    /** As {@link #UNCONFIRMED}, and then the store is gone: no check or clean-up gets through. */
    OUTAGE
  }

  private record Injection(int at, Fault fault) {}

  private static final class Injector implements WatchedStorage.Watcher {
    private final Injection injection;
    private int seen;
    private Operation struck;

    Injector(Injection injection) {
      this.injection = injection;
    }

    @Override
    public synchronized void before(Operation operation) throws IOException {
      if (struck != null && injection.fault() == Fault.OUTAGE) {
        throw new IOException("injected outage");
      }
      if (seen++ == injection.at()) {
        struck = operation;
        if (injection.fault() == Fault.REFUSED) {
          throw new IOException("injected refusal");
        }
      }
    }

    @Override
    public synchronized void after(Operation operation) throws IOException {
      if (seen == injection.at() + 1) {
        throw new IOException("injected loss of the answer");
      }
    }
  }

  @BeforeAll
  static void open() {
    // Far enough ahead that maintain finds everything expired.
    freshet =
        STORAGE
            .attachTo(Freshet.builder())
            .clock(Clock.fixed(Instant.now().plus(Duration.ofDays(60)), ZoneOffset.UTC))
            .open();
  }

  @AfterAll
  static void close() {
    freshet.close();
  }

  @ParameterizedTest
  @EnumSource(names = "RESUMED", mode = EnumSource.Mode.EXCLUDE)
  void aLaterRunSurvivesAFaultAnywhere(Story story) {
    Path start = story.play(freshet, temp.resolve("start"), 1);
    story.advance(start, 2);
    injectInto(story, start, 2, folder -> story.run(freshet, folder, 2));
  }

  @Test
  void aFirstLoadSurvivesAFaultAnywhere() {
    for (Story story :
        Story.LONG ? List.of(Story.values()) : List.of(Story.INSERT_ONLY, Story.RESUMED)) {
      Path start = temp.resolve(story.name());
      story.advance(start, 0);
      injectInto(story, start, 0, folder -> story.run(freshet, folder, 0));
    }
  }

  @Test
  void anErasureSurvivesAFaultAnywhere() {
    for (Story story : Story.LONG ? List.of(Story.SCD2, Story.CHECKED) : List.of(Story.SCD2)) {
      Path start = story.play(freshet, temp.resolve(story.name()), 1);
      injectInto(story, start, 1, folder -> freshet.erase(story.pipeline(folder, 1), Story.PERSON));
    }
  }

  @Test
  void maintainSurvivesAFaultAnywhere() {
    for (Story story :
        Story.LONG ? List.of(Story.MERGE, Story.INSERT_ONLY) : List.of(Story.MERGE_EVENTS)) {
      Path start = story.play(freshet, temp.resolve(story.name()), 2);
      injectInto(story, start, 2, folder -> freshet.maintain(story.pipeline(folder, 2)));
    }
  }

  private void injectInto(Story story, Path start, int step, Function<Path, Object> work) {
    Path clean = copyOf(start);
    List<Operation> operations = new CopyOnWriteArrayList<>();
    List<List<String>> committed = new ArrayList<>(List.of(Story.rows(clean)));
    STORAGE.during(
        new WatchedStorage.Watcher() {
          @Override
          public void before(Operation operation) {
            operations.add(operation);
          }

          @Override
          public void after(Operation operation) {
            if (operation.isCommit()) {
              committed.add(Story.rows(clean));
            }
          }
        },
        () -> work.apply(clean));
    List<String> done = Story.rows(clean);
    int filesWhenDone = Story.target(clean).files().size();
    if (story == Story.BACKFILL) {
      // When the first of its two chunks fails, the second is still loaded.
      List<String> first =
          committed.get(1).stream().filter(row -> !committed.get(0).contains(row)).toList();
      committed.add(done.stream().filter(row -> !first.contains(row)).toList());
    }
    List<String> next = goOn(story, clean, step);
    assertThat(freshet.verify(story.pipeline(clean, step + 1)).matches()).isTrue();

    List<Injection> injections = injections(operations, new Random(story.name().hashCode()));
    int stoppedBeforeCommit = 0;
    for (Injection injection : injections) {
      Path folder = copyOf(start);
      Injector injector = new Injector(injection);
      Throwable failure =
          catchThrowable(
              () -> {
                if (STORAGE.during(injector, () -> work.apply(folder)) instanceof RunReport report
                    && report.error().isPresent()) {
                  throw report.error().get();
                }
              });
      String label = story + ", " + injection + ", " + injector.struck;
      assertThat(injector.struck).as(label).isNotNull();
      if (failure == null) {
        assertThat(Story.rows(folder)).as(label).isEqualTo(done);
      } else {
        if (!(failure instanceof FreshetException coded
            && coded.code().kind() == ErrorCode.Kind.RETRYABLE)) {
          throw new AssertionError(label + " is not reported as worth another try", failure);
        }
        assertThat(committed).as(label).contains(Story.rows(folder));
      }
      stoppedBeforeCommit +=
          Story.target(folder).version() == Story.target(start).version() ? 1 : 0;
      boolean hadLanded = Story.rows(folder).equals(done);
      if (work.apply(folder) instanceof RunReport retry) {
        assertThat(retry.outcome())
            .as("the retry after %s", label)
            .isEqualTo(hadLanded ? RunReport.Outcome.UP_TO_DATE : RunReport.Outcome.COMMITTED);
      } else {
        assertThat(Story.target(folder).files()).as("files after %s", label).hasSize(filesWhenDone);
      }
      assertThat(Story.rows(folder)).as(label).isEqualTo(done);
      assertThat(goOn(story, folder, step)).as(label).isEqualTo(next);
    }
    assertThat(stoppedBeforeCommit).as("faults that stopped %s", story).isPositive();
    System.out.printf(
        "%s, step %d: %d faults at %d operations%n",
        story, step, injections.size(), operations.size());
  }

  /** Wrong progress or state shows only in the run after the recovery. */
  private static List<String> goOn(Story story, Path folder, int step) {
    story.advance(folder, step + 1);
    story.run(freshet, folder, step + 1);
    return Story.rows(folder);
  }

  private static List<Injection> injections(List<Operation> operations, Random random) {
    List<Injection> all = new ArrayList<>();
    for (int at = 0; at < operations.size(); at++) {
      all.add(new Injection(at, Fault.REFUSED));
      if (operations.get(at).writes()) {
        all.add(new Injection(at, Fault.UNCONFIRMED));
        all.add(new Injection(at, Fault.OUTAGE));
      }
    }
    if (Story.LONG) {
      return all;
    }
    int commit =
        IntStream.range(0, operations.size())
            .filter(at -> operations.get(at).isCommit())
            .findFirst()
            .orElseThrow();
    // A single fault is mostly outlived by a retry. An outage before the commit cannot be.
    Injection early =
        all.stream().filter(any -> any.fault() == Fault.OUTAGE).findFirst().orElseThrow();
    Collections.shuffle(all, random);
    return Stream.concat(
            all.stream().filter(injection -> injection.at() == commit || injection.equals(early)),
            all.stream().filter(injection -> injection.at() != commit).limit(SAMPLED))
        .toList();
  }

  private Path copyOf(Path start) {
    return Story.copy(start, temp.resolve("copy" + ++copies));
  }
}
