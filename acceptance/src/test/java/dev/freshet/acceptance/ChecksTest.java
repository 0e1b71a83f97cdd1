package dev.freshet.acceptance;

import static dev.freshet.Check.OnFailure.WARN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Check;
import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Warning;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Checks that fail or warn. */
class ChecksTest extends SourceAndTarget {
  private static final Check KNOWN =
      Check.offenders("known", "select * from target anti join names using (v)");

  @Test
  void aFailedCheckShowsItsRowsAndCommitsNothing() {
    createSource("(1, 'a'), (2, null)");
    Pipeline pipeline = copy().check(Check.expect("named", "v <> ''")).build();
    assertRefused(ErrorCode.CHECK_FAILED, () -> freshet.plan(pipeline))
        .hasMessageContaining("id=2, v=null");
    assertRefused(ErrorCode.CHECK_FAILED, () -> freshet.run(pipeline))
        .hasMessageContaining("the check 'named' with 1 row:\n  id=2, v=null");
    assertThat(target.path()).doesNotExist();

    source.update("v = 'b'", "id = 2");
    assertThat(failures(freshet.run(pipeline))).containsExactly(0L);
    assertThat(
            target
                .actions(0, "commitInfo")
                .get(0)
                .at("/operationParameters/inputVersions")
                .asText())
        .isEqualTo("{\"source\":1}");

    source.append("select range, '' from range(10, 30)");
    assertRefused(ErrorCode.CHECK_FAILED, () -> freshet.run(pipeline))
        .hasMessageContainingAll("20 rows", "id=19,")
        .hasMessageNotContaining("id=20,");
    source.delete("v = ''");
    assertThat(failures(freshet.run(pipeline))).containsExactly(0L);
    assertThat(target.rows()).isEqualTo(source.rows());
  }

  @Test
  void aNewOrEditedCheckJudgesAllRowsOnce() {
    createSource("(1, 'a'), (2, 'a'), (3, null), (4, null)");
    run();
    Check once = Check.unique("once", "V");
    assertRefused(ErrorCode.CHECK_FAILED, () -> run(copy().check(once)))
        .hasMessageContaining("v=a, rows=2");

    RunReport judged = run(copy().check(once.onFailure(WARN)));
    assertThat(judged.warnings()).extracting(Warning::code).containsExactly("CHECK_FAILED");
    RunReport idle = run(copy().check(once.tolerating(1)));
    assertThat(idle.outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
    assertThat(failures(idle)).containsExactly(1L);
    assertThat(idle.bytesRead()).isZero();
    assertRefused(ErrorCode.CHECK_FAILED, () -> run(copy().check(once)))
        .hasMessageContaining("v=a, rows=2");
    assertThat(failures(run(copy().check(Check.unique("once", "id", "v"))))).containsExactly(0L);
  }

  @Test
  void aChangeOfAnInputThatOnlyACheckReadsRunsThatCheck() throws IOException {
    createSource("(1, 'a'), (2, 'b')");
    TestTable names = TestTable.create(folder.resolve("names"), "v varchar").append("('a'), ('b')");
    Pipeline pipeline =
        copy().strategy("scd2").input("names", Lookup.delta(names.location())).check(KNOWN).build();
    freshet.run(pipeline);
    names.delete("v = 'b'");
    assertRefused(ErrorCode.CHECK_FAILED, () -> freshet.run(pipeline))
        .hasMessageContaining("id=2, v=b");

    Path csv = Files.writeString(folder.resolve("names.csv"), "v\na\nb\n");
    Pipeline byFile =
        copy()
            .strategy("scd2")
            .input("names", Lookup.of(Extract.files(csv.toString())))
            .check(KNOWN)
            .build();
    assertThat(failures(freshet.run(byFile))).containsExactly(0L);
    Files.writeString(csv, "v\nb\n");
    assertRefused(ErrorCode.CHECK_FAILED, () -> freshet.run(byFile))
        .hasMessageContaining("id=1, v=a");
  }

  @Test
  void countsFollowRandomChangesOfTheTargetAndOfAnInput() {
    List<String> queries =
        List.of(
            "select * from target where (v > 1) is not true",
            "select v from target where v is not null group by v having count(*) > 1",
            "select * from target anti join names using (v)",
            "select v from names where v not in (select id % 7 from target)",
            "select id % 3, sum(v) from target group by all having sum(v) % 2 = 0");
    defineSource("id int, v int")
        .create(commit -> commit.append("select range, range from range(8)"));
    TestTable names = TestTable.create(folder.resolve("names"), "v int").append("from range(5)");
    Pipeline.Builder builder =
        copy()
            .input("names", Lookup.delta(names.location()))
            .check(Check.expect("c0", "v > 1").onFailure(WARN))
            .check(Check.unique("c1", "v").onFailure(WARN));
    for (int i = 2; i < queries.size(); i++) {
      builder.check(Check.offenders("c" + i, queries.get(i)).onFailure(WARN));
    }
    Pipeline pipeline = builder.build();
    Random random = new Random(4);
    for (int round = 0; round < (Story.LONG ? 40 : 6); round++) {
      List<Long> planned = round % 3 == 2 ? failures(freshet.plan(pipeline).expected()) : null;
      List<Long> found = failures(round == 4 ? freshet.rebuild(pipeline) : freshet.run(pipeline));
      String counts =
          String.join(
              ", ",
              queries.stream().map(query -> "(select count(*) from (" + query + "))").toList());
      assertThat(
              target
                  .query(
                      "with target as (from %s), names as (from %s) select concat_ws(', ', %s)"
                          .formatted(target.relation(), names.relation(), counts))
                  .get(0))
          .as("round %d", round)
          .contains(found.toString().replaceAll("[\\[\\]]", ""));
      assertThat(planned).isIn(null, found);

      int id = 10 + round;
      source.commit(
          commit -> {
            commit.update(
                "v = nullif(%d, 0)".formatted(random.nextInt(7)), "id % 5 = " + random.nextInt(5));
            commit.delete("id = " + random.nextInt(id));
            commit.append("(%d, %d)".formatted(id, random.nextInt(9)));
          });
      if (round % 2 == 0) {
        names.overwrite("select range from range(%d, 7)".formatted(random.nextInt(5)));
      }
    }
  }

  /** Each change breaks some checks that had no failure, and is then taken back. */
  @Test
  void aSoundTargetIsNeverClearedWrongly() {
    List<String> queries =
        List.of(
            "select * from (select v + 1 as w from target where id > 0) where w > 900",
            "select * from names where v < 0",
            "select v from target where v is not null group by v having count(*) > 1",
            "select * from (select v, count(*) as n from names where live group by v) where n > 1",
            "select * from target anti join names using (v)",
            """
            with child as (select v as f from target where v is not null),
              parent as (select v as t from names where live)
            select f from child left join parent on child.f = parent.t where parent.t is null""",
            "select * from names n anti join target t on n.owner = t.id where n.owner is not null",
            "select * from target a anti join target b on a.id // 2 = b.id",
            "select t.id from target t left join names n using (v) where n.live is null");
    defineSource("id int, v int")
        .create(commit -> commit.append("select range, range from range(8)"));
    // Too large to be read whole.
    TestTable names =
        TestTable.create(folder.resolve("names"), "v int, live boolean, owner int")
            .append("select range, true, range % 4 from range(20)")
            .append("select 1000 + range * 7919 % 100003, true, null from range(100000)");
    Pipeline.Builder builder = copy().input("names", Lookup.delta(names.location()));
    for (int i = 0; i < queries.size(); i++) {
      builder.check(Check.offenders("c" + i, queries.get(i)).onFailure(WARN));
    }
    Pipeline pipeline = builder.build();
    freshet.run(pipeline);
    List<Runnable> changes =
        List.of(
            () -> source.append("(8, 3), (9, 950), (10, null), (41, 12)"),
            () -> names.append("(-1, true, 77), (5, true, null), (6, false, null)"),
            () -> names.update("live = null", "v = 2"),
            () -> source.delete("id = 1"),
            () -> {
              source.append("(8, 30), (9, 31)");
              names.append("(30, true, 8), (31, false, 9)");
            });
    Set<Integer> broken = new HashSet<>();
    for (Runnable change : changes) {
      long sourceVersion = source.version();
      long namesVersion = names.version();
      change.run();
      List<Long> found = failures(freshet.run(pipeline));
      for (int i = 0; i < queries.size(); i++) {
        assertThat(
                target.query(
                    "with target as (from t), names as (from %s) select count(*) from (%s)"
                        .formatted(names.relation(), queries.get(i))))
            .as("change %d, %s", changes.indexOf(change), queries.get(i))
            .containsExactly(found.get(i).toString());
        if (found.get(i) > 0) {
          broken.add(i);
        }
      }
      source.restore(sourceVersion);
      names.restore(namesVersion);
      assertThat(failures(freshet.run(pipeline))).containsOnly(0L);
    }
    assertThat(broken).hasSameSizeAs(queries);
  }

  @Test
  void checksReadNoFileOfTheTargetThatTheChangeDoesNotConcern() throws IOException {
    createSource("(1, 'a'), (2, 'b')");
    TestTable names =
        TestTable.create(folder.resolve("names"), "v varchar").append("('a'), ('b'), ('x')");
    Pipeline pipeline =
        copy()
            .input("names", Lookup.delta(names.location()))
            .check(KNOWN)
            .check(Check.unique("once", "v"))
            .check(Check.expect("id", "id > 0"))
            .build();
    freshet.run(pipeline);
    for (Path file : target.files()) {
      Files.delete(file);
    }
    source.append("(3, 'x')");
    assertThat(failures(freshet.run(pipeline))).containsExactly(0L, 0L, 0L);
    source.append("(4, 'x')");
    assertRefused(ErrorCode.CHECK_FAILED, () -> freshet.run(pipeline))
        .hasMessageContaining("v=x, rows=2");
  }

  @Test
  void aLargeInputIsReadOnlyWhereNewRowsJoinIt() throws IOException {
    createSource("(1, 'x')");
    TestTable names =
        TestTable.create(folder.resolve("names"), "v varchar")
            .append("select md5(range::varchar) from range(40000)");
    List<Path> far = names.files();
    names.append("('x'), ('z')");
    Pipeline pipeline = copy().input("names", Lookup.delta(names.location())).check(KNOWN).build();
    freshet.run(pipeline);
    for (Path file : far) {
      Files.delete(file);
    }
    source.append("(2, 'z')");
    assertThat(failures(freshet.run(pipeline))).containsExactly(0L);
    source.append("(3, 'y')");
    assertRefused(ErrorCode.CHECK_FAILED, () -> freshet.run(pipeline))
        .hasMessageContaining("1 row:\n  id=3, v=y");
  }

  @Test
  void rowsOfAnotherWriterCountEvenIfTheyComeDuringTheRun() {
    createSource("(1, 'a')");
    Pipeline pipeline = copy().strategy("append").check(Check.unique("once", "v")).build();
    freshet.run(pipeline);
    source.append("(2, 'b')");
    try (Freshet racing =
        Freshet.builder().clock(new Tripwire(target, () -> target.append("(9, 'b')"))).open()) {
      assertThatThrownBy(() -> racing.run(pipeline))
          .hasMessageStartingWith("CHECK_FAILED")
          .hasMessageContaining("v=b, rows=2");
    }
    target.delete("id = 9");
    freshet.run(pipeline);
    assertThat(target.rows()).isEqualTo(source.rows());
  }

  @Test
  void theClockIsAnInputOfACheck() {
    defineSource("id int, day date").create(commit -> commit.append("(1, '2024-01-10')"));
    Pipeline pipeline =
        copy()
            .check(
                Check.offenders(
                    "fresh", "select max(day) from target having max(day) < current_date - 2"))
            .build();
    freshet.run(pipeline, on("2024-01-11"));
    assertThat(freshet.run(pipeline, on("2024-01-12")).outcome())
        .isEqualTo(RunReport.Outcome.UP_TO_DATE);
    assertRefused(ErrorCode.CHECK_FAILED, () -> freshet.run(pipeline, on("2024-01-13")));
  }

  @Test
  void aCheckThatCannotBeKeptIsRefusedByName() {
    createSource("(1, 'a')");
    assertRefused(ErrorCode.COLUMN_NOT_FOUND, () -> run(copy().check(Check.unique("once", "w"))))
        .hasMessageContaining("check 'once'");
    assertRefused(ErrorCode.SQL_INVALID, () -> run(copy().check(KNOWN)))
        .hasMessageContaining("check 'known'");
    assertRefused(
        ErrorCode.SQL_NOT_REPEATABLE,
        () -> run(copy().check(Check.expect("luck", "random() < 2"))));
    assertRefused(
        ErrorCode.SQL_NOT_REPEATABLE,
        () ->
            run(
                copy()
                    .check(
                        Check.expect("past", "id < year(now())")
                            .onFailure(Check.OnFailure.QUARANTINE))));
    assertRefused(
        ErrorCode.SQL_NOT_REPEATABLE,
        () ->
            run(
                copy()
                    .sql("select *, 1 as w from source")
                    .ignoreColumns("w")
                    .check(Check.expect("w", "w > 0").onFailure(Check.OnFailure.QUARANTINE))));
    assertRefused(ErrorCode.INVALID_PIPELINE, () -> KNOWN.onFailure(Check.OnFailure.QUARANTINE));
    assertRefused(ErrorCode.INVALID_PIPELINE, () -> copy().check(KNOWN).check(KNOWN));
  }

  static List<Long> failures(RunReport report) {
    return report.checks().stream().map(RunReport.CheckFigures::failures).toList();
  }

  private static RunOptions on(String day) {
    return RunOptions.defaults().asOf(Instant.parse(day + "T12:00:00Z"));
  }
}
