package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Change files that the data files contradict are not believed. */
class ChangeAuditTest extends SourceAndTarget {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      twice, and no counts to tell  | false | false | (1, 'a', 'delete'), (1, 'a', 'delete'), (2, 'b', 'delete')
      one left out, and no counts   | false | false | (1, 'a', 'delete')
      one too many, and no counts   | false | false | (1, 'a', 'delete'), (2, 'b', 'delete'), (3, 'c', 'delete')
      one twice, in another's place | false | true  | (1, 'a', 'delete'), (1, 'a', 'delete')
      twice, and inserted again     | false | true  | (1, 'a', 'delete'), (2, 'b', 'delete'), (2, 'b', 'delete'), (3, 'x', 'insert')
      an insert beside a mere mask  | true  | true  | (1, 'a', 'delete'), (2, 'b', 'delete'), (3, 'c', 'delete'), (3, 'b', 'insert')
      a row that no file can hold   | true  | true  | (1, 'a', 'delete'), (9, 'b', 'delete')
      """)
  void wrongDeletesAreReadFromTheDataFiles(
      String fault, boolean masks, boolean counted, String listed) {
    defineSource("id int, v varchar")
        .changeFeed(true)
        .deletionVectors(masks)
        .create(commit -> commit.append("(1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')"));
    run();
    source.delete("id < 3");
    restate(listed);
    if (!counted) {
      editNewest(source, "remove", file -> file.remove("stats"));
    }
    source.append("(1, 'a')");

    run();

    assertThat(target.rows()).as(fault).containsExactly("1|a", "3|c", "4|d");
  }

  @Test
  void anUpdateThatAMaskShowsCannotBeLeftOut() {
    defineSource("id int, v varchar")
        .changeFeed(true)
        .deletionVectors(true)
        .create(commit -> commit.append("(1, 'a'), (2, 'b'), (3, 'c')"));
    run();
    source.update("v = 'x'", "id < 3");
    restate("(1, 'a', 'update_preimage'), (1, 'x', 'update_postimage')");

    run();

    assertThat(target.rows()).containsExactly("1|x", "2|x", "3|c");
  }

  @Test
  void soundChangeFilesAreUsedThoughCountsAreMissingAndTheFirstColumnsRepeat() {
    defineSource("a int, b int, c int, id int, v varchar")
        .changeFeed(true)
        .create(commit -> commit.append("select 0, 0, 0, range, 'a' from range(100)"));
    run();
    source.update("v = 'b'", "id < 3");
    editNewest(source, "remove", file -> file.remove("stats"));
    editNewest(source, "add", file -> file.remove("stats"));

    assertThat(run().rowsRead()).isEqualTo(6);
    assertThat(target.rows()).isEqualTo(source.rows());
  }

  @Test
  void aTargetsOwnChangeFilesAreUsedDownstream() {
    createSource("select range, 'a' from range(100)");
    Pipeline.Builder upstream = copy().target(target().changeFeed(true).deletionVectors(false));
    Pipeline.Builder downstream =
        copy()
            .source(Source.delta(target.location()))
            .target(Target.delta(folder.resolve("next").toString()));
    run(upstream);
    run(downstream);
    source.update("v = 'b'", "id = 1").delete("id = 2").append("(100, 'c')");
    run(upstream);

    assertThat(run(downstream).rowsRead()).isEqualTo(4);
  }

  @ParameterizedTest(name = "row {0} listed last")
  @CsvSource({"249999, true", "0, false"})
  void largeChangeFilesAreJudgedByTheirNumbers(int last, boolean isSound) {
    String rows =
        "select sha256(i::varchar) || sha256((-i)::varchar) as pad, i::int as id, 0 as a, 0 as b";
    defineSource("pad varchar, id int, a int, b int")
        .changeFeed(true)
        .create(commit -> commit.append(rows + " from range(260000) t(i)"));
    Pipeline.Builder pipeline = copy().refresh(Refresh.INCREMENTAL);
    run(pipeline);
    source.delete("id < 250000");
    restateAs(
        "%s, 'delete' as _change_type from (from range(249999) union all select %s) t(i)"
            .formatted(rows, last));

    RunReport report = run(pipeline);

    assertThat(report.rowsRead() == 250_000).isEqualTo(isSound);
    assertThat(report.rowsDeleted()).isEqualTo(250_000);
  }

  private void restate(String rows) {
    restateAs("from (values " + rows + ") t(id, v, _change_type)");
  }

  private void restateAs(String query) {
    editNewest(
        source,
        "cdc",
        file -> {
          Path path = source.path().resolve(file.path("path").asText());
          TestSql.execute("copy (" + query + ") to " + Sql.text(path.toString()));
          file.put("size", path.toFile().length());
        });
  }
}
