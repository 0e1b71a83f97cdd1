package dev.freshet.acceptance;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.MaintenanceReport.ExpiredFile;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.StorageHook;
import dev.freshet.fixtures.TestTable;
import dev.freshet.internal.storage.Folders;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each run here is in a new instance, which knows only what the index has left in files. */
class KeyIndexTest extends SourceAndTarget {
  private static final String JOIN =
      "select id, customer, region from source left join customers using (customer)";
  private static final int SEGMENT_ROWS = 64;

  private TestTable customers;
  private int orders;

  @Test
  void aNewProcessReadsLittleOfATargetWithRandomKeys() {
    defineSource("id varchar, v int")
        .create(commit -> commit.append("select md5(range::varchar), 0 from range(100000)"));
    long first = run().bytesRead();
    assertThat(indexFiles()).isEmpty();

    source.append("(md5('a'), 1)");
    assertThat(coldRun(Freshet.builder(), copy()).bytesRead()).isGreaterThan(first / 10);
    source.commit(c -> c.append("(md5('b'), 1)").update("v = 2", "id = md5('a')"));
    RunReport later = coldRun(Freshet.builder(), copy());

    assertThat(counts(later)).isEqualTo("+1 ~1 -0");
    assertThat(later.bytesRead()).isLessThan(first / 100);
  }

  @Test
  void aJoinOnRandomIdsReadsOnlyTheRowGroupsOfItsRowsAndNoId() {
    customers =
        TestTable.define(folder.resolve("customers"), "customer varchar, region int")
            .create(
                commit ->
                    commit
                        .rowGroupSize(2048)
                        .append(
                            "select md5(range::varchar), hash(range) % 1e9::int from range(150000)"));
    defineSource("id int, customer varchar").create(commit -> commit.append("(0, md5('0'))"));
    long first = run(joined()).bytesRead();
    String spread = "select %s + range, md5((range * 14000 + %<s)::varchar) from range(10)";
    source.append(spread.formatted(100));
    coldRun(Freshet.builder(), joined());

    source.append(spread.formatted(200));
    RunReport later = coldRun(Freshet.builder(), joined());

    assertThat(later.bytesRead()).as("less than a third of 'region'").isLessThan(200_000);
    assertThat(later.bytesRead()).isLessThan(first / 25);
    assertRight();
    assertThat(customers.path().resolve("_freshet")).doesNotExist();
  }

  @Test
  void columnsWithFewValuesOrInOrderGetNoIndex() {
    customers =
        TestTable.create(folder.resolve("customers"), "n bigint, kind varchar")
            .append("select range, 'k' || range % 7 from range(250000)");
    defineSource("id int, kind varchar").create(commit -> commit.append("(0, 'k0')"));
    Pipeline.Builder both =
        joined()
            .sql("select id, n from source join customers c on n = id and c.kind = source.kind");
    run(both);

    source.append("(8, 'k1')");
    coldRun(Freshet.builder(), both);

    assertThat(target.rows()).containsExactly("0|0", "8|8");
    assertThat(indexFiles()).hasSize(2).allMatch(file -> file.toFile().length() == 0);
  }

  @Test
  void aColumnThatIsOnlyComparedWithAConstantGetsNoIndex() {
    customers =
        TestTable.create(folder.resolve("customers"), "n bigint, customer varchar")
            .append("select range % 7, md5(range::varchar) from range(150000)");
    defineSource("id int").create(commit -> commit.append("(0)"));
    Pipeline.Builder one =
        joined()
            .sql(
                """
                select id, n from source join customers on n < id
                where customer = 'c4ca4238a0b923820dcc509a6f75849b'""");
    run(one);

    source.append("(8)");
    coldRun(Freshet.builder(), one);

    assertThat(target.rows()).containsExactly("8|1");
    assertThat(indexFiles()).isEmpty();
  }

  @Test
  void manyKeysAreFoundInTheirPartitionHoweverTheLogSpellsIt() {
    String rows = "select range, nullif(range %% 3, 0), 0 from range(%s, %<s + 1500)";
    defineSource("id int, p int, v int").create(commit -> commit.append(rows.formatted(0)));
    Pipeline.Builder pipeline =
        copy().key("p", "id").target(target().partitionBy("p")).refresh(Refresh.INCREMENTAL);
    coldRun(eager(), pipeline);
    source.append(rows.formatted(1500));
    coldRun(eager(), pipeline);
    editNewest(
        target,
        "add",
        file -> {
          if (file.path("partitionValues").path("p").asText().equals("1")) {
            file.putObject("partitionValues").put("p", "01");
          }
        });

    for (int round = 1; round <= 2; round++) {
      source.update("v = " + round, "id % 2 = " + (round - 1));
      assertThat(counts(coldRun(eager(), pipeline))).isEqualTo("+0 ~1500 -0");
    }

    assertThat(target.rows()).containsExactlyInAnyOrderElementsOf(source.rows());
  }

  @Test
  void oneProcessFindsKeysAmongManySmallFilesWithoutReadingThem() throws IOException {
    defineSource("id varchar, n int, v int")
        .changeFeed(true)
        .create(commit -> commit.append("select md5(range::varchar), range, 0 from range(4000)"));
    Pipeline.Builder pipeline =
        copy()
            .sql("select *, n % 80 as p from source")
            .target(target().partitionBy("p"))
            .refresh(Refresh.INCREMENTAL);
    run(pipeline);
    List<Path> loaded = target.files();
    for (int round = 1; round <= 2; round++) {
      source.update("v = " + round, "n % 97 = " + round);
      run(pipeline);
    }
    Map<Path, byte[]> sound = new TreeMap<>();
    for (Path file : loaded) {
      sound.put(file, Files.readAllBytes(file));
      Files.write(file, new byte[0]);
    }

    // So many keys are worth seeking only in a bundle.
    source.update("v = 3", "n % 3 = 0 or n >= 3920");
    assertThat(counts(run(pipeline))).isEqualTo("+0 ~1387 -0");

    for (Path file : loaded) {
      Files.write(file, sound.get(file));
    }
    assertThat(freshet.verify(pipeline.build()).matches()).isTrue();
  }

  @Test
  void damageCostsNoRowAndIsMended() throws IOException {
    startShop();
    List<UnaryOperator<byte[]>> damages =
        List.of(
            bytes -> Arrays.copyOf(bytes, bytes.length / 2),
            bytes -> new byte[0],
            bytes -> new byte[bytes.length],
            bytes -> flipped(bytes, 0, 3),
            bytes -> flipped(bytes, bytes.length / 2, 16));
    for (UnaryOperator<byte[]> damage : damages) {
      Map<Path, byte[]> sound = new TreeMap<>();
      for (Path file : indexFiles()) {
        sound.put(file, Files.readAllBytes(file));
        Files.write(file, damage.apply(Files.readAllBytes(file)));
      }
      changeAll();
      assertThat(sound)
          .anySatisfy(
              (file, bytes) ->
                  assertThat(file)
                      .binaryContent()
                      .hasSameSizeAs(bytes)
                      .isNotEqualTo(damage.apply(bytes)));
    }
  }

  @Test
  void filesThatAreSwappedOrGoneCostNoRow() throws IOException {
    startShop();
    byte[] other = Files.readAllBytes(indexFiles().get(0));
    for (Path file : indexFiles()) {
      Files.write(file, other);
    }
    changeAll();

    Files.writeString(index().resolve("salt"), "other");
    changeAll();

    Folders.delete(index());
    changeAll();
    assertThat(indexFiles()).isNotEmpty();

    Folders.delete(index());
    Files.writeString(index(), "in the way");
    changeAll();
  }

  @Test
  void aTableThatIsReplacedUnderTheSameFileNamesIsIndexedAnew() throws IOException {
    startShop();
    Path data = customers.files().get(0);
    Path entry = entry(customers, 0);
    TestTable reversed =
        TestTable.create(folder.resolve("other"), "customer varchar, region int")
            .append("select md5(range::varchar), range from range(200) order by range desc");
    // All that the log says of the file stays, down to its size and time.
    Files.write(data, Files.readAllBytes(reversed.files().get(0)));
    String id = customers.actions(0, "metaData").get(0).path("id").asText();
    Files.writeString(entry, Files.readString(entry).replace(id, "replaced"));
    coldRun();

    changeAll();
  }

  @Test
  void maintainRemovesWhatIsDeadAndNothingElse() {
    startShop();
    Set<Path> ofFirstFiles = Set.copyOf(indexFiles());
    assertThat(deadIndexFiles()).isEmpty();

    customers.overwrite("select md5(range::varchar), range + 1 from range(200)");
    coldRun();
    source.append("(-1, md5('3'))");
    coldRun();
    Set<Path> dead = deadIndexFiles();
    assertThat(dead).hasSizeGreaterThanOrEqualTo(4).containsAnyElementsOf(ofFirstFiles);
    assertThat(dead).allMatch(Files::exists);
    freshet.maintain(joined().build());

    assertThat(indexFiles()).hasSizeGreaterThanOrEqualTo(4).doesNotContainAnyElementsOf(dead);
    assertThat(deadIndexFiles()).isEmpty();
  }

  @Test
  void eraseLeavesNothingOfTheIndex() {
    startShop();
    source.delete("id = 1");

    freshet.erase(joined().build(), "id = 1");

    assertThat(index()).isEmptyDirectory();
    changeAll();
  }

  @Test
  void verifyAndPlanWriteNoIndexAndTheBoundHolds() {
    startShop();
    Folders.delete(index());
    source.append("(-1, md5('3'))");
    try (Freshet cold = eager().open()) {
      cold.plan(joined().build());
      assertThat(cold.verify(joined().build()).matches()).isTrue();
    }
    coldRun(eager().storage("index.size", "0MB"), joined());
    assertThat(index()).doesNotExist();

    source.append("(-2, md5('4'))");
    coldRun(eager().storage("index.size", "3KB"), joined());

    assertThat(indexFiles().stream().mapToLong(file -> file.toFile().length()).sum())
        .isBetween(0L, 3000L);
    assertThat(index().resolve("salt")).exists();
    assertRight();
  }

  @Test
  void rivalsBuildTheSameIndexAtOnce() {
    startShop();
    Folders.delete(index());
    source.update("customer = md5('7')", "id % 3 = 0");

    Stream.generate(
            () -> CompletableFuture.runAsync(this::coldRun, task -> new Thread(task).start()))
        .limit(3)
        .toList()
        .forEach(CompletableFuture::join);

    changeAll();
  }

  private void startShop() {
    customers =
        TestTable.create(folder.resolve("customers"), "customer varchar, region int")
            .append("select md5(range::varchar), range from range(200)");
    defineSource("id int, customer varchar")
        .create(commit -> commit.append("select range, md5(range::varchar) from range(200)"));
    run(joined());
    changeAll();
    assertThat(indexFiles()).hasSizeGreaterThanOrEqualTo(8);
  }

  /** Looks up most customers, and a tenth of the rows that the target began with. */
  private void changeAll() {
    orders++;
    source.commit(
        commit ->
            commit
                .update("customer = md5((id + 1)::varchar)", "id < 200 and id % 10 = " + orders)
                .append(
                    "select %s + range, md5(range::varchar) from range(0, 220, 2)"
                        .formatted(1000 * orders)));
    coldRun();
    assertRight();
  }

  private void assertRight() {
    assertThat(target.rows())
        .containsExactlyInAnyOrderElementsOf(
            source.query(
                "select id, customer, region from %s left join %s using (customer)"
                    .formatted(source.relation(), customers.relation())));
  }

  private Pipeline.Builder joined() {
    return copy().lookup("customers", Lookup.delta(customers.location())).sql(JOIN);
  }

  private static Freshet.Builder eager() {
    return StorageHook.indexAll(Freshet.builder(), SEGMENT_ROWS);
  }

  private void coldRun() {
    coldRun(eager(), joined());
  }

  private static RunReport coldRun(Freshet.Builder instance, Pipeline.Builder pipeline) {
    try (Freshet cold = instance.open()) {
      return cold.run(pipeline.build());
    }
  }

  private Set<Path> deadIndexFiles() {
    return freshet.planMaintenance(joined().build()).expired().stream()
        .map(ExpiredFile::location)
        .map(Path::of)
        .filter(file -> file.startsWith(index()))
        .collect(toSet());
  }

  private Path index() {
    return target.path().resolve("_freshet/index");
  }

  private List<Path> indexFiles() {
    return Stream.ofNullable(index().toFile().listFiles())
        .flatMap(Stream::of)
        .map(File::toPath)
        .filter(file -> !file.endsWith("salt"))
        .toList();
  }

  private static byte[] flipped(byte[] bytes, int from, int step) {
    byte[] other = bytes.clone();
    for (int at = from; at < other.length; at += step) {
      other[at] ^= 16;
    }
    return other;
  }
}
