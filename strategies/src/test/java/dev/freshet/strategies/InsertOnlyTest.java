package dev.freshet.strategies;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Target;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InsertOnlyTest extends PipelineTestBase {
  private static final String LOG = "select string_agg(v, '' order by _load_id, v) from t";

  private Pipeline.Builder log(String columns, String window) {
    return fromExtracts(columns).strategy("insert-only").option("comparison_window", window);
  }

  @ParameterizedTest
  @CsvSource({
    "A A A, all, A", "A A A, previous_load, A",
    "A B A, all, AB", "A B A, previous_load, ABA",
    "AX BX AX, all, AXB", "AX BX AX, previous_load, AXBA",
    "AX X AX, all, AX", "AX X AX, previous_load, AXA",
    "AA AAB, all, AB", "AA AAB, previous_load, AB"
  })
  void logsWhatTheWindowLacks(String extracts, String window, String logged) {
    Pipeline pipeline = log("v varchar", window).build();
    Pattern.compile(" ")
        .splitAsStream(extracts)
        .forEach(
            extract ->
                load(
                    pipeline,
                    extract.chars().mapToObj("('%c')"::formatted).collect(joining(", "))));

    assertThat(target.query(LOG)).containsExactly(logged);
  }

  @Test
  void marksAKeyThatHasGoneOnAnAppendOnlyTable() {
    Pipeline pipeline =
        log("id int, v varchar", "previous_load")
            .key("id")
            .option("record_deletes", true)
            .target(Target.delta(target.location()).property("delta.appendOnly", "true"))
            .build();
    load(pipeline, "(1, 'A'), (2, 'X')");
    load(pipeline, "(2, 'X')");
    load(pipeline, "(1, 'A'), (2, 'X')");

    assertThat(target.rows("_load_id, day(_loaded_at), v, _deleted"))
        .containsExactly("1|1|A|false", "1|1|X|false", "2|2|A|true", "3|3|A|false");
    assertRefused("REBUILD_REFUSED", () -> freshet.rebuild(pipeline));
  }

  @Test
  void anotherOrderOrANewNullColumnIsNoChange() {
    load(log("a varchar, b int", "previous_load").build(), "('x', 1), ('y', 2)");

    RunReport report =
        load(
            log("b int, c date, a varchar", "previous_load").build(),
            "(2, null, 'y'), (1, null, 'x')");

    assertThat(report.rowsInserted()).isZero();
    assertThat(target.rows("a, b, c")).containsExactly("x|1|null", "y|2|null");
  }

  @Test
  void aKeyIsLoggedOnceAndMustNotArriveWithTwoRows() {
    Pipeline pipeline = log("id int, v varchar", "all").key("id").build();
    load(pipeline, "(1, 'a')");
    load(pipeline, "(1, 'b'), (1, 'c'), (2, 'd'), (2, 'd')");
    assertThat(target.rows("id, v")).containsExactly("1|a", "2|d");

    assertRefused("DUPLICATE_KEY", () -> load(pipeline, "(3, 'e'), (3, 'f')"))
        .hasMessageContaining("id=3");
  }

  @Test
  void eachCommitOfADeltaSourceIsALoad() {
    Pipeline pipeline =
        fromTable("v varchar")
            .strategy("insert-only")
            .option("comparison_window", "previous_load")
            .build();
    source.append("('A')");
    freshet.run(pipeline);
    source.overwrite("('B')").overwrite("('A')");
    freshet.run(pipeline);

    assertThat(target.rows("_load_id, v")).containsExactly("1|A", "2|B", "3|A");
  }

  @Test
  void marksDeletesAfterAnAcceptedChangeOfTheSql() {
    Pipeline.Builder pipeline =
        fromTable("id int, v varchar")
            .strategy("insert-only")
            .key("id")
            .option("comparison_window", "previous_load")
            .option("record_deletes", true);
    source.append("(1, 'a')");
    freshet.run(pipeline.build());
    source.update("v = 'b'", "true").update("v = 'a'", "true");
    freshet.run(
        pipeline.sql("select id, upper(v) as v from source").build(),
        RunOptions.defaults().acceptChange());
    source.delete("true");
    freshet.run(pipeline.build());

    assertThat(target.rows("_load_id, v, _deleted"))
        .containsExactly("1|a|false", "2|B|false", "3|A|false", "4|A|true");
  }

  @Test
  void verifyFindsARepeatedRowAndAMissingMarker() {
    Pipeline pipeline =
        log("id int, v varchar", "previous_load").key("id").option("record_deletes", true).build();
    load(pipeline, "(1, 'a'), (2, 'b')");
    load(pipeline, "(2, 'b')");
    target.delete("_deleted").append("from " + target.relation() + " where id = 2");

    assertThat(freshet.verify(pipeline).brokenRules())
        .hasSize(2)
        .anyMatch(rule -> rule.contains("more than once"))
        .anyMatch(rule -> rule.contains("no marker"));
  }
}
