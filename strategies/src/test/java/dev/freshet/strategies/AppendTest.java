package dev.freshet.strategies;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import org.junit.jupiter.api.Test;

class AppendTest extends PipelineTestBase {
  @Test
  void keepsCopiesAndStopsAtARemovedRow() {
    Pipeline pipeline = fromTable("id int, v varchar").strategy("append").build();
    source.append("(1, 'a'), (1, 'a')");
    freshet.run(pipeline);
    source.append("(1, 'a'), (2, 'b'), (2, 'b')");
    assertThat(rowsAfterRun(pipeline)).containsExactly("1|a", "1|a", "1|a", "2|b", "2|b");

    source.delete("id = 1");
    assertRefused("SOURCE_ROWS_REMOVED", () -> freshet.run(pipeline))
        .hasMessageContainingAll("id=1", "on_source_delete");
    freshet.rebuild(pipeline);
    assertThat(target.rows()).containsExactly("2|b", "2|b");
  }

  @Test
  void doesNotGuessWhenHistoryIsGone() {
    Pipeline pipeline =
        fromTable("id int").strategy("append").option("on_source_delete", "ignore").build();
    source.append("(1)");
    freshet.run(pipeline);
    source.append("(2)").overwrite("(3)").vacuum();

    assertRefused("HISTORY_GONE", () -> freshet.run(pipeline));
    assertRefused("REBUILD_REFUSED", () -> freshet.rebuild(pipeline));
  }

  @Test
  void mirrorsTheSourceWhenHistoryIsGoneAndDeletesApply() {
    Pipeline pipeline =
        fromTable("id int").strategy("append").option("on_source_delete", "apply").build();
    source.append("(1), (2)");
    freshet.run(pipeline);
    source.append("(4)").overwrite("(2), (2), (3)").vacuum();

    assertThat(rowsAfterRun(pipeline)).containsExactly("2", "2", "3");
  }

  @Test
  void appliesADeleteToOneCopyOfARowOfAnyTypes() {
    Pipeline pipeline =
        fromTable("n int, f double, tags varchar[], m map(int, int)")
            .sql("select * exclude (n) from source")
            .strategy("append")
            .option("on_source_delete", "apply")
            .build();
    source.append("select i, 'nan', ['a'], map {1: 2} from range(3) t(i)");
    freshet.run(pipeline);
    source.delete("n = 1");

    assertThat(rowsAfterRun(pipeline)).containsExactly("nan|[a]|{1=2}", "nan|[a]|{1=2}");
  }
}
