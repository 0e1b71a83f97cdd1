package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Extract;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.Warning;
import dev.freshet.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ordinary events that a pipeline must get past, beyond the table in {@link NoDeadEndsTest}. */
class RemediesTest extends SourceAndTarget {
  private static final RunOptions ACCEPT = RunOptions.defaults().acceptChange();

  @ParameterizedTest
  @ValueSource(strings = {"merge", "scd2"})
  void aRowThatChangesWithoutItsSequenceIsTakenOnRequest(String strategy) throws IOException {
    Path file = folder.resolve("rows.csv");
    Pipeline events =
        copy()
            .source(Source.of(Extract.files(file.toString())))
            .strategy(strategy)
            .option("sequence_by", "seq")
            .build();
    Files.writeString(file, "id,seq,v\n1,7,a\n");
    freshet.run(events);
    Files.writeString(file, "id,seq,v,tier\n1,7,a,basic\n");
    assertRefused(ErrorCode.SEQUENCE_INVALID, () -> freshet.run(events))
        .hasMessageContaining("--accept-change");
    freshet.run(events, ACCEPT);
    assertThat(target.rows("id, v, tier")).containsExactly("1|a|basic");
    assertThat(counts(freshet.run(events))).isEqualTo("+0 ~0 -0");
  }

  @Test
  void aHistoryIsNotSentToARebuildThatWouldRefuse() {
    createSource("(1, 'a')");
    Pipeline.Builder history = copy().strategy("scd2");
    run(history);
    history.sql("select id, length(v) as v from source");
    assertRefused(ErrorCode.SCHEMA_CHANGED, () -> freshet.run(history.build(), ACCEPT))
        .hasMessageContaining("Cast the column")
        .hasMessageNotContaining("rebuild");
    source.update("v = 'bb'", "id = 1");
    freshet.run(history.sql("select id, length(v)::varchar as v from source").build(), ACCEPT);
    assertThat(target.query("select v from t where _valid_to is null")).containsExactly("2");
  }

  @Test
  void aHistoryGainsItsFirstZonelessTimestamp() {
    createSource("(1, 'a')");
    Pipeline.Builder history = copy().strategy("scd2");
    run(history);
    source.addColumn("seen timestamp").append("(2, 'b', '2024-01-01')");
    assertRefused(ErrorCode.UNSUPPORTED_FEATURE, () -> run(history))
        .hasMessageContaining("on_schema_change: evolve");
    assertThat(run(history.target(target().onSchemaChange(Target.SchemaChange.EVOLVE))).warnings())
        .isEmpty();
    assertThat(target.rows("id, seen")).containsExactly("1|null", "2|2024-01-01 00:00:00");
  }

  @Test
  void aRecomputedGroupDoesNotCastARowThatIsFilteredOut() {
    createSource("(1, '7'), (2, 'n/a')");
    Pipeline.Builder groups =
        copy()
            .key()
            .strategy("recompute")
            .option("group_by", "k")
            .sql("select v::int as k, count(*) as n from source where v <> 'n/a' group by all");
    run(groups);
    source.append("(3, '7'), (4, 'n/a')");
    run(groups);
    assertThat(target.rows()).containsExactly("7|2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"main.sales.orders", "`eu-prod`.sales.orders"})
  void aCatalogsNameIsSaidToBeAFolder(String name) {
    createSource("(1, 'a')");
    assertThat(run(copy().target(Target.delta(folder + "/" + name))).warnings())
        .extracting(Warning::code)
        .containsExactly("TARGET_IS_A_FOLDER");
  }
}
