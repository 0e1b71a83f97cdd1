package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.Extract;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.RunReport.Mode;
import dev.freshet.Source;
import dev.freshet.Warning;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * No row may stay that another query than today's computed, even where the SQL's text is the same.
 */
class OtherQueryTest extends SourceAndTarget {
  @ParameterizedTest(name = "record of the first release: {0}")
  @ValueSource(booleans = {false, true})
  void aDroppedColumnLeavesTheRowsThatWereComputedFromIt(boolean isOldRecord) {
    createMappedSource("id int, v varchar, secret varchar", "(1, 'a', 'x')");
    Pipeline.Builder pipeline = copy().sql("select id, to_json(s) as j from source s");
    run(pipeline);
    if (isOldRecord) {
      editNewest(target, "metaData", OtherQueryTest::dropQueryMember);
      assertThat(run(pipeline).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
    }
    source.commit(commit -> commit.dropColumn("secret"));

    assertResyncedBecause(run(pipeline), "the column 'secret' of 'source' is gone");
    assertThat(target.rows()).containsExactly("1|{\"id\":1,\"v\":\"a\"}");
  }

  @Test
  void aColumnThatALookupDropsLeavesTheRowsToo() {
    createSource("(1, 'a')");
    TestTable names =
        TestTable.define(folder.resolve("names"), "v varchar, secret varchar")
            .columnMapping()
            .create(commit -> commit.append("('a', 'x')"));
    Pipeline.Builder pipeline =
        copy()
            .lookup("names", Lookup.delta(names.location()))
            .sql("select id, to_json(n) as j from source s join names n on n.v = s.v");
    run(pipeline);
    names.commit(commit -> commit.dropColumn("secret"));

    assertResyncedBecause(run(pipeline), "the column 'secret' of 'names' is gone");
    assertThat(target.rows()).containsExactly("1|{\"v\":\"a\"}");
  }

  @Test
  void anExtractThatReordersItsColumnsChangesWhatSeesTheirOrder() {
    createSource("(1, 'a')");
    String sql = "select id, to_json(n) as j from source s join names n on n.v = s.v";
    Extract before =
        Extract.rows(List.of(List.of("a", "Ann"))).column("v", "varchar").column("name", "varchar");
    Extract after =
        Extract.rows(List.of(List.of("Ann", "a"))).column("name", "varchar").column("v", "varchar");
    run(copy().lookup("names", Lookup.of(before)).sql(sql));
    Pipeline.Builder pipeline = copy().lookup("names", Lookup.of(after)).sql(sql);

    assertResyncedBecause(run(pipeline), "the column 'name' of 'names' has moved");
    assertThat(target.rows()).containsExactly("1|{\"name\":\"Ann\",\"v\":\"a\"}");
    assertThat(run(pipeline).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
  }

  @Test
  void aWidenedColumnIsHashedAnew() {
    createMappedSource("id int, n int", "(1, -5)");
    Pipeline.Builder pipeline =
        copy().sql("select id, hash(n) = hash(-5::bigint) as wide from source");
    run(pipeline);
    assertThat(target.rows()).containsExactly("1|false");
    source.commit(commit -> commit.widenColumn("n", "bigint"));

    assertResyncedBecause(run(pipeline), "the column 'n' of 'source' was n INTEGER");
    assertThat(target.rows()).containsExactly("1|true");
  }

  @Test
  void aColumnThatComesBackByRestoreHasItsValues() {
    createMappedSource("id int, v varchar, w varchar", "(1, 'a', 'x')");
    source.commit(commit -> commit.dropColumn("w"));
    run();
    source.restore(0);

    assertResyncedBecause(run(), "the column 'w' of 'source' is back");
    assertThat(target.rows()).containsExactly("1|a|x");
  }

  @Test
  void theWarningForANewColumnNamesIt() {
    createSource("(1, 'a')");
    Pipeline.Builder pipeline = copy().sql("select id, to_json(s) as j from source s");
    run(pipeline);
    source.addColumn("w int");

    assertResyncedBecause(run(pipeline), "the column 'w' of 'source' is new");
    assertThat(target.rows()).containsExactly("1|{\"id\":1,\"v\":\"a\",\"w\":null}");
  }

  @Test
  void aColumnThatIsOnlyCopiedBringsNoResync() {
    createMappedSource("id int, n int", "(1, 5)");
    Pipeline.Builder pipeline =
        copy().target(target().property("delta.enableTypeWidening", "true"));
    run(pipeline);
    source.commit(commit -> commit.widenColumn("n", "bigint"));
    source.addColumn("w int").append("(2, 5000000000, 7)");

    assertThat(run(pipeline).mode()).hasValue(Mode.CHANGES);
    assertThat(target.rows()).containsExactly("1|5|null", "2|5000000000|7");
  }

  @Test
  void aColumnThatIsNotUsedBringsNoResync() {
    createMappedSource("id int, n int, unused int", "(1, 5, 0)");
    Pipeline.Builder pipeline = copy().sql("select id, n + 1 as m from source");
    run(pipeline);
    source.commit(commit -> commit.dropColumn("unused")).append("(2, 7)");

    assertThat(run(pipeline).mode()).hasValue(Mode.CHANGES);
    assertThat(target.rows()).containsExactly("1|6", "2|8");
  }

  @Test
  void aLookupThatStartsToBeRestatedCatchesUp() {
    TestTable names = sourceWithNames();
    Pipeline.Builder frozen = joined(Lookup.delta(names.location()).restate(false)).key("id");
    run(frozen);
    names.update("name = 'Anna'", "v = 'a'");
    run(frozen);
    assertThat(target.rows()).containsExactly("1|Ann", "2|Bob");
    Pipeline.Builder restated = joined(Lookup.delta(names.location())).key("id");

    assertResyncedBecause(run(restated), "the lookup 'names' was not restated until now");
    assertThat(target.rows()).containsExactly("1|Anna", "2|Bob");
    assertThat(run(restated).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "select id, to_json({userid: v}) as j from source",
        "select id, to_json(struct_pack(userid := v)) as j from source",
        "select id, to_json(t) as j from (select id, v as userid from source) t",
        "select id, j.userid as j from (select id, '{\"userId\": 1}'::json as j from source)"
      })
  void anEditOfCaseThatReachesTheRowsIsAChangedPipeline(String sql) {
    createSource("(1, 'a')");
    run(copy().sql(sql));

    Pipeline edited = copy().sql(sql.replace("userid", "userId")).build();
    assertRefused(ErrorCode.PIPELINE_CHANGED, () -> freshet.run(edited));
    assertThat(freshet.status(edited).pipelineChange())
        .contains("'sql' changed in the case of a name that reaches the rows");
  }

  @Test
  void anyOtherEditOfCaseIsNone() {
    createSource("(1, 'a')");
    run(copy().sql("select s.id, to_json({userId: v}) as j from source s"));
    source.append("(2, 'b')");

    Pipeline edited = copy().sql("SELECT S.ID, TO_JSON({userId: V}) AS j FROM Source S").build();
    assertThat(freshet.status(edited).pipelineChange()).isEmpty();
    RunReport report = freshet.run(edited);

    assertThat(counts(report)).isEqualTo("+1 ~0 -0");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = ';',
      value = {
        "select id, name from source left join names using (v); recomputes the rows that join it",
        "select id, (select max(name) from names) as name from source; recomputes the rows that join it"
      })
  void anAppendThatAppliesDeletesFindsItsRowsAfterARevision(String sql, String revision) {
    TestTable names = sourceWithNames();
    Pipeline.Builder pipeline = append(Lookup.delta(names.location()), "apply").sql(sql);
    run(pipeline);
    names.update("name = 'Zoe'", "true");
    run(pipeline);
    source.delete("id = 1");
    run(pipeline);

    assertThat(target.rows()).containsExactly("2|Zoe");
    assertThat(freshet.plan(pipeline.build()).lookups().get("names")).endsWith(revision);
  }

  @Test
  void anAppendThatAppliesDeletesMustRestateWhatItFindsRowsBy() {
    Lookup frozen = Lookup.delta(sourceWithNames().location()).restate(false);

    assertThatThrownBy(() -> run(append(frozen, "apply")))
        .hasMessageStartingWith("INVALID_PIPELINE")
        .hasMessageContaining("'name'");
  }

  @Test
  void anAppendThatOnlyAddsSaysThatItRestatesNothing() {
    TestTable names = sourceWithNames();
    Pipeline.Builder pipeline = append(Lookup.delta(names.location()), "fail");
    run(pipeline);
    names.update("name = 'Zoe'", "true");
    source.append("(3, 'a')");

    assertThat(freshet.plan(pipeline.build()).lookups().get("names"))
        .endsWith("a revision applies only to rows that are loaded after it");
    run(pipeline);
    assertThat(target.rows()).containsExactly("1|Ann", "2|Bob", "3|Zoe");
  }

  @Test
  void anAppendThatOnlyAddsWarnsOfRowsThatItCannotRecompute() {
    createSource("(1, 'a')");
    Pipeline.Builder pipeline = append("fail").sql("select to_json(s) as j from source s");
    run(pipeline);
    source.addColumn("w int");

    assertThat(run(pipeline).warnings())
        .extracting(Warning::code)
        .containsExactly("ROWS_NOT_RECOMPUTED");
  }

  private void createMappedSource(String columns, String rows) {
    defineSource(columns).columnMapping().create(commit -> commit.append(rows));
  }

  private TestTable sourceWithNames() {
    createSource("(1, 'a'), (2, 'b')");
    return TestTable.create(folder.resolve("names"), "v varchar, name varchar")
        .append("('a', 'Ann'), ('b', 'Bob')");
  }

  private Pipeline.Builder keyless() {
    return Pipeline.builder("copy").source(Source.delta(source.location())).target(target());
  }

  private Pipeline.Builder joined(Lookup names) {
    return keyless()
        .lookup("names", names)
        .sql("select id, name from source left join names using (v)");
  }

  private Pipeline.Builder append(String onDelete) {
    return keyless().strategy("append").option("on_source_delete", onDelete);
  }

  private Pipeline.Builder append(Lookup names, String onDelete) {
    return joined(names).strategy("append").option("on_source_delete", onDelete);
  }

  private static void assertResyncedBecause(RunReport report, String reason) {
    assertThat(report.mode()).hasValue(Mode.RESYNC);
    assertThat(report.warnings())
        .containsExactly(
            new Warning("RESYNC", "The whole source was compared, because " + reason + "."));
  }

  private static void dropQueryMember(ObjectNode metadata) {
    ObjectNode properties = metadata.withObjectProperty("configuration");
    String record = properties.get("freshet.progress.copy").asText();
    properties.put("freshet.progress.copy", record.replaceFirst("\"query\":\\{[^}]*},", ""));
  }
}
