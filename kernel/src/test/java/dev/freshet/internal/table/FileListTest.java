package dev.freshet.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FileListTest {
  private final Random random = new Random(1);

  @Test
  void everyVersionHasTheFilesOfAPlainReplay() {
    Map<String, DataFile> live = new HashMap<>();
    List<FileList> versions = new ArrayList<>(List.of(FileList.of(List.of())));
    List<List<DataFile>> expected = new ArrayList<>(List.of(List.of()));
    for (int step = 0; step < 200; step++) {
      int paths = 2 + step;
      List<Commit> commits = Stream.generate(() -> commit(paths)).limit(random.nextInt(3)).toList();
      commits.forEach(commit -> commit.applyTo(live));
      versions.add(versions.get(step).after(commits));
      expected.add(List.copyOf(live.values()));
    }

    Predicate<DataFile> wanted = file -> file.partition().get("p").endsWith("1");
    for (int step = 0; step < versions.size(); step++) {
      FileList files = versions.get(step);
      assertThat(files).containsExactlyInAnyOrderElementsOf(expected.get(step));
      assertThat(files.inPartitions(wanted).stream().mapToObj(files::get))
          .containsExactlyElementsOf(files.stream().filter(wanted).toList());
    }
  }

  private Commit commit(int paths) {
    return new Commit(
        0,
        0,
        Json.object(),
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        OptionalLong.empty(),
        files(paths),
        files(paths),
        List.of(),
        true,
        true);
  }

  /** "Aa" and "BB" have one hash, and "%41a" is the first spelled otherwise. */
  private List<DataFile> files(int paths) {
    return random
        .ints(random.nextInt(5), 0, paths)
        .mapToObj(
            number ->
                new DataFile(
                    List.of("Aa", "BB", "%41a").get(random.nextInt(3)) + number,
                    Map.of("p", String.valueOf(number / 4)),
                    1,
                    0,
                    null,
                    null,
                    Map.of(),
                    null,
                    null))
        .toList();
  }
}
