package dev.freshet.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.fixtures.TestTable;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that are loaded once. */
class NewFilesTest extends ExtractLoads {
  private Pipeline yaml(String fields) {
    file("p.yaml", "name: p\ntarget: {delta: target0}\n" + fields);
    return Pipeline.read(dir.resolve("p.yaml"));
  }

  private Pipeline landing(String more) {
    return yaml("source: {files: in/*.csv, only_new: true" + more + "}");
  }

  @Test
  void eachFileIsLoadedOnceWhateverItsNameOrTime() throws IOException {
    Pipeline pipeline = landing("");
    assertThat(run(pipeline)).contains("NO_FILES");
    file("in/b.csv", "id,v\n1,x\n1,x\n");
    file("in/unwritten.csv", "");
    run(pipeline);
    assertThat(freshet.run(pipeline).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);

    file("in/a.csv", "id\n2\n");
    Files.setLastModifiedTime(dir.resolve("in/a.csv"), FileTime.fromMillis(0));
    assertThat(freshet.verify(pipeline).matches()).isTrue();
    assertThat(run(pipeline)).contains("COLUMNS_DIFFER");
    file("in/unwritten.csv", "v,id\ny,3\n");
    assertThat(freshet.run(pipeline).rowsRead()).isOne();
    assertThat(freshet.rebuild(pipeline).rowsInserted()).isZero();
    assertThat(TestTable.at(dir.resolve("target0")).properties().get("freshet.progress.p"))
        .startsWith("{\"format\":2");

    Files.delete(dir.resolve("in/b.csv"));
    assertThatThrownBy(() -> freshet.rebuild(pipeline)).hasMessageStartingWith("REBUILD_REFUSED");
    Files.move(dir.resolve("in"), dir.resolve("moved"));
    assertThat(freshet.run(yaml("source: {files: moved/*.csv, only_new: true}")).outcome())
        .isEqualTo(RunReport.Outcome.UP_TO_DATE);
    assertThat(rows("id, coalesce(v, '-')")).containsExactly("1|x", "1|x", "2|-", "3|y");
  }

  @Test
  void aChangedFileFailsOrIsIgnoredOrReloaded() {
    file("in/a.csv", "id\n1\n");
    run(landing(""));
    file("in/a.csv", "id\n22\n");
    file("in/b.csv", "id\n3\n");
    assertThatThrownBy(() -> run(landing(""))).hasMessageContainingAll("FILE_CHANGED", "a.csv");
    run(landing(", on_changed_file: ignore"));
    assertThat(rows("id")).containsExactly("1", "3");
    run(landing(", on_changed_file: reload"));
    run(landing(""));
    assertThat(rows("id")).containsExactlyInAnyOrder("1", "22", "3");
  }

  @Test
  void aFileThatWasReloadedUnderAnotherGlobIsNotTakenForItsFirstSelf() throws IOException {
    Path only = dir.resolve("in/day/a.csv");
    Pipeline narrow = yaml("source: {files: in/day/*.csv, only_new: true}");
    file("in/day/a.csv", "id\n1\n");
    FileTime first = Files.getLastModifiedTime(only);
    run(narrow);
    file("in/day/a.csv", "id\n22\n");
    run(yaml("source: {files: in/*/*.csv, only_new: true, on_changed_file: reload}"));
    file("in/day/a.csv", "id\n1\n");
    Files.setLastModifiedTime(only, first);

    assertThatThrownBy(() -> run(narrow)).hasMessageContainingAll("FILE_CHANGED", "a.csv");
  }

  @Test
  void aFolderOfThousandsGivesEachFileOnce() {
    for (int id = 0; id < 2100; id++) {
      file("in/" + id + ".csv", "id\n" + id + "\n");
      file("in/" + id + ".done", "");
    }
    assertThat(freshet.run(landing("")).rowsInserted()).isEqualTo(2100);
    file("in/late.csv", "id\n2100\n");

    assertThat(freshet.run(landing("")).rowsRead()).isOne();
    assertThat(rows("id")).hasSize(2101).doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @ValueSource(strings = {"csv", "jsonl", "parquet"})
  void pathsBecomeColumnsThatKeepTheirTypes(String format) {
    Pipeline pipeline =
        yaml(
            "source: {files: 'in/**', only_new: true, folder_columns: true, file_column: file, columns: {n: smallint}}");
    write("in/day=2024-01-01/shop=a%2Fb/n=01/one." + format, 1);
    write("in/day=__HIVE_DEFAULT_PARTITION__/shop=c[1]/n=2/two." + format, 2);
    assertThat(run(pipeline)).isEmpty();
    write("in/day=2024-01-03/shop=7/n=3/three." + format, 3);
    assertThat(run(pipeline)).isEmpty();
    assertThat(
            rows(
                "id, coalesce((day + 1)::varchar, '-'), shop || '.', n, parse_filename(file, true)"))
        .containsExactly("1|2024-01-02|a/b.|1|one", "2|-|c[1].|2|two", "3|2024-01-04|7.|3|three");
    assertThatThrownBy(() -> load(Extract.files(dir, "in/**").fileColumn("id")))
        .hasMessageContaining("such a column already");
  }

  private void write(String name, int id) {
    if (name.endsWith("parquet")) {
      parquet(name, "select " + id + " as id");
    } else {
      file(name, name.endsWith("csv") ? "id\n" + id + "\n" : "{\"id\": " + id + "}\n");
    }
  }

  @Test
  void aViewSeesAllFilesEverLoaded() throws IOException {
    Pipeline totals =
        yaml(
            """
        inputs: {sales: {files: in/*.csv, only_new: true, on_changed_file: reload, file_column: file}}
        sql: select shop, sum(amount)::bigint as total from sales group by shop""");
    file("in/a.csv", "shop,amount\nx,1\ny,2\n");
    run(totals);
    assertThat(freshet.run(totals).outcome()).isEqualTo(RunReport.Outcome.UP_TO_DATE);
    Files.delete(dir.resolve("in/a.csv"));
    file("in/b.csv", "shop,amount\nx,10\n");
    run(totals);
    assertThat(rows("*")).containsExactly("x|11", "y|2");
    file("in/b.csv", "shop,amount,note\ny,100,new\n");
    run(totals);
    freshet.rebuild(totals);
    freshet.rebuild(totals, "shop = 'y'");
    run(totals);
    assertThat(rows("*")).containsExactly("x|1", "y|102");
    assertThat(freshet.verify(totals).matches()).isTrue();
  }

  @Test
  void aRivalThatCommitsFirstLeavesOnlyTheRest() {
    Pipeline pipeline = landing("");
    WatchedStorage storage = new WatchedStorage();
    try (Freshet slow = storage.attachTo(Freshet.builder()).open()) {
      for (int round = 0; round < 2; round++) {
        int id = 10 * round;
        file("in/" + id + ".csv", "id\n" + id + "\n");
        AtomicBoolean raced = new AtomicBoolean();
        storage.during(
            operation -> {
              if (operation.isCommit() && !raced.getAndSet(true)) {
                run(pipeline);
                file("in/late" + id + ".csv", "id\n" + (id + 1) + "\n");
              }
            },
            () -> slow.run(pipeline));
      }
    }
    assertThat(rows("id")).containsExactlyInAnyOrder("0", "1", "10", "11");
  }

  /** From some write on the store is gone, so nothing is cleaned up, as after a kill. */
  @Test
  void aRunThatDiesAtAnyWriteLoadsNoFileTwiceOrNever() {
    Pipeline pipeline = landing("");
    WatchedStorage storage = new WatchedStorage();
    List<String> expected = new ArrayList<>();
    try (Freshet dying = storage.attachTo(Freshet.builder()).open()) {
      for (int round = 0; round < 12; round++) {
        file("in/" + round + ".csv", "id\n" + round + "\n");
        expected.add(String.valueOf(round));
        AtomicInteger writesLeft = new AtomicInteger(round % 4);
        Runnable doomed =
            () ->
                storage.during(
                    new WatchedStorage.Watcher() {
                      @Override
                      public void before(WatchedStorage.Operation operation) throws IOException {
                        if (writesLeft.get() <= 0 && operation.writes()) {
                          throw new IOException("killed");
                        }
                      }

                      @Override
                      public void after(WatchedStorage.Operation operation) throws IOException {
                        if (writesLeft.addAndGet(operation.writes() ? -1 : 0) <= 0) {
                          throw new IOException("killed");
                        }
                      }
                    },
                    () -> dying.run(pipeline));
        assertThatThrownBy(doomed::run).isInstanceOf(FreshetException.class);
        run(pipeline);
      }
    }
    assertThat(rows("id")).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void filesOnS3AreLoadedOnce() throws IOException {
    String bucket = S3Server.newBucket();
    Freshet.Builder builder = Freshet.builder();
    S3Server.settings().forEach(builder::storage);
    try (Storage store = Storages.open(S3Server.settings());
        Freshet remote = builder.open()) {
      for (String name : List.of("day=2/b", "day=1/a")) {
        store.create(bucket + "/in/" + name + ".csv", "id\n1\n".getBytes(UTF_8));
        for (String url : List.of(bucket, bucket.replace("s3:", "s3a:"))) {
          remote.run(define(Extract.files(url + "/in/**").onlyNew().folderColumns()).build());
        }
      }
    }
    assertThat(rows("id, day")).containsExactly("1|1", "1|2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"scd2", "merge"})
  void theRecipeForDebeziumWorks(String strategy) throws IOException {
    String recipe =
        Files.readString(Processes.checkout().resolve("docs/ingestion.md"))
            .split("## Recipe: Debezium", 2)[1]
            .split("```(yaml)?", 3)[1]
            .replace("lake/customer_history", "target0");
    file(
        "p.yaml",
        strategy.equals("scd2")
            ? recipe
            : recipe.replace("scd2", "merge").replace("valid_from: changed_at,", ""));
    Pipeline pipeline = Pipeline.read(dir.resolve("p.yaml"));
    String event =
        "{'before': %s, 'after': %s, 'op': '%s', 'source': {'lsn': %s, 'ts_ms': %s000}}\n"
            .replace('\'', '"');
    String ann = "{\"id\": 1, \"name\": \"Ann\"}";
    String bob = "{\"id\": 2, \"name\": \"Bob\"}";
    file(
        "events/1.jsonl",
        event.formatted(null, ann, "r", 5, 1) + event.formatted(null, bob, "r", 5, 1));
    run(pipeline);
    file(
        "events/2.jsonl",
        event.formatted(bob, null, "d", 9, 3)
            + "null\n"
            + event.formatted(ann, ann.replace("Ann", "Anne"), "u", 8, 2));
    run(pipeline);
    file("events/3.jsonl", "null\n");
    run(pipeline);
    file(
        "events/4.jsonl",
        event.formatted(ann, ann.replace("Ann", "Typo"), "u", 7, 2)
            + event.formatted(null, bob, "r", 5, 1));
    run(pipeline);

    if (strategy.equals("merge")) {
      assertThat(rows("id, name")).containsExactly("1|Anne");
    } else {
      assertThat(rows("id, name, second(_valid_from), coalesce(second(_valid_to), 0)"))
          .containsExactlyInAnyOrder("1|Ann|1|2", "1|Anne|2|0", "2|Bob|1|3");
    }
    assertThat(freshet.verify(pipeline).matches()).isTrue();
  }
}
