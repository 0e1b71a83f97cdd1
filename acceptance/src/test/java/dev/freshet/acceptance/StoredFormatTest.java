package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.RunReport;
import dev.freshet.Warning;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Tables, progress and state that an earlier build wrote must open and go on as if this build had
 * written them. If this fails, users' tables would break: fix the code, not the archive.
 */
class StoredFormatTest {
  private static final List<String> ARCHIVES = List.of("format-1.zip", "format-2.zip");

  @TempDir static Path temp;
  private static Freshet freshet;

  @BeforeAll
  static void open() throws IOException {
    freshet = Freshet.open();
    for (String archive : ARCHIVES) {
      StoredTables.unpack(
          StoredFormatTest.class.getResourceAsStream("/stored/" + archive), temp.resolve(archive));
    }
  }

  @AfterAll
  static void close() {
    freshet.close();
  }

  @ParameterizedTest
  // A resumed load leaves what SCD2 does.
  @EnumSource(names = "RESUMED", mode = EnumSource.Mode.EXCLUDE)
  void opensAndContinues(Story story) {
    int stored = StoredTables.LAST_STEP;
    Path twin = story.play(freshet, temp.resolve(story.name()), stored + 1);
    Path folder = temp.resolve(ARCHIVES.get(story.format() - 1)).resolve(story.name());
    assertThat(story.run(freshet, folder, stored).outcome())
        .isEqualTo(RunReport.Outcome.UP_TO_DATE);
    story.advance(folder, stored + 1);
    RunReport report = story.run(freshet, folder, stored + 1);
    assertThat(report.warnings())
        .extracting(Warning::code)
        .isEqualTo(story == Story.CHECKED ? List.of("ROWS_QUARANTINED") : List.of());
    assertThat(Story.rows(folder)).isEqualTo(Story.rows(twin));
    assertThat(freshet.verify(story.pipeline(folder, stored + 1)).matches()).isTrue();
  }
}
