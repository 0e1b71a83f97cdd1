package dev.freshet.acceptance;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.MaintenanceReport;
import dev.freshet.MaintenanceReport.ExpiredFile;
import dev.freshet.MaintenanceReport.FileKind;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.LocalStorage;
import dev.freshet.internal.storage.Transfers;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class UpkeepTest {
  private static Freshet freshet;

  @TempDir Path temp;

  @BeforeAll
  static void open() {
    freshet = Freshet.open();
  }

  @AfterAll
  static void close() {
    freshet.close();
  }

  @Test
  void runsFoldSmallFilesInOrderWithoutADataChange() {
    Story.APPEND.play(freshet, temp, 7);
    TestTable target = Story.target(temp);
    assertThat(target.version()).isEqualTo(8);
    assertThat(target.actions(8, "remove"))
        .hasSize(8)
        .noneMatch(file -> file.path("dataChange").asBoolean());
    assertThat(target.actions(8, "add"))
        .hasSize(1)
        .noneMatch(file -> file.path("dataChange").asBoolean());
    assertThat(
            TestSql.rows(
                "select count(*), bool_and(seq = file_row_number // 10) from read_parquet("
                    + Sql.text(target.files().get(0).toString())
                    + ")"))
        .containsExactly("80|true");
    assertThat(Story.APPEND.run(freshet, temp, 7).outcome())
        .isEqualTo(RunReport.Outcome.UP_TO_DATE);
  }

  @Test
  void aTableCanTurnFoldingOff() {
    Pipeline pipeline = copy(Target.delta(temp + "/target").property("freshet.upkeep", "false"));
    for (int step = 0; step < 9; step++) {
      Story.APPEND.advance(temp, step);
      freshet.run(pipeline);
    }
    assertThat(Story.target(temp).files()).hasSize(9);
  }

  @Test
  void aMostlyDeadFileIsRewritten() {
    TestTable source =
        TestTable.define(temp.resolve("source"), "id int, digest varchar")
            .deletionVectors(true)
            .create()
            .append("select range, md5(range::varchar) from range(20000)");
    Pipeline pipeline = copy(Target.delta(temp + "/target"));
    freshet.run(pipeline);
    long fresh = Story.target(temp).files().get(0).toFile().length();
    for (int third = 1; third <= 2; third++) {
      source.delete("id % 3 = " + third);
      freshet.run(pipeline);
    }
    assertThat(Story.target(temp).files())
        .singleElement()
        .matches(file -> file.toFile().length() < fresh / 2);
    assertThat(Story.rows(temp)).isEqualTo(source.rows());
  }

  @Test
  void maintainCompactsAndADryRunOnlySaysSo() throws IOException {
    Pipeline pipeline = Story.MERGE.pipeline(Story.MERGE.play(freshet, temp, 3), 3);
    List<String> rows = Story.rows(temp);
    int before = Story.target(temp).files().size();
    Set<String> stored = stored();

    MaintenanceReport planned = freshet.planMaintenance(pipeline);
    assertThat(stored()).isEqualTo(stored);
    MaintenanceReport done = freshet.maintain(pipeline);
    for (MaintenanceReport report : List.of(planned, done)) {
      assertThat(report.filesRewritten()).isEqualTo(before);
      assertThat(report.filesAdded()).isEqualTo(2);
      assertThat(report.rowsPurged()).isPositive();
      assertThat(report.expired()).isEmpty();
    }
    assertThat(Story.target(temp).files()).hasSize(2);
    assertThat(Story.target(temp).changes(done.targetVersion())).isEmpty();
    assertThat(Story.rows(temp)).isEqualTo(rows);
    assertThat(freshet.maintain(pipeline).targetVersion()).isEqualTo(done.targetVersion());
  }

  @ParameterizedTest
  @EnumSource(names = {"MERGE", "INSERT_ONLY"})
  void aRetainedVersionCanBeReadRestoredAndContinued(Story story) throws IOException {
    story.play(freshet, temp, 1);
    freshet.maintain(story.pipeline(temp, 1));
    story.advance(temp, 2);
    long retained = story.run(freshet, temp, 2).targetVersion().orElseThrow();
    List<String> then = Story.rows(temp);
    age(Duration.ofDays(40));
    story.advance(temp, 3);
    story.run(freshet, temp, 3);
    List<String> now = Story.rows(temp);

    List<ExpiredFile> planned = freshet.planMaintenance(story.pipeline(temp, 3)).expired();
    List<ExpiredFile> expired = freshet.maintain(story.pipeline(temp, 3)).expired();
    assertThat(expired)
        .isEqualTo(planned)
        .noneMatch(file -> Files.exists(Path.of(file.location())));
    assertThat(expired).extracting(ExpiredFile::kind).contains(FileKind.DATA, FileKind.LOG);

    Story.target(temp).restore(retained);
    assertThat(Story.rows(temp)).isEqualTo(then);
    try (Freshet cold = Freshet.open()) {
      story.run(cold, temp, 3);
    }
    assertThat(Story.rows(temp)).isEqualTo(now);
  }

  @ParameterizedTest
  @EnumSource(names = {"MERGE", "INSERT_ONLY"})
  void inTheEndOnlyTheNewestVersionIsLeft(Story story) throws IOException {
    Pipeline pipeline = story.pipeline(story.play(freshet, temp, 2), 2);
    freshet.maintain(pipeline);
    age(Duration.ofDays(40));
    freshet.maintain(pipeline);
    String record = Story.target(temp).properties().get("freshet.progress.story");
    Set<String> left = stored();
    left.removeIf(file -> file.contains("/_delta_log/"));
    left.removeAll(Progress.parse(record, "the record").stateFiles(temp + "/target"));
    assertThat(left)
        .isEqualTo(Story.target(temp).files().stream().map(Path::toString).collect(toSet()));
    assertThat(temp.resolve("target/_delta_log/00000000000000000000.json")).doesNotExist();

    story.advance(temp, 3);
    try (Freshet cold = Freshet.open()) {
      assertThat(story.run(cold, temp, 3).warnings()).isEmpty();
      assertThat(cold.verify(pipeline).matches()).isTrue();
    }
  }

  @Test
  void oldOrphansGoAndOtherPeoplesFilesStay() throws IOException {
    Pipeline pipeline = Story.MERGE.pipeline(Story.MERGE.play(freshet, temp, 0), 0);
    String id = UUID.randomUUID().toString();
    List<String> orphans =
        touch(
            "part=p0/orphan.parquet",
            "deletion_vector_" + id + ".bin",
            "_change_data/orphan.parquet",
            "_delta_log/." + id + ".tmp",
            "_freshet/staging-" + id + "/half.parquet",
            "_freshet/orphan.parquet");
    touch(
        "README.md",
        "_backup/old.parquet",
        ".hidden.parquet",
        "_delta_log/_sidecars/one.parquet",
        "inner/_delta_log/00000000000000000000.json",
        "inner/live.parquet");
    age(Duration.ofDays(8));
    touch("part=p0/being-written.parquet");
    assertThat(freshet.maintain(pipeline).expired())
        .extracting(ExpiredFile::location)
        .containsExactlyInAnyOrderElementsOf(orphans);
    assertThat(temp.resolve("target/_freshet/staging-" + id)).doesNotExist();
  }

  @Test
  void withNoRetentionAtAllARunningWriterKeepsItsFiles() {
    WatchedStorage storage = new WatchedStorage();
    Pipeline pipeline =
        copy(
            Target.delta(temp + "/target")
                .property("delta.deletedFileRetentionDuration", "interval 0 seconds"));
    try (Freshet writer = storage.attachTo(Freshet.builder()).open()) {
      for (int step = 0; step < 2; step++) {
        Story.MERGE.advance(temp, step);
        writer.run(pipeline);
      }
      assertThat(freshet.maintain(pipeline).expired())
          .extracting(ExpiredFile::kind)
          .contains(FileKind.DATA, FileKind.DELETION_VECTOR);
      Story.MERGE.advance(temp, 2);
      storage.during(
          operation -> {
            if (operation.writes()) {
              assertThat(freshet.maintain(pipeline).expired()).isEmpty();
            }
          },
          () -> writer.run(pipeline));
    }
    assertThat(Story.rows(temp)).isEqualTo(Story.source(temp).rows());
  }

  @Test
  void aRetentionThatMakesNoSenseRemovesNothing() {
    Pipeline pipeline = Story.MERGE.pipeline(Story.MERGE.play(freshet, temp, 1), 1);
    Story.target(temp).setProperty("delta.deletedFileRetentionDuration", "-7 days");
    assertThatThrownBy(() -> freshet.maintain(pipeline))
        .hasMessageContaining("'-7 days', which is not a length of time");
  }

  private Pipeline copy(Target target) {
    return Pipeline.builder("copy")
        .source(Source.delta(temp + "/source"))
        .target(target)
        .key("id")
        .build();
  }

  private Set<String> stored() throws IOException {
    return new LocalStorage(new Transfers())
        .walk(temp + "/target").stream()
            .map(FileInfo::location)
            .collect(toCollection(TreeSet::new));
  }

  private void age(Duration age) throws IOException {
    for (String file : stored()) {
      Files.setLastModifiedTime(
          Path.of(file),
          FileTime.from(Files.getLastModifiedTime(Path.of(file)).toInstant().minus(age)));
    }
  }

  private List<String> touch(String... names) throws IOException {
    List<String> files = Stream.of(names).map(name -> temp + "/target/" + name).toList();
    for (String file : files) {
      new LocalStorage(new Transfers()).create(file, new byte[1]);
    }
    return files;
  }
}
