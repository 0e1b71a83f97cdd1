package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.RunReport.Mode;
import dev.freshet.RunReport.Outcome;
import dev.freshet.Source;
import dev.freshet.bench.files.Trees;
import dev.freshet.fixtures.TestSql;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Sql;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The commits of a source are read as the right rows, whatever form they have. */
class ChangeReadingTest extends SourceAndTarget {
  @Test
  void anOverwriteWritesOnlyItsDifferences() {
    createSource("(1, 'a'), (2, 'b')");
    run();
    source.overwrite("(1, 'a'), (2, 'c'), (3, 'd')");

    assertThat(counts(run())).isEqualTo("+1 ~1 -0");
    assertThat(target.rows()).containsExactly("1|a", "2|c", "3|d");
    assertThat(target.changes(1)).containsExactly("delete|2|b", "insert|2|c", "insert|3|d");
  }

  @Test
  void aRestoredVectorBringsBackOnlyTheRowsThatItUnmasks() {
    defineSource("id int, v varchar")
        .deletionVectors(true)
        .create(commit -> commit.append("(0, 'a'), (1, 'b'), (2, 'c')"))
        .delete("id = 0");
    run();

    source.delete("id = 2");
    assertThat(counts(run())).isEqualTo("+0 ~0 -1");
    source.restore(1);
    assertThat(counts(run())).isEqualTo("+1 ~0 -0");

    assertThat(target.rows()).containsExactly("1|b", "2|c");
    assertThat(changes(2, 3)).containsExactly("2|delete|2|c", "3|insert|2|c");
  }

  @Test
  void changeFilesCountInsteadOfTheDataFilesBesideThem() {
    defineSource("id int, v varchar")
        .changeFeed(true)
        .create(commit -> commit.append("select range, 'a' from range(100)"));
    run();
    source.update("v = 'b'", "id = 7");

    assertThat(run().rowsRead()).isEqualTo(2);
    assertThat(target.rows()).isEqualTo(source.rows());
    assertThat(changes(1, 1)).containsExactly("1|update_postimage|7|b", "1|update_preimage|7|a");
  }

  @Test
  void aPostImageWithoutItsPreImageSendsTheReaderToTheDataFiles() {
    defineSource("id int, v varchar")
        .changeFeed(true)
        .create(commit -> commit.append("(1, 'a'), (2, 'b')"));
    run();
    source.update("v = 'c'", "id = 2");
    editNewest(
        source,
        "cdc",
        file -> {
          Path path = source.path().resolve(file.path("path").asText());
          TestSql.execute(
              "copy (select 2 as id, 'c' as v, 'update_postimage' as _change_type) to "
                  + Sql.text(path.toString()));
          file.put("size", path.toFile().length());
        });

    assertThat(counts(run())).isEqualTo("+0 ~1 -0");
    assertThat(target.rows()).containsExactly("1|a", "2|c");
  }

  @Test
  void aKeyThatComesAndGoesBetweenRunsOnlyAdvancesProgress() {
    createSource("(0, 'a')");
    run();
    source.append("(1, 'a')").update("v = 'b'", "id = 1").delete("id = 1");

    RunReport report = run();

    assertThat(report.sourceVersion()).hasValue(3);
    assertThat(target.actions(1, "add")).isEmpty();
    assertThat(target.actions(1, "remove")).isEmpty();
    assertThat(run().outcome()).isEqualTo(Outcome.UP_TO_DATE);
    assertThat(target.version()).isEqualTo(1);
  }

  @Test
  void aFeedThatWasOffForAWhileLosesNothing() {
    defineSource("id int, v varchar")
        .changeFeed(true)
        .create(commit -> commit.append("select range, 'a' from range(1, 5)"));
    run();
    source.update("v = 'b'", "id = 1");
    source.commit(
        commit ->
            commit.setProperty("delta.enableChangeDataFeed", "false").update("v = 'c'", "id = 2"));
    source.delete("id = 3");
    source.commit(
        commit ->
            commit.setProperty("delta.enableChangeDataFeed", "true").update("v = 'd'", "id = 4"));

    assertThat(run().mode()).hasValue(Mode.CHANGES);
    assertThat(target.rows()).containsExactly("1|b", "2|c", "4|d");
  }

  @ParameterizedTest(name = "change feed {0}, deletion vectors {1}")
  @CsvSource({"true, false", "false, false", "true, true", "false, true"})
  void vacuumedFilesBringAResyncThatWritesOnlyDifferences(boolean feed, boolean vectors) {
    defineSource("id int, v varchar")
        .changeFeed(feed)
        .deletionVectors(vectors)
        .create(commit -> commit.append("(1, 'a'), (2, 'b'), (3, 'c'), (4, 'd')"));
    run();
    source.update("v = 'x'", "id = 1").delete("id = 2").compact().vacuum();

    RunReport report = run();

    assertThat(report.mode()).hasValue(Mode.RESYNC);
    assertThat(report.warnings()).isNotEmpty();
    assertThat(counts(report)).isEqualTo("+0 ~1 -1");
    assertThat(target.rows()).containsExactly("1|x", "3|c", "4|d");
  }

  @Test
  void aCleanedLogBringsAResyncOnlyIfNeededCommitsAreGone() {
    createSource("(1, 'a')");
    source.append("(2, 'b')").cleanLog();
    run();
    source.append("(3, 'c')");
    assertThat(run().mode()).hasValue(Mode.CHANGES);

    source.append("(4, 'd')").delete("id = 1").cleanLog();

    assertThat(run().mode()).hasValue(Mode.RESYNC);
    assertThat(target.rows()).containsExactly("2|b", "3|c", "4|d");
  }

  @Test
  void lostHistoryStopsAPipelineThatMayNotResync() {
    createSource("(1, 'a'), (2, 'b')");
    Pipeline.Builder strict = copy().source(Source.delta(source.location()).resync(false));
    run(strict);
    source.update("v = 'x'", "id = 1").vacuum();

    assertRefused(ErrorCode.HISTORY_GONE, () -> run(strict));
  }

  @Test
  void lostHistoryStopsAppend() {
    createSource("(1, 'a')");
    Pipeline.Builder log = copy().strategy("append").key();
    run(log);
    source.append("(2, 'b')").append("(3, 'c')").cleanLog();

    assertRefused(ErrorCode.HISTORY_GONE, () -> run(log));
  }

  @Test
  void compactionIsSkippedWithoutReadingItsFiles() {
    createSource("(1, 'a')");
    source.append("(2, 'b')");
    run();
    source.compact().vacuum().append("(3, 'c')");

    RunReport report = run();

    assertThat(report.mode()).hasValue(Mode.CHANGES);
    assertThat(report.rowsRead()).isEqualTo(1);
    assertThat(target.rows()).isEqualTo(source.rows());
  }

  @Test
  void aCommitThatWronglyClaimsToChangeNoDataIsRead() {
    createSource("(1, 'a'), (2, 'b')");
    run();
    source.overwrite("(1, 'a'), (2, 'b'), (3, 'c')");
    editNewest(source, "add", file -> file.put("dataChange", false));
    editNewest(source, "remove", file -> file.put("dataChange", false));

    assertThat(counts(run())).isEqualTo("+1 ~0 -0");
  }

  @Test
  void aRemoveThatLacksItsPartitionValuesStillRetractsTheRightRows() {
    defineSource("id int, p varchar")
        .partitionBy("p")
        .create(commit -> commit.append("(1, 'a'), (2, 'b')"));
    Pipeline.Builder pipeline = copy().key("id", "p");
    run(pipeline);
    source.delete("id = 2");
    editNewest(source, "remove", file -> file.retain("path", "dataChange"));

    run(pipeline);

    assertThat(target.rows()).containsExactly("1|a");
  }

  @Test
  void renamingAnUnusedColumnChangesNothing() {
    defineSource("id int, v varchar, note varchar")
        .columnMapping()
        .changeFeed(true)
        .create(commit -> commit.append("(1, 'a', 'x'), (2, 'b', 'y')"));
    Pipeline.Builder pipeline = copy().sql("select id, v from source");
    run(pipeline);
    source
        .update("v = 'c'", "id = 1")
        .commit(commit -> commit.renameColumn("note", "remark"))
        .update("v = 'd'", "id = 2");

    assertThat(run(pipeline).mode()).hasValue(Mode.CHANGES);
    assertThat(target.rows()).containsExactly("1|c", "2|d");
  }

  @Test
  void swappingTheNamesOfUsedColumnsChangesEveryRow() {
    defineSource("id int, v varchar, w varchar")
        .columnMapping()
        .create(commit -> commit.append("(1, 'a', 'x')"));
    Pipeline.Builder pipeline = copy().sql("select id, v from source");
    run(pipeline);
    source.commit(commit -> commit.renameColumn("v", "old").renameColumn("w", "v"));

    run(pipeline);

    assertThat(target.rows()).containsExactly("1|x");
  }

  @ParameterizedTest(name = "{0} more commits")
  @ValueSource(ints = {0, 1, 3})
  void aSourceThatWasMadeAgainIsNoticedAtAnyVersion(int commits) {
    createSource("(1, 'a'), (2, 'b')");
    source.append("(3, 'c')");
    run();
    Trees.delete(source.path());
    createSource("(1, 'a'), (2, 'x')");
    IntStream.range(0, commits).forEach(i -> source.append("(1" + i + ", 'new')"));

    RunReport report = run();

    assertThat(report.mode()).hasValue(Mode.RESYNC);
    assertThat(counts(report)).isEqualTo("+" + commits + " ~1 -1");
    assertThat(target.rows()).isEqualTo(source.rows());
  }

  @ParameterizedTest(name = "{0} of 2,000 rows are left")
  @ValueSource(ints = {0, 900})
  void aResyncThatLosesMostRowsIsBrakedUntilAccepted(int left) {
    createSource("select range, 'a' from range(2000)");
    run();
    source.delete("id >= " + left).vacuum();

    assertRefused(ErrorCode.SOURCE_SHRANK, this::run);
    freshet.run(copy().build(), RunOptions.defaults().acceptChange());
    assertThat(target.rows("count(*)")).containsExactly(String.valueOf(left));
  }

  @Test
  void aCommitDuringTheFirstLoadArrivesOnceInTheNextRun() {
    createSource("(1, 'a')");
    Pipeline log = copy().strategy("append").key().build();
    Clock committing = new Tripwire(target, () -> source.append("(2, 'b')"));
    try (Freshet racing = Freshet.builder().clock(committing).open()) {
      assertThat(racing.run(log).sourceVersion()).hasValue(0);
      assertThat(source.version()).isEqualTo(1);
      assertThat(target.rows()).containsExactly("1|a");

      racing.run(log);
    }
    assertThat(target.rows()).containsExactly("1|a", "2|b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"inline", "absolute"})
  void vectorsAreReadWhereverTheyAreStored(String form) throws IOException {
    defineSource("id int, v varchar")
        .deletionVectors(true)
        .create(commit -> commit.append("select range, 'a' from range(5)"));
    run();
    source.delete("id in (1, 3)");
    JsonNode stored = source.actions(1, "add").get(0).path("deletionVector");
    Path file =
        Files.move(
            source
                .path()
                .resolve(
                    "deletion_vector_"
                        + Base85Codec.decodeUUID(stored.path("pathOrInlineDv").asText())
                        + ".bin"),
            folder.resolve("a vector.bin"));
    byte[] bitmap =
        Arrays.copyOfRange(Files.readAllBytes(file), 5, 5 + stored.path("sizeInBytes").asInt());
    editNewest(
        source,
        "add",
        add -> {
          ObjectNode vector = add.withObjectProperty("deletionVector");
          if (form.equals("inline")) {
            vector
                .put("storageType", "i")
                .put("pathOrInlineDv", Base85Codec.encodeBytes(bitmap))
                .remove("offset");
          } else {
            vector.put("storageType", "p").put("pathOrInlineDv", file.toUri().toString());
          }
        });

    assertThat(counts(run())).isEqualTo("+0 ~0 -2");
    source.setProperty("delta.enableDeletionVectors", "false");
    assertThat(
            TestSql.rows("select id from " + relation(freshet.query(source.location(), "from t"))))
        .containsExactly("0", "2", "4");
    source.delete("id = 4");
    assertThat(counts(run())).isEqualTo("+0 ~0 -1");
    assertThat(target.rows("id")).containsExactly("0", "2");
  }

  private List<String> changes(long from, long to) {
    return TestSql.rows(
        "select _commit_version, _change_type, id, v from "
            + relation(freshet.changes(source.location(), from, to)));
  }
}
