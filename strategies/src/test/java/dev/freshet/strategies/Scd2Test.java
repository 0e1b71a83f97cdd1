package dev.freshet.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.fixtures.TestTable;
import java.util.List;
import org.junit.jupiter.api.Test;

class Scd2Test extends PipelineTestBase {
  private static final String BY_DAY = "id, day(_valid_from), day(_valid_to), v";
  private static final String BY_SEQUENCE = "_valid_from, _valid_to, v, seq";

  @Test
  void nullIsAValueAndAnIgnoredColumnIsNot() {
    Pipeline pipeline =
        fromExtracts("id int, v varchar, seen int")
            .strategy("scd2")
            .key("id")
            .ignoreColumns("seen")
            .build();
    List.of("(1, 'x', 1)", "(1, null, 2)", "(1, null, 3)", "(1, 'x', 4)")
        .forEach(rows -> load(pipeline, rows));

    assertThat(target.rows(BY_DAY + ", seen"))
        .containsExactly("1|1|2|x|1", "1|2|4|null|2", "1|4|null|x|4");
  }

  @Test
  void aKeyThatComesBackGetsASecondVersion() {
    Pipeline pipeline = fromExtracts("id int, v varchar").strategy("scd2").key("id").build();
    List.of("(1, 'a')", "", "(1, 'a')").forEach(rows -> load(pipeline, rows));

    assertThat(target.rows(BY_DAY)).containsExactly("1|1|2|a", "1|3|null|a");
    assertRefused("REBUILD_REFUSED", () -> freshet.rebuild(pipeline));
  }

  @Test
  void oneRunGivesAVersionForEachCommitAndTimesAreForcedToRise() {
    Pipeline pipeline = fromTable("id int, v varchar").strategy("scd2").key("id").build();
    source.commit(commit -> commit.at(day(1)).append("(1, 'a')"));
    freshet.run(pipeline);
    source
        .commit(commit -> commit.at(day(3)).update("v = 'b'", "true"))
        .commit(commit -> commit.at(day(2)).update("v = 'a'", "true"))
        .commit(commit -> commit.at(day(5)).delete("true"));
    freshet.run(pipeline);

    assertThat(target.rows(BY_DAY)).containsExactly("1|1|3|a", "1|3|3|b", "1|3|5|a");
    assertVerified(pipeline);
  }

  @Test
  void aSecondRowForAKeyStopsTheRunUntilOneIsDeleted() {
    Pipeline pipeline = fromTable("id int, v varchar").strategy("scd2").key("id").build();
    source.commit(commit -> commit.at(day(1)).append("(1, 'a'), (2, 'a')"));
    freshet.run(pipeline);
    source.commit(commit -> commit.at(day(2)).append("(1, 'b'), (2, 'b')"));
    assertRefused("DUPLICATE_KEY", () -> freshet.run(pipeline))
        .hasMessageContainingAll("id=1", "id=2");

    source.commit(commit -> commit.at(day(3)).delete("(id, v) in ((1, 'a'), (2, 'b'))"));
    freshet.run(pipeline);
    assertThat(target.rows(BY_DAY)).containsExactly("1|1|3|a", "1|3|null|b", "2|1|null|a");
  }

  @Test
  void goesOnAfterAnAcceptedChangeOfTheSql() {
    Pipeline.Builder pipeline = fromTable("id int, v varchar").strategy("scd2").key("id");
    source.commit(commit -> commit.at(day(1)).append("(1, 'a')"));
    freshet.run(pipeline.build());
    source.commit(commit -> commit.at(day(2)).update("v = 'b'", "true"));

    freshet.run(
        pipeline.sql("select id, upper(v) as v from source").build(),
        RunOptions.defaults().acceptChange());

    assertThat(target.rows(BY_DAY)).containsExactly("1|1|2|a", "1|2|null|B");
  }

  @Test
  void aVersionThatWasTakenOverEndsAfterItBegan() {
    Pipeline pipeline = fromTable("id int, v varchar").strategy("scd2").key("id").build();
    source
        .commit(commit -> commit.at(day(1)).append("(1, 'a')"))
        .commit(commit -> commit.at(day(2)).update("v = 'b'", "true"));
    TestTable.create(
            target.path(), "id int, v varchar, _valid_from timestamptz, _valid_to timestamptz")
        .append("(1, 'a', '2024-01-05', null)");

    freshet.run(pipeline, RunOptions.defaults().assumeVersion(1));

    assertThat(target.rows(BY_DAY)).containsExactly("1|5|5|a", "1|5|null|b");
    assertVerified(pipeline);
  }

  @Test
  void aLateEventIsSplicedBetweenTwoEqualOnesThatTheSourceHasDropped() {
    Pipeline pipeline = events();
    source.append("(1, 'x', 1), (1, 'x', 5)");
    freshet.run(pipeline);
    assertThat(target.rows(BY_SEQUENCE)).containsExactly("1|null|x|1");

    source.overwrite("(1, 'y', 3)");
    freshet.run(pipeline);
    assertThat(target.rows(BY_SEQUENCE)).containsExactly("1|3|x|1", "3|5|y|3", "5|null|x|5");
    assertVerified(pipeline);
    assertRefused("REBUILD_REFUSED", () -> freshet.rebuild(pipeline));
  }

  @Test
  void aLateEventDoesNotUndoADelete() {
    Pipeline pipeline = events();
    source.append("(1, 'gone', 5)");
    freshet.run(pipeline);
    source.append("(1, 'x', 3)");
    freshet.run(pipeline);
    assertThat(target.rows(BY_SEQUENCE)).containsExactly("3|5|x|3");

    source.append("(1, 'y', 3)");
    assertRefused("SEQUENCE_INVALID", () -> freshet.run(pipeline)).hasMessageContaining("id=1");
  }

  @Test
  void datesALogByItsCommits() {
    Pipeline pipeline =
        fromTable("id int, v varchar")
            .strategy("scd2")
            .key("id")
            .option("sequence_by", "_commit_version")
            .build();
    source.append("(1, 'a')").append("(1, 'b')");
    freshet.run(pipeline);
    source.append("(1, 'b')").append("(1, 'a')");

    assertThat(rowsAfterRun(pipeline)).containsExactly("1|a|1|2", "1|a|4|null", "1|b|2|4");
  }

  @Test
  void verifyFindsAnOverlapThatARebuildFromTheLogRepairs() {
    Pipeline pipeline = events();
    source.append("(1, 'x', 1), (1, 'y', 3), (1, 'z', 5)");
    freshet.run(pipeline);
    target.update("_valid_to = 5", "v = 'x'");
    assertThat(freshet.verify(pipeline).brokenRules()).anyMatch(rule -> rule.contains("overlap"));

    freshet.rebuild(pipeline);
    assertThat(target.rows(BY_SEQUENCE)).containsExactly("1|3|x|1", "3|5|y|3", "5|null|z|5");
  }

  private Pipeline events() {
    return fromTable("id int, v varchar, seq int")
        .strategy("scd2")
        .key("id")
        .option("sequence_by", "seq")
        .option("delete_when", "v = 'gone'")
        .build();
  }
}
