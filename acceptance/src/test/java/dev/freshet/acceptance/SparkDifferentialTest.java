package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThatCode;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.bench.files.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Spark applies a seeded sequence of operations to a source, Freshet runs at random points, and
 * Spark compares the tables. {@code -Dfreshet.long=true} makes it long, and {@code -Dfreshet.seed}
 * picks the first seed.
 */
class SparkDifferentialTest extends WithSpark {
  private static final boolean LONG = Boolean.getBoolean("freshet.long");

  private final List<String> history = new ArrayList<>();
  private Random random;
  private long nextId;
  private long oldestRestorable;
  private String spare;
  private String mapping;

  static LongStream seeds() {
    long first = Long.getLong("freshet.seed", 1);
    return LongStream.range(first, first + (LONG ? 6 : 1));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void theTargetEqualsTheSourceAfterEveryRun(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    mapping = List.of("none", "name", "id").get((int) (seed % 3));
    Pipeline pipeline =
        copy()
            .sql("select id, p, v, n::bigint as n from source")
            .source(Source.delta(source.location()).maxShrink(1))
            .target(
                target()
                    .partitionBy("p")
                    .deletionVectors(seed % 2 == 1)
                    .changeFeed(random.nextBoolean()))
            .build();
    create("create");
    freshet.run(pipeline);
    // Drawn without replacement, so that even a short run sees many kinds.
    List<Runnable> deck = new ArrayList<>();
    for (int left = LONG ? 45 : 12; left > 0; left--) {
      if (deck.isEmpty()) {
        deck.addAll(operations());
        Collections.shuffle(deck, random);
      }
      deck.remove(0).run();
      if (left == 1 || random.nextInt(3) == 0) {
        compare(pipeline);
      }
    }
  }

  private void compare(Pipeline pipeline) {
    assertThatCode(
            () -> {
              // A new instance has no caches to lean on.
              try (Freshet cold = Freshet.open()) {
                history.add(
                    "-- run: " + (random.nextBoolean() ? freshet : cold).run(pipeline).mode());
              }
              assertSparkSeesEqualTables("id, p, v, n");
            })
        .as(() -> String.join("\n", history))
        .doesNotThrowAnyException();
  }

  private List<Runnable> operations() {
    return List.of(
        () -> apply("insert into $source (id, p, v, n) " + newRows(somePartition())),
        () -> apply("update $source set v = " + someText() + ", n = n + 1 where " + someRows()),
        () -> apply("update $source set p = " + somePartition() + " where " + someRows()),
        () -> apply("delete from $source where " + someRows()),
        this::merge,
        () ->
            apply("insert overwrite $source select * from $source where not (" + someRows() + ")"),
        this::replaceWhere,
        () ->
            apply(
                "restore table $source to version as of "
                    + random.nextLong(oldestRestorable, source.version() + 1)),
        () -> apply("optimize $source"),
        () ->
            apply(
                "alter table $source set tblproperties (delta.enableChangeDataFeed = "
                    + random.nextBoolean()
                    + ")"),
        () ->
            apply(
                "alter table $source set tblproperties (delta.enableDeletionVectors = "
                    + random.nextBoolean()
                    + ")"),
        this::changeSchema,
        this::loseHistory,
        this::startAgain);
  }

  private void create(String verb) {
    spare = "spare";
    apply(
        """
        %s table $source using delta %s
        tblproperties (delta.columnMapping.mode = '%s', delta.enableChangeDataFeed = %s, delta.enableDeletionVectors = %s,
          delta.enableInCommitTimestamps = %s, delta.checkpointPolicy = '%s', delta.checkpointInterval = 7, delta.enableTypeWidening = true)
        as select id, if(id %% 3 = 0, 'a', 'b/c') as p, 'first' as v, int(id) as n, 0 as spare from range(40)"""
            .formatted(
                verb,
                random.nextBoolean() ? "partitioned by (p)" : "",
                mapping,
                random.nextBoolean() && mapping.equals("none"),
                random.nextInt(4) > 0,
                random.nextBoolean(),
                random.nextBoolean() ? "v2" : "classic"));
    // Spark will not create a mapped table with rows and a change feed in one commit.
    if (!mapping.equals("none")) {
      apply("alter table $source set tblproperties (delta.enableChangeDataFeed = true)");
    }
    nextId = Math.max(nextId, 40);
    oldestRestorable = source.version();
  }

  private void merge() {
    apply(
        """
        merge into $source t using (select id from range(%s) where %s union all select id from (%s)) s on t.id = s.id
        when matched and t.n %% 2 = 0 then delete
        when matched then update set v = %s
        when not matched then insert (id, p, v, n) values (s.id, %s, 'merged', 0)"""
            .formatted(nextId, someRows(), newRows("null"), someText(), somePartition()));
  }

  private void replaceWhere() {
    apply(
        "insert into $source replace where p = 'a' select * from $source where p = 'a' and not ("
            + someRows()
            + ")");
  }

  private void changeSchema() {
    if (random.nextBoolean()) {
      apply("alter table $source alter column n type bigint");
    } else if (mapping.equals("none")) {
      apply("alter table $source add column more" + history.size() + " string");
    } else {
      String old = spare;
      spare = "spare" + history.size();
      if (random.nextBoolean()) {
        apply("alter table $source rename column " + old + " to " + spare);
      } else {
        apply("alter table $source drop column " + old);
        apply("alter table $source add column " + spare + " int");
      }
      oldestRestorable = source.version();
    }
  }

  private void loseHistory() {
    oldestRestorable = source.version();
    apply("vacuum $source retain 0 hours");
  }

  private void startAgain() {
    if (random.nextBoolean()) {
      create("replace");
    } else {
      history.add("-- the folder is deleted");
      Trees.delete(source.path());
      create("create");
    }
  }

  private String newRows(String partition) {
    nextId += 5;
    return "select id, %s as p, %s as v, 0 as n from range(%s, %s)"
        .formatted(partition, someText(), nextId - 5, nextId);
  }

  /** Never row 1, so that the table is never empty. */
  private String someRows() {
    return "id % 7 = " + random.nextInt(7) + " and id <> 1";
  }

  private String somePartition() {
    return List.of("'a'", "'b/c'", "'50%'", "string(null)").get(random.nextInt(4));
  }

  private String someText() {
    return List.of("'first'", "'second'", "''", "string(null)").get(random.nextInt(4));
  }

  private void apply(String statement) {
    history.add(statement);
    spark(statement);
  }
}
