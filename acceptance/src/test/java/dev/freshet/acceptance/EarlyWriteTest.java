package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An upsert's rows are written beside its search, and what was written in vain leaves no trace. */
class EarlyWriteTest extends SourceAndTarget {
  @ParameterizedTest(name = "{0} threads, {1} rows in {2} partitions")
  @CsvSource({"1, 10, 1", "2, 10, 1", "2, 10, 3", "2, 3000, 1", "2, 3000, 3"})
  void rowsAndChangesAreTheSameHoweverTheyAreWritten(int threads, int rows, int partitions)
      throws IOException {
    createSource("select range, 'a' from range(5000)");
    Pipeline pipeline =
        incremental()
            .sql("select *, id % " + partitions + " as p from source")
            .key("id", "p")
            .target(target().partitionBy("p").changeFeed(true))
            .build();
    try (Freshet own = Freshet.builder().threads(threads).open()) {
      own.run(pipeline);
      source.commit(
          commit ->
              commit.update("v = 'b'", "id < " + rows).delete("id = 4999").append("(5000, 'c')"));

      assertThat(counts(own.run(pipeline))).isEqualTo("+1 ~" + rows + " -1");

      assertThat(target.rows("id, v")).isEqualTo(source.rows());
      assertThat(target.rows("p = id % " + partitions)).containsOnly("true");
      assertThat(target.changes(1)).hasSize(2 * rows + 2);
      assertThat(unnamedFiles()).isEmpty();
    }
  }

  @Test
  void anUpsertThatWillNotDoLeavesNoFile() throws IOException {
    createSource("(1, 'a'), (2, 'a')");
    run(incremental());

    source.append("(1, 'a'), (3, 'a')");
    assertThat(counts(run(incremental()))).isEqualTo("+1 ~0 -0");
    source.append("(2, 'other')");
    assertRefused(ErrorCode.DUPLICATE_KEY, () -> run(incremental()));

    assertThat(target.rows()).containsExactly("1|a", "2|a", "3|a");
    assertThat(unnamedFiles()).isEmpty();
  }

  @Test
  void aFailedWriteFailsTheRunAndTakesItsOtherFilesAlong() throws IOException {
    createSource("(1, 'a'), (2, 'a')");
    Pipeline.Builder pipeline =
        incremental()
            .sql("select *, if(v = 'a', date '2024-01-01', date 'infinity') as p from source")
            .target(target().partitionBy("p").changeFeed(true));
    run(pipeline);
    source.update("v = 'b'", "id = 1");

    assertRefused(ErrorCode.UNSUPPORTED_TYPE, () -> run(pipeline));

    assertThat(unnamedFiles()).isEmpty();
  }

  @Test
  void changeFilesThatTurnOutWrongAreRemoved() throws IOException {
    defineSource("id int, v varchar, seen int").create(commit -> commit.append("(1, 'a', 1)"));
    Pipeline.Builder pipeline =
        incremental().ignoreColumns("seen").target(target().changeFeed(true));
    run(pipeline);
    source.update("seen = 2", "true");
    run(pipeline);
    source.update("v = 'b'", "true");

    run(pipeline);

    assertThat(target.changes(target.version()))
        .containsExactlyInAnyOrder("update_preimage|1|a|1", "update_postimage|1|b|2");
    assertThat(unnamedFiles()).isEmpty();
  }

  private Pipeline.Builder incremental() {
    return copy().refresh(Refresh.INCREMENTAL);
  }

  /** The Parquet files and masks of the target's folder that its log does not know. */
  private List<String> unnamedFiles() throws IOException {
    StringBuilder log = new StringBuilder();
    long masks = 0;
    for (long version = 0; version <= target.version(); version++) {
      String entry = Files.readString(entry(target, version));
      log.append(entry);
      masks += entry.contains("pathOrInlineDv") ? 1 : 0;
    }
    List<String> unnamed = new ArrayList<>();
    try (Stream<Path> all = Files.walk(target.path())) {
      for (String name : all.map(file -> file.getFileName().toString()).toList()) {
        if (name.endsWith(".parquet")
            ? log.indexOf(name) < 0
            : name.endsWith(".bin") && --masks < 0) {
          unnamed.add(name);
        }
      }
    }
    return unnamed;
  }
}
