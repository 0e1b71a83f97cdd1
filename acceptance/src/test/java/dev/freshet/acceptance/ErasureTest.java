package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Chain;
import dev.freshet.ErasureReport;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Warning;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ErasureTest extends ExtractLoads {
  /** In each value of the person, which are also the greatest, so that statistics have them. */
  private static final String TRACE = "zzsecret";

  private static final String PERSON = "who = 'zzsecret'";
  private static Freshet later;

  private TestTable source;

  @BeforeAll
  static void openLater() {
    later = Freshet.builder().clock(Clock.offset(Clock.systemUTC(), Duration.ofDays(31))).open();
  }

  @AfterAll
  static void closeLater() {
    later.close();
  }

  @BeforeEach
  void createSource() {
    source =
        TestTable.create(dir.resolve("source"), "who varchar, mail varchar, seq bigint")
            .append(
                "('ann', 'a', 1), ('bob', 'b', 1), ('cy', 'c', 1), ('zzsecret', 'zzsecret-old', 1), ('zzsecret', 'zzsecret-old', 1)");
  }

  private Pipeline pipeline(String name, String from, String fields) {
    file(
        name + ".yaml",
        "{name: %s, source: {delta: %s}, target: {delta: %s, change_feed: true}, %s}"
            .formatted(name, from, name, fields));
    return Pipeline.read(dir.resolve(name + ".yaml"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "strategy: view",
        "key: who",
        "strategy: replace",
        "strategy: recompute, options: {group_by: who}, sql: 'select who, max(mail) as mail from source group by who'",
        "sql: 'select * from source qualify row_number() over (partition by who order by seq, mail) = 1', refresh: incremental",
        "key: who, options: {sequence_by: seq, on_source_delete: apply}",
        "key: who, options: {sequence_by: seq, delete_when: seq = 2}",
        "strategy: append, options: {on_source_delete: ignore}",
        "strategy: insert-only, options: {comparison_window: previous_load}",
        "strategy: insert-only, key: who, options: {comparison_window: previous_load, record_deletes: true}",
        "strategy: scd2, key: who",
        "strategy: scd2, key: who, options: {sequence_by: seq}",
        "strategy: scd2, key: who, options: {sequence_by: [seq, mail], valid_from: seq}",
        "sql: 'select who, count(distinct mail) as n, avg(seq) as mean from source group by who', refresh: incremental"
      })
  void noByteIsLeftAndThePipelineGoesOn(String fields) throws IOException {
    Pipeline pipeline = pipeline("target", "source", fields);
    run(pipeline);
    source.update("mail = 'zzsecret-new', seq = 2", PERSON);
    run(pipeline);
    source.delete(PERSON);

    ErasureReport report = freshet.erase(pipeline, PERSON);
    assertThat(report.warnings()).isEmpty();
    assertThat(report.tracesExpire().orElseThrow())
        .isBetween(
            Instant.now().plus(Duration.ofDays(29)), Instant.now().plus(Duration.ofDays(30)));
    assertThat(traces("target")).as("until they expire").isNotEmpty();
    later.maintain(pipeline);
    assertThat(traces("target")).isEmpty();

    source.append("('dee', 'd', 3)").update("mail = 'aa', seq = 3", "who = 'ann'");
    run(pipeline);
    assertThat(Set.copyOf(TestTable.at(dir.resolve("target")).rows("who")))
        .containsExactlyInAnyOrder("ann", "bob", "cy", "dee");
    assertThat(freshet.verify(pipeline).matches()).isTrue();
  }

  @Test
  void theQuarantineAndTheChecksForgetToo() throws IOException {
    source.append("('zzsecret', 'zzsecret-bad', -1), ('eve', 'e', -1)");
    Pipeline pipeline =
        pipeline(
            "target",
            "source",
            """
        strategy: append, options: {on_source_delete: ignore}, checks: [
          {name: positive, expect: seq > 0, on_failure: quarantine},
          {name: once, on_failure: warn, offenders: 'select who from target group by who having count(*) > 1'}]""");
    assertThat(freshet.run(pipeline).checks())
        .extracting(RunReport.CheckFigures::failures)
        .containsExactly(2L, 1L);
    source.delete(PERSON);
    freshet.erase(pipeline, PERSON);
    later.maintain(pipeline);
    assertThat(traces("target")).isEmpty();
    assertThat(freshet.run(pipeline).checks())
        .extracting(RunReport.CheckFigures::failures)
        .containsExactly(1L, 0L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"who, sum(n) as n", "page, sum(n) as n"})
  void anInputOfNewFilesForgetsAndSoDoItsSums(String selected) throws IOException {
    file("in/1.csv", "who,page,n\nann,a,1\nzzsecret,a,10\nzzsecret,zzsecret-b,100\n");
    file(
        "sums.yaml",
        """
        {name: sums, inputs: {clicks: {files: in/*.csv, only_new: true}}, refresh: incremental,
         sql: 'select %s from clicks group by all', target: {delta: sums}}"""
            .formatted(selected));
    Pipeline pipeline = Pipeline.read(dir.resolve("sums.yaml"));
    run(pipeline);
    Files.delete(dir.resolve("in/1.csv"));

    assertThat(freshet.erase(pipeline, PERSON).rowsErased()).isEqualTo(2);
    later.maintain(pipeline);
    assertThat(traces("sums")).isEmpty();
    file("in/2.csv", "who,page,n\nann,a,2\n");
    run(pipeline);
    assertThat(TestTable.at(dir.resolve("sums")).rows("n")).containsExactly("3");
    assertThat(freshet.verify(pipeline).matches()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"delta: source", "files: all.csv"})
  void theCopyOfALookupForgets(String from) throws IOException {
    file("all.csv", "who\nann\nzzsecret\n");
    file("towns.csv", "who,town\nann,Ayr\nzzsecret,zzsecret-town\n");
    file(
        "p.yaml",
        """
        {name: p, source: {%s}, lookups: {towns: {files: towns.csv}}, target: {delta: target}, strategy: scd2,
         key: who, sql: 'select who, town from source join towns using (who)'}"""
            .formatted(from));
    Pipeline pipeline = Pipeline.read(dir.resolve("p.yaml"));
    run(pipeline);
    source.delete(PERSON);
    file("all.csv", "who\nann\n");
    if (from.startsWith("delta")) {
      assertThat(freshet.erase(pipeline, PERSON).warnings().toString())
          .contains("'towns' still has 1");
    }
    file("towns.csv", "who,town\nann,Ayr\n");

    assertThat(freshet.erase(pipeline, PERSON).warnings()).isEmpty();
    later.maintain(pipeline);
    assertThat(traces("target")).isEmpty();
    run(pipeline);
    assertThat(TestTable.at(dir.resolve("target")).rows("town")).containsExactly("Ayr");
  }

  @Test
  void anErasureGoesDownAChain() throws IOException {
    Chain chain =
        Chain.of(
            pipeline("history", "source", "strategy: scd2, key: who"),
            pipeline(
                "log", "history", "strategy: insert-only, sql: 'select who, mail from source'"),
            pipeline(
                "mails", "history", "sql: 'select mail, count(*) as n from source group by mail'"));
    freshet.run(chain);
    source.delete(PERSON);

    assertThat(freshet.planErasure(chain, PERSON))
        .extracting(ErasureReport::rowsErased)
        .containsExactly(1L, 1L, 0L);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    assertThat(
            dev.freshet.cli.Main.run(
                new String[] {"erase", dir.toString(), "--where", PERSON}, out, out, builder -> {}))
        .isZero();
    assertThat(out.toString(UTF_8))
        .contains(
            "history: 1 row erased",
            "log: 1 row erased",
            "first 'maintain' after",
            "mails: warning ERASURE_INCOMPLETE");
    for (Pipeline pipeline : chain.pipelines()) {
      later.maintain(pipeline);
      assertThat(traces(pipeline.name())).isEmpty();
    }
    assertThat(freshet.run(chain)).extracting(RunReport::error).containsOnly(Optional.empty());
  }

  @Test
  void anExtractThatStillHasTheRowsIsNamed() {
    Pipeline pipeline = define(file("a.csv", "who,n\nann,1\nzzsecret,2\n").onlyNew()).build();
    run(pipeline);
    assertThat(freshet.erase(pipeline, PERSON).warnings())
        .extracting(Warning::code)
        .containsExactly("SOURCE_NOT_ERASED");
    assertThat(freshet.run(pipeline).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
    assertThat(rows("who")).containsExactly("ann");
  }

  @Test
  void whatCannotBeErasedIsRefused() {
    Pipeline history =
        pipeline("target", "source", "strategy: scd2, key: who, options: {sequence_by: seq}");
    assertThatThrownBy(() -> freshet.erase(history, PERSON)).hasMessageStartingWith("NOT_LOADED");
    source.append("('zzsecret', 'moved', 2)");
    run(history);
    assertThatThrownBy(() -> freshet.erase(history, "mail = 'moved'"))
        .hasMessageContaining("only some rows");
    assertThatThrownBy(() -> freshet.erase(history, "whom = 1"))
        .hasMessageStartingWith("SQL_INVALID");
    assertThatThrownBy(() -> freshet.erase(history, "true; select 1"))
        .hasMessageStartingWith("SQL_INVALID");
    TestTable target = TestTable.at(dir.resolve("target")).setProperty("delta.appendOnly", "true");
    assertThatThrownBy(() -> freshet.erase(history, PERSON))
        .hasMessageStartingWith("CONSTRAINT_VIOLATED");
    assertThat(target.rows()).hasSize(5);
  }

  @Test
  void aFailedErasureChangesNothingAndALostRaceIsTriedAgain() throws IOException {
    Pipeline history = pipeline("target", "source", "strategy: scd2, key: who");
    source.delete("who = 'cy'");
    run(history);
    source.delete(PERSON);
    run(history);
    WatchedStorage storage = new WatchedStorage();
    try (Freshet erasing = storage.attachTo(Freshet.builder()).open()) {
      WatchedStorage.Watcher kill =
          operation -> {
            if (operation.isCommit()) {
              throw new IOException("killed");
            }
          };
      assertThatThrownBy(() -> storage.during(kill, () -> erasing.erase(history, PERSON)))
          .hasMessageContaining("killed");
      assertThat(TestTable.at(dir.resolve("target")).rows("who")).contains(TRACE);

      AtomicBoolean raced = new AtomicBoolean();
      WatchedStorage.Watcher rival =
          operation -> {
            if (operation.isCommit() && !raced.getAndSet(true)) {
              source.append("('dee', 'd', 1)");
              run(history);
            }
          };
      assertThat(storage.during(rival, () -> erasing.erase(history, PERSON)).rowsErased()).isOne();
    }
    later.maintain(history);
    assertThat(traces("target")).isEmpty();
    assertThat(TestTable.at(dir.resolve("target")).rows("who"))
        .containsExactly("ann", "bob", "dee");
  }

  /**
   * The files under a table that hold the trace: in their bytes, or in Parquet's rows, masked or
   * not.
   */
  private List<Path> traces(String table) throws IOException {
    List<Path> found = new ArrayList<>();
    try (Stream<Path> paths = Files.walk(dir.resolve(table))) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        String content = file + Files.readString(file, ISO_8859_1);
        if (file.toString().endsWith(".parquet")) {
          content +=
              TestSql.rows(
                  "select t::varchar from read_parquet(" + Sql.text(file.toString()) + ") t");
        }
        if (content.contains(TRACE)) {
          found.add(file);
        }
      }
    }
    return found;
  }
}
