package dev.freshet.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventMergeTest extends PipelineTestBase {
  private Pipeline.Builder events() {
    return fromTable("id int, v varchar, seq int")
        .key("id")
        .option("sequence_by", "seq")
        .option("delete_when", "v = 'gone'");
  }

  @Test
  void aLateEventLosesToTheStoredRowAndToADelete() {
    Pipeline pipeline = events().build();
    source.append("(1, 'new', 5), (2, 'gone', 5)");
    freshet.run(pipeline);
    source.append("(1, 'old', 3), (2, 'old', 3)");
    assertThat(rowsAfterRun(pipeline)).containsExactly("1|new|5");

    source.append("(1, 'gone', 6), (2, 'back', 6)");
    assertThat(rowsAfterRun(pipeline)).containsExactly("2|back|6");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"(7, 'b', 5)", "(7, 'gone', 5)", "(7, 'b', null)", "(7, 'b', 6), (7, 'c', 6)"})
  void anEventWithoutASequenceOfItsOwnStopsTheRunUntilItIsRemoved(String wrong) {
    Pipeline pipeline = events().build();
    source.append("(7, 'a', 5)");
    freshet.run(pipeline);
    source.append(wrong);
    assertRefused("SEQUENCE_INVALID", () -> freshet.run(pipeline)).hasMessageContaining("id=7");

    source.delete("v <> 'a'").append("(7, 'z', 9)");
    assertThat(rowsAfterRun(pipeline)).containsExactly("7|z|9");
  }

  @Test
  void anEventThatIsUpdatedInPlaceIsCorrected() {
    Pipeline pipeline = events().build();
    source.append("(1, 'a', 1), (1, 'b', 2), (2, 'gone', 1)");
    freshet.run(pipeline);
    source.update("v = upper(v)", "true");

    assertThat(rowsAfterRun(pipeline)).containsExactly("1|B|2", "2|GONE|1");
  }

  @Test
  void theLaterCommitWinsAlsoInAFirstLoad() {
    Pipeline pipeline =
        fromTable("id int, v varchar").key("id").option("sequence_by", "_commit_version").build();
    source.append("(1, 'b'), (2, 'x')").append("(1, 'a')");
    assertThat(rowsAfterRun(pipeline)).containsExactly("1|a", "2|x");

    source.append("(1, 'c'), (2, 'y')").append("(1, 'b')");
    assertThat(rowsAfterRun(pipeline)).containsExactly("1|b", "2|y");
    assertVerified(pipeline);
  }

  @Test
  void severalColumnsOrderEventsFromLeftToRight() {
    Pipeline pipeline =
        fromTable("id int, block int, idx int")
            .key("id")
            .option("sequence_by", List.of("block", "idx"))
            .build();
    source.append("(1, 2, 1), (1, 1, 9)");
    freshet.run(pipeline);
    source.append("(1, 2, 0)");

    assertThat(rowsAfterRun(pipeline)).containsExactly("1|2|1");
  }

  @Test
  void aRebuildIsRefusedOnlyOnceTheLogIsTrimmed() {
    Pipeline pipeline = events().build();
    source.append("(1, 'a', 1), (1, 'b', 2)");
    freshet.run(pipeline);
    target.update("v = 'wrong'", "true");
    assertThat(freshet.verify(pipeline).missingRows()).isEqualTo(1);
    freshet.rebuild(pipeline);
    assertThat(target.rows()).containsExactly("1|b|2");

    source.delete("seq = 2");
    assertRefused("REBUILD_REFUSED", () -> freshet.rebuild(pipeline));
  }

  @Test
  void aTombstoneOutlastsItsKeysAbsenceFromAnExtract() {
    Pipeline pipeline =
        fromExtracts("id int, v varchar, seq int")
            .key("id")
            .option("sequence_by", "seq")
            .option("delete_when", "v = 'gone'")
            .option("on_source_delete", "apply")
            .build();
    load(pipeline, "(1, 'gone', 5), (2, 'a', 5), (3, 'a', 1)");
    load(pipeline, "(3, 'a', 1)");
    load(pipeline, "(1, 'old', 4), (2, 'old', 4), (3, 'a', 1)");

    assertThat(target.rows()).containsExactly("2|old|4", "3|a|1");
  }

  @Test
  void failOnSourceDeleteNamesTheKey() {
    Pipeline pipeline = events().option("on_source_delete", "fail").build();
    source.append("(1, 'a', 1)");
    freshet.run(pipeline);
    source.delete("true");

    assertRefused("SOURCE_ROWS_REMOVED", () -> freshet.run(pipeline)).hasMessageContaining("id=1");
  }
}
