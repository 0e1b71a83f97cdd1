package dev.freshet.acceptance;

import static dev.freshet.spi.ErrorCode.*;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.freshet.Chain;
import dev.freshet.Check;
import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.acceptance.Scene.Act;
import dev.freshet.dbt.DbtProject;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.strategies.Merge;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Provokes each error, does what its message says, and sees the rows arrive. The long form tries
 * every remedy, and requires that the pipeline then runs and verifies as any other.
 */
class NoDeadEndsTest {
  private static final Map<ErrorCode, String> WITHOUT_REMEDY =
      Map.of(
          SQL_CROSSES_GROUPS, "It is never raised.",
          INTERNAL, "It asks for a report, and nothing that a user does is known to cause it.");

  /** These need a cluster, or a file system of their own. */
  private static final Map<ErrorCode, String> ELSEWHERE =
      Map.of(
          NOT_DISTRIBUTABLE, "spark/src/test/java/dev/freshet/spark/ShardingTest.java",
          CLUSTER_FAILED, "spark/src/test/java/dev/freshet/spark/ShardingTest.java",
          DISK_FULL, "acceptance/src/test/java/dev/freshet/acceptance/FullDiskTest.java");

  private static final boolean IS_LONG = Boolean.getBoolean("freshet.long");
  private static final WatchedStorage STORAGE = new WatchedStorage();
  private static final Freshet FRESHET = STORAGE.attachTo(Freshet.builder()).open();
  private static final List<Remedy> REMEDIES = new ArrayList<>();

  /** What {@link Scene#loaded} leaves in a history, where a mirror has {@code 1a 2c}. */
  private static final String HISTORY = "1a 2b- 2c";

  @TempDir static Path temp;

  /**
   * @param words what the message says
   * @param rows as {@link Scene#rows} gives them afterwards
   */
  private record Remedy(
      ErrorCode code, String strategy, Act cause, String words, Act cure, String rows) {}

  private record Trouble(ErrorCode code, List<String> strategies, Act cause) {
    /** A strategy that keeps no versions is expected to have the rows that have not ended. */
    Trouble says(String words, Act cure, String rows) {
      for (String strategy : strategies) {
        String kept = strategy.equals("merge") ? rows.replaceAll("\\S+- ?", "").strip() : rows;
        REMEDIES.add(new Remedy(code, strategy, cause, words, cure, kept));
      }
      return this;
    }

    Trouble with(String others) {
      return when(code, others, cause);
    }
  }

  private static Trouble when(ErrorCode code, String strategies, Act cause) {
    return new Trouble(code, List.of(strategies.split(" ")), cause);
  }

  static {
    mistakes();
    sql();
    rows();
    spellings();
    extracts();
    changedPipelines();
    changedTables();
    surroundings();
  }

  private static void mistakes() {
    when(INVALID_PIPELINE, "merge", s -> s.fresh().pipeline.strategy("scd"))
        .says("'scd2'", s -> run(s, s.pipeline.strategy("scd2")), "1a 2b");
    when(INVALID_PIPELINE, "scd2", s -> s.fresh().pipeline.ignoreColumns("id"))
        .says("out of 'ignore_columns'", s -> run(s, s.pipeline.ignoreColumns()), "1a 2b");
    when(INVALID_PIPELINE, "merge", s -> s.fresh().pipeline.target(s.into().partitionBy("id", "v")))
        .says("Shorten", s -> run(s, s.pipeline.target(s.into().partitionBy("v"))), "1a 2b");
    when(INVALID_ARGUMENT, "scd2", s -> takenOver(s).call = t -> t.run(assuming(9)))
        .says("Give the source version", s -> s.run(assuming(1)), HISTORY);
    when(COLUMN_NOT_FOUND, "scd2", s -> s.fresh().pipeline.key("idd"))
        .says("'id'", s -> run(s, s.pipeline.key("id")), "1a 2b");
    when(PIPELINE_CYCLE, "scd2", s -> s.fresh().pipeline.target(Target.delta(s.source.location())))
        .says("Write to another table", s -> run(s, s.pipeline.target(s.into())), "1a 2b");
    when(
            PLUGIN_INVALID,
            "merge",
            s -> s.fresh().call = t -> runWith(t, Freshet.builder().strategy(new Merge())))
        .says("Remove one", s -> runWith(s, Freshet.builder()), "1a 2b");
    when(INVALID_MANIFEST, "merge", s -> s.fresh().call = t -> runManifest(t, 11))
        .says("dbt 1.8", s -> runManifest(s, 12), "1a 2b");
    when(NOT_LOADED, "scd2", s -> s.fresh().call = t -> t.freshet.verify(t.pipeline.build()))
        .says("Run it first", Scene::run, "1a 2b");
    when(
            TABLE_NOT_FOUND,
            "scd2",
            s -> s.deliver("1,a").pipeline.source(Source.delta(s.folder.toString())))
        .says("use 'files:'", s -> s.reading(s.file()).run(), "1a");
    when(UPSTREAM_FAILED, "scd2", s -> s.call = NoDeadEndsTest::runAfterItsFeeder)
        .says("Fix that one", s -> runAfterItsFeeder(s.deliver("1,a")), "1a");
  }

  private static void sql() {
    when(SQL_INVALID, "scd2", s -> s.fresh().sql("select id, w from source"))
        .says("'source' has: id, v", s -> s.sql("select id, v from source").run(), "1a 2b");
    when(SQL_INVALID, "scd2", s -> s.fresh().sql("select *, upper(v) as v from source"))
        .says(
            "EXCLUDE",
            s -> s.sql("select * exclude (v), upper(v) as v from source").run(),
            "1A 2B");
    when(SQL_INVALID, "scd2", s -> s.fresh().sql("select id, $x as v from source"))
        .says("'params'", s -> run(s, s.pipeline.param("x", "z")), "1z 2z");
    when(SQL_INEXACT, "scd2", s -> s.fresh().sql("select id, id::bignum * 2 as v from source"))
        .says(
            "x::double",
            s -> s.sql("select id, id::bignum::double * 2 as v from source").run(),
            "12.0 24.0")
        .says(
            "x::varchar::decimal(38,0)",
            s -> s.sql("select id, id::bignum::varchar::decimal(38,0) * 2 as v from source").run(),
            "12 24");
    when(UNSUPPORTED_TYPE, "scd2", s -> s.fresh().sql("select id, to_days(id) as v from source"))
        .says(
            "epoch(x)",
            s -> s.sql("select id, epoch(to_days(id)) as v from source").run(),
            "186400.0 2172800.0")
        .says(
            "to varchar",
            s -> s.sql("select id, to_days(id)::varchar as v from source").run(),
            "11 day 22 days");
    when(
            LIMIT_EXCEEDED,
            "scd2",
            s -> s.fresh().sql("from source where id in (" + "2,".repeat(500_000) + "2)"))
        .says(
            "into a lookup",
            s ->
                run(
                    s,
                    s.deliver("2,x")
                        .sql("from source where id in (select id from wanted)")
                        .pipeline
                        .lookup("wanted", Lookup.of(s.file()))),
            "2b");
    when(
            NOT_INCREMENTAL,
            "merge",
            s ->
                s.fresh()
                    .sql("from source order by id limit 1")
                    .pipeline
                    .refresh(Refresh.INCREMENTAL))
        .says("remove 'refresh'", s -> run(s, s.pipeline.refresh(Refresh.AUTO)), "1a");
    when(
            SQL_NOT_ROW_WISE,
            "scd2",
            s -> partial(s.deliver("1,a", "2,b")).sql("from source order by id limit 1"))
        .says("in a second pipeline", NoDeadEndsTest::runInTwoSteps, "1a");
    when(
            SQL_NOT_REPEATABLE,
            "merge scd2",
            s -> s.fresh().sql("select *, random() as r from source"))
        .says("Add 'r' to 'ignore_columns'", s -> run(s, s.pipeline.ignoreColumns("r")), "1a 2b");
    when(
            SQL_NOT_REPEATABLE,
            "append",
            s ->
                s.fresh()
                    .sql("select *, age(date '1990-01-01' + id)::varchar as years from source"))
        .says(
            "add 'years' to 'ignore_columns'",
            s -> run(s, s.pipeline.ignoreColumns("years")),
            "1a 2b")
        .says(
            "age(loaded_on, x)",
            s ->
                s.sql(
                        "select *, age(date '2024-01-01', date '1990-01-01' + id)::varchar as years from source")
                    .run(),
            "1a 2b");
    when(
            SQL_NOT_REPEATABLE,
            "scd2",
            s ->
                partial(s.deliver("1,a"))
                    .sql("from source where age(date '1990-01-01' + id::int) > interval 18 years"))
        .says("in a second pipeline", NoDeadEndsTest::runInTwoSteps, "1a");
  }

  private static void rows() {
    when(
            SQL_FAILED,
            "merge scd2",
            s -> s.sql("from source where ('0x' || v)::int > 0").loaded().source.append("(3, 'z')"))
        .says(
            "Fix the SQL",
            s -> edited(s, s.pipeline.sql("from source where try_cast('0x' || v as int) > 0")),
            HISTORY)
        .with("merge")
        .says("or the rows", s -> run(s, s.source.update("v = 'd'", "id = 3")), "1a 2c 3d")
        .with("scd2")
        .says(
            "put right, 'run --accept-change'",
            s -> accept(s, s.source.update("v = 'd'", "id = 3")),
            HISTORY + " 3d");
    when(
            SQL_FAILED,
            "append",
            s ->
                s.sql("from source where ('0x' || v)::int > 0")
                    .loaded()
                    .source
                    .append("(3, 'z')")
                    .update("v = 'd'", "id = 3"))
        .says("'rebuild --accept-change'", Scene::rebuildAccepting, "1a 2b 2c 3d");
    when(DUPLICATE_KEY, "merge scd2", s -> s.loaded().source.append("(1, 'd')"))
        .says("Remove the wrong row", s -> run(s, s.source.delete("v = 'a'")), "1a- 1d 2b- 2c")
        .says("add a column to 'key'", s -> edited(s, s.pipeline.key("id", "v")), "1a 1d 2b- 2c")
        .with("merge")
        .says(
            "options.sequence_by", s -> edited(s, s.pipeline.option("sequence_by", "v")), "1d 2c");
    when(
            DUPLICATE_KEY,
            "scd2",
            s -> s.sql("select *, ascii(v) as seq from source").loaded().source.append("(1, 'd')"))
        .says(
            "a sequence needs a new target",
            s -> {
              s.pipeline.option("sequence_by", "seq");
              s.newTarget();
            },
            "1a- 1d 2c");
    when(DUPLICATE_KEY, "insert-only", s -> s.fresh().run().source.append("(3, 'd'), (3, 'e')"))
        .says("Add a column to 'key'", s -> edited(s, s.pipeline.key("id", "v")), "1a 2b 3d 3e")
        .says("remove 'key'", s -> edited(s, s.pipeline.key()), "1a 2b 3d 3e");
    when(SEQUENCE_INVALID, "merge scd2", s -> events(s).source.append("(3, 'd', null)"))
        .says(
            "Give them a sequence",
            s -> run(s, s.source.update("seq = 1", "id = 3")),
            HISTORY + " 3d")
        .says(
            "filter them out",
            s -> edited(s, s.pipeline.sql("from source where seq is not null")),
            HISTORY);
    when(SEQUENCE_INVALID, "merge scd2", s -> events(s).source.append("(2, 'd', 2)"))
        .says("Remove the wrong event", s -> run(s, s.source.delete("v = 'd'")), HISTORY)
        .says(
            "'run --accept-change' takes the newer",
            s -> accept(s, s.source.delete("v = 'c'")),
            "1a 2b- 2d")
        .with("merge")
        .says(
            "something finer",
            s -> edited(s, s.pipeline.option("sequence_by", List.of("seq", "v"))),
            "1a 2d");
    when(
            SOURCE_ROWS_REMOVED,
            "merge scd2",
            s -> {
              s.pipeline.option("on_source_delete", "fail");
              s.loaded().source.delete("id = 1");
            })
        .says(
            "to apply",
            s -> edited(s, s.pipeline.option("on_source_delete", "apply")),
            "1a- 2b- 2c")
        .says(
            "to ignore", s -> edited(s, s.pipeline.option("on_source_delete", "ignore")), HISTORY);
    when(
            CHECK_FAILED,
            "merge scd2",
            s -> {
              s.pipeline.check(Check.expect("small", "id < 3"));
              s.loaded().source.append("(3, 'd')");
            })
        .with("merge")
        .says("Correct the rows", s -> run(s, s.source.delete("id = 3")), HISTORY)
        .with("scd2")
        .says("'run --accept-change'", s -> accept(s, s.source.delete("id = 3")), HISTORY);
    when(
            ROW_NOT_OWNED,
            "merge scd2",
            s -> {
              s.pipeline.target(s.into().owns("id", 2));
              s.reading(s.file()).deliver("2,b").run().deliver("1,a", "2,c");
            })
        .says(
            "Filter the row out",
            s -> edited(s, s.pipeline.sql("from source where id = 2")),
            "2b- 2c")
        .says("widen what the pipeline owns", s -> edited(s, s.pipeline.target(s.into())), HISTORY);
    when(
            ROW_NOT_OWNED,
            "scd2",
            s -> {
              s.pipeline.target(s.into().owns("id", 2));
              s.sql("from source where id > 1").loaded().source.append("(3, 'd')").delete("id = 3");
            })
        .says("'run --accept-change'", Scene::accept, "2b- 2c");
    when(
            CONSTRAINT_VIOLATED,
            "merge scd2",
            s -> {
              s.loaded().target.setProperty("delta.appendOnly", "true");
              s.source.update("v = 'd'", "id = 1");
            })
        .says(
            "turn delta.appendOnly off",
            s -> run(s, s.target.setProperty("delta.appendOnly", "false")),
            "1a- 1d 2b- 2c");
    when(
            CONSTRAINT_VIOLATED,
            "merge scd2",
            s -> {
              TestTable.define(s.target.path(), columnsOf(s))
                  .property("delta.constraints.small", "id < 3")
                  .create();
              SourceAndTarget.editNewest(
                  s.target, "protocol", protocol -> protocol.put("minWriterVersion", 3));
              s.loaded().source.append("(3, 'd')");
            })
        .says(
            "Filter those rows out",
            s -> edited(s, s.pipeline.sql("from source where id < 3")),
            HISTORY)
        .with("merge")
        .says("correct them", s -> run(s, s.source.update("id = 0", "id = 3")), "0d " + HISTORY)
        .with("scd2")
        .says(
            "'run --accept-change'",
            s -> accept(s, s.source.update("id = 0", "id = 3")),
            "0d " + HISTORY);
  }

  private static void spellings() {
    spelled("1,a\n2,\"b", "'quote: none'", Extract::unquoted, "1a 2\"b");
    spelled("1,01/02/2024", "'date_format'", file -> file.dateFormat("%d/%m/%Y"), "12024-02-01");
    spelled("1,\"1,234\"", "'decimal_separator'", file -> file.decimalSeparator(','), "11.234");
    spelled("1,\u00e9", "'encoding'", file -> file.encoding(ISO_8859_1), "1\u00e9");
    when(
            EXTRACT_INVALID,
            "merge scd2",
            s -> s.reading(s.file()).deliver("1,5").run().deliver("1,n/a"))
        .says("'null_text'", s -> s.reading(s.file().nullText("n/a")).run(), "1 15-")
        .with("merge")
        .says(
            "in 'columns' and rebuild",
            s -> s.reading(s.file().column("v", "varchar")).rebuild(),
            "1n/a");
  }

  private static void spelled(
      String lines, String words, UnaryOperator<Extract> setting, String rows) {
    when(
            EXTRACT_INVALID,
            "scd2",
            s -> Files.writeString(s.reading(s.file()).csv, "id,v\n" + lines, ISO_8859_1))
        .says(words, s -> s.reading(setting.apply(s.file())).run(), rows);
  }

  private static void extracts() {
    when(EXTRACT_INVALID, "scd2", s -> s.loadedFromFile().deliver("1,a", "2,c", "3"))
        .says("may be cut", s -> s.deliver("1,a", "2,c", "3,d").run(), HISTORY + " 3d");
    when(
            EXTRACT_INVALID,
            "merge scd2",
            s -> s.reading(s.file()).deliver("1,5").run().deliver("1,5.5"))
        .says(
            "'columns'",
            s ->
                run(
                    s,
                    s.reading(s.file().column("v", "decimal(21,1)")).pipeline.target(evolving(s))),
            "15.0- 15.5");
    when(
            SCHEMA_CHANGED,
            "scd2",
            s ->
                s.reading(s.file())
                    .deliver("1,5")
                    .run()
                    .deliver("1,5.5")
                    .reading(s.file().column("v", "double")))
        .says(
            "make it a decimal(38,18)",
            s ->
                run(
                    s,
                    s.reading(s.file().column("v", "decimal(38,18)")).pipeline.target(evolving(s))),
            "15.000000000000000000- 15.500000000000000000");
    when(
            SCHEMA_CHANGED,
            "scd2",
            s ->
                s.reading(s.file())
                    .deliver("1,5")
                    .run()
                    .deliver("1,n/a")
                    .reading(s.file().column("v", "varchar")))
        .says(
            "give the column a new name",
            s -> edited(s, s.pipeline.sql("select id, v as w from source").target(evolving(s))),
            "1 15-");
    when(EXTRACT_INVALID, "scd2", s -> Files.writeString(s.loadedFromFile().csv, ""))
        .says("Deliver the file again", s -> s.deliver("1,a", "2,c").run(), HISTORY);
    when(
            EXTRACT_INVALID,
            "scd2",
            s -> {
              Files.writeString(s.folder.resolve("none.jsonl"), "");
              s.fresh()
                  .sql("from source anti join gone using (id)")
                  .pipeline
                  .lookup("gone", Lookup.files(s.folder + "/none.jsonl"));
            })
        .says(
            "state its 'columns'",
            s ->
                run(
                    s,
                    s.pipeline.lookup(
                        "gone",
                        Lookup.of(Extract.files(s.folder + "/none.jsonl").column("id", "int")))),
            "1a 2b");
    when(SOURCE_SHRANK, "merge scd2", s -> s.loadedFromFile().deliver())
        .says("once with --accept-change", Scene::accept, "1a- 2b- 2c-")
        .says(
            "'source.max_shrink: 1'",
            s -> run(s, s.pipeline.source(Source.of(s.file()).maxShrink(1))),
            "1a- 2b- 2c-");
    when(
            SOURCE_SHRANK,
            "scd2",
            s ->
                s.loadedFromFile()
                    .deliver("2,c")
                    .pipeline
                    .source(Source.of(s.file()).maxShrink(0.1)))
        .says(
            "raise 'source.max_shrink'",
            s -> run(s, s.pipeline.source(Source.of(s.file()).maxShrink(0.5))),
            "1a- 2b- 2c");
    when(
            STALE_EXTRACT,
            "scd2",
            s ->
                s.loadedFromFile().deliver("2,c").call =
                    t -> t.run(RunOptions.defaults().asOf(Instant.EPOCH)))
        .says("give its time", s -> s.run(RunOptions.defaults().asOf(Instant.now())), "1a- 2b- 2c");
    when(
            FILE_CHANGED,
            "merge scd2",
            s -> s.reading(newFiles(s).onlyNew()).deliver("1,a").run().deliver("1,b", "2,c"))
        .says(
            "under a new name",
            s -> run(s, Files.move(s.csv, s.folder.resolve("next.csv"))),
            "1a- 1b 2c")
        .says(
            "to reload",
            s -> s.reading(newFiles(s).onlyNew(Extract.OnChangedFile.RELOAD)).run(),
            "1a- 1b 2c");
    when(
            EXTRACT_FAILED,
            "scd2",
            s ->
                s.reading(
                    Extract.command(s.folder, List.of("sh", "-c", "cp rows.csv \"$FRESHET_OUT\""))))
        .says("Run again when it can succeed", s -> s.deliver("1,a").run(), "1a");
    when(
            REBUILD_REFUSED,
            "merge",
            s -> partial(s).deliver("1,a").run().deliver("2,b").call = Scene::rebuild)
        .says(
            "take out 'partial' for that one call",
            s -> {
              s.reading(s.file()).rebuild();
              partial(s);
            },
            "2b");
  }

  private static void changedPipelines() {
    when(
            PIPELINE_CHANGED,
            "merge scd2",
            s -> s.loaded().sql("select id, upper(v) as v from source").source.append("(3, 'd')"))
        .with("merge")
        .says("Run 'rebuild'", Scene::rebuild, "1A 2C 3D")
        .says("--rebuild-changed", s -> s.run(RunOptions.defaults().rebuildChanged()), "1A 2C 3D")
        .with("scd2")
        .says("a new target", Scene::newTarget, "1A 2C 3D");
    when(
            PIPELINE_CHANGED,
            "merge scd2",
            s -> s.loaded().sql("from source where v <> 'd'").source.append("(3, 'd'), (4, 'e')"))
        .says("'run --accept-change'", Scene::accept, HISTORY + " 4e");
    when(
            REBUILD_REFUSED,
            "scd2",
            s -> s.loaded().sql("select id, upper(v) as v from source").call = Scene::rebuild)
        .says("'rebuild --accept-change'", Scene::rebuildAccepting, "1A 1a- 2C 2b- 2c-")
        .says("a new target", Scene::newTarget, "1A 2C");
    when(
            REBUILD_REFUSED,
            "append insert-only",
            s -> {
              s.pipeline.key();
              s.loaded().call = Scene::rebuild;
              s.source.append("(3, 'd')");
            })
        .says("'rebuild --accept-change'", Scene::rebuildAccepting, "1a 2b 2c 3d");
    when(
            REBUILD_REFUSED,
            "scd2",
            s -> {
              s.loaded().pipeline.target(s.into().partitionBy("v"));
              s.call =
                  t -> t.freshet.rebuild(t.pipeline.build(), RunOptions.defaults().repartition());
            })
        .says("a new table", Scene::newTarget, "1a 2c");
    when(
            SCHEMA_CHANGED,
            "merge scd2",
            s ->
                s.loaded()
                    .source
                    .commit(commit -> commit.widenColumn("id", "bigint"))
                    .append("(3, 'd')"))
        .says(
            "on_schema_change: evolve",
            s -> run(s, s.pipeline.target(evolving(s))),
            HISTORY + " 3d")
        .with("merge")
        .says("run 'rebuild'", Scene::rebuild, "1a 2c 3d");
    when(
            SCHEMA_CHANGED,
            "merge scd2",
            s ->
                s.loadedFromFile()
                    .reading(s.file().column("id", "varchar"))
                    .deliver("1,a", "2,c", "3,d"))
        .says(
            "Cast the column to its old type",
            s -> s.sql("select id::bigint as id, v from source").accept(),
            HISTORY + " 3d");
    when(
            SCHEMA_CHANGED,
            "merge scd2",
            s -> {
              s.pipeline.target(s.into().partitionBy("w"));
              s.sql("select *, 0 as w from source").loaded().sql("from source").call =
                  Scene::accept;
            })
        .says("Select it again", s -> s.sql("select *, 0 as w from source").run(), HISTORY)
        .with("merge")
        .says(
            "'rebuild --repartition'",
            s ->
                s.freshet.rebuild(
                    s.pipeline.target(s.into()).build(), RunOptions.defaults().repartition()),
            HISTORY);
    when(
            UNSUPPORTED_FEATURE,
            "merge scd2",
            s -> s.loaded().source.addColumn("seen timestamp").append("(3, 'd', '2024-01-01')"))
        .says(
            "on_schema_change: evolve",
            s -> run(s, s.pipeline.target(evolving(s))),
            HISTORY + " 3d")
        .says(
            "cast the column to timestamptz",
            s -> edited(s, s.pipeline.sql("select id, v, seen::timestamptz as seen from source")),
            HISTORY + " 3d");
    when(
            TARGET_SHARED,
            "merge scd2",
            s -> {
              s.loaded().freshet.rename(named(s, "earlier"), "p");
              s.source.append("(3, 'd')");
            })
        .says(
            "'rename --from earlier'",
            s -> {
              s.freshet.rename(s.pipeline.build(), "earlier");
              s.run();
            },
            HISTORY + " 3d")
        .says(
            "'retire --name earlier",
            s -> {
              s.freshet.retire(s.pipeline.build(), "earlier", true);
              s.run();
            },
            "1a 2c 3d");
  }

  private static void changedTables() {
    when(TARGET_CHANGED, "merge scd2", s -> s.loaded().target.update("v = 'x'", "id = 1"))
        .says(
            "'run --accept-change' to keep it",
            s -> {
              s.source.update("v = 'x'", "id = 1");
              s.accept();
            },
            "1x 2b- 2c")
        .with("merge")
        .says("'rebuild' to undo", Scene::rebuild, HISTORY)
        .with("scd2")
        .says("Restore the target to version 1", s -> run(s, s.target.restore(1)), HISTORY);
    when(
            TARGET_CHANGED,
            "scd2",
            s -> {
              events(s).source.delete("v = 'b'");
              s.freshet.retire(s.pipeline.build(), "p", false);
              s.run(assuming(1)).source.append("(2, 'd', 3)");
            })
        .says("'run --accept-change' to take their ends", Scene::accept, "1a 2b- 2c- 2d");
    when(TARGET_NOT_EMPTY, "merge scd2", s -> takenOver(s).source.append("(3, 'd')"))
        .says("--assume-version V", s -> s.run(assuming(1)), HISTORY + " 3d")
        .with("merge")
        .says("Run 'rebuild'", Scene::rebuild, "1a 2c 3d");
    when(
            TARGET_NOT_EMPTY,
            "scd2",
            s ->
                s.loadedFromFile()
                    .deliver("1,a", "2,d")
                    .freshet
                    .retire(s.pipeline.build(), "p", false))
        .says("'rebuild --accept-change'", Scene::rebuildAccepting, "1a 2b- 2c- 2d");
    when(HISTORY_GONE, "merge scd2", s -> vacuumed(s).pipeline.source(s.delta().resync(false)))
        .with("merge")
        .says("Run 'rebuild'", Scene::rebuild, "1e 2c")
        .with("scd2")
        .says("with --accept-change", Scene::rebuildAccepting, "1a- 1e 2b- 2c");
    when(HISTORY_GONE, "append", NoDeadEndsTest::vacuumed)
        .says("with --accept-change", Scene::rebuildAccepting, "1a 1e 2b 2c");
    when(
            HISTORY_GONE,
            "merge scd2",
            s -> vacuumed(s).call = t -> t.freshet.verify(t.pipeline.build()))
        .says("Run the pipeline first", Scene::run, "1a- 1e 2b- 2c");
    when(
            FILE_DAMAGED,
            "merge scd2",
            s -> {
              s.loaded().source.append("(3, 'd')");
              s.lose(newestFile(s));
              Files.writeString(newestFile(s), "not Parquet at all");
            })
        .says(
            "Restore the file",
            s -> {
              Files.delete(newestFile(s));
              s.putBack(newestFile(s)).run();
            },
            HISTORY + " 3d")
        .with("merge")
        .says("a version without it", s -> run(s, s.source.restore(1)), HISTORY)
        .with("scd2")
        .says("'run --accept-change'", s -> accept(s, s.source.restore(1)), HISTORY);
    when(
            STATE_LOST,
            "merge scd2",
            s -> {
              withLookup(s).loaded().source.update("v = 'd'", "id = 1");
              s.lose(s.state());
            })
        .says("Restore the file", s -> s.putBack(s.state()).run(), "1a- 1d 2b- 2c")
        .with("merge")
        .says("run 'rebuild'", Scene::rebuild, "1d 2c")
        .with("scd2")
        .says("with --accept-change", Scene::rebuildAccepting, "1a- 1d 2b- 2c");
    when(
            STATE_LOST,
            "scd2",
            s -> {
              events(s).source.overwrite("(1, 'd', 2)");
              s.damageState();
            })
        .says(
            "with --accept-change",
            s -> {
              s.rebuildAccepting();
              s.source.append("(2, 'e', 3)");
              s.run();
            },
            "1a- 1d 2b- 2c- 2e");
    when(
            STATE_LOST,
            "insert-only",
            s -> {
              s.pipeline.key().option("comparison_window", "previous_load");
              s.loadedFromFile().lose(s.state());
            })
        .says("with --accept-change", Scene::rebuildAccepting, "1a 1a 2b 2c 2c");
    when(
            STATE_LOST,
            "merge",
            s -> {
              s.pipeline.option("delete_when", "v = 'c'");
              events(s).source.overwrite("(3, 'd', 1)");
              s.lose(s.state());
            })
        .says("with --accept-change", Scene::rebuildAccepting, "1a 3d");
    when(
            PROGRESS_UNREADABLE,
            "merge scd2",
            s -> s.loaded().target.setProperty("freshet.progress.p", "{"))
        .says("Restore the table", s -> run(s, s.target.restore(1)), HISTORY)
        .says(
            "unset the property",
            s -> {
              SourceAndTarget.editNewest(
                  s.target,
                  "metaData",
                  table -> table.withObject("/configuration").remove("freshet.progress.p"));
              s.rebuildAccepting();
            },
            HISTORY);
  }

  private static void surroundings() {
    when(
            STORAGE_UNSUPPORTED,
            "scd2",
            s -> s.fresh().pipeline.target(Target.delta("flie://" + s.target.path())))
        .says(
            "Check the URL",
            s -> run(s, s.pipeline.target(Target.delta("file://" + s.target.path()))),
            "1a 2b");
    when(
            STORAGE_FAILED,
            "scd2",
            s -> Files.writeString(s.fresh().target.path(), "a file in the way"))
        .says(
            "Check the path",
            s -> {
              Files.delete(s.target.path());
              s.run();
            },
            "1a 2b");
    when(
            OUT_OF_MEMORY,
            "scd2",
            s ->
                s.fresh()
                        .sql(
                            "select id, v, (select len(list(range)) from range(12_000_000)) as n from source")
                        .call =
                    t -> runWith(t, Freshet.builder().memory("128MB")))
        .says("Raise --memory", s -> runWith(s, Freshet.builder().memory("1GB")), "1a 2b");
    when(INTERRUPTED, "scd2", s -> watched(s, operation -> Thread.currentThread().interrupt()))
        .says("Run again", Scene::run, HISTORY + " 3d");
    when(
            COMMIT_UNKNOWN,
            "scd2",
            s -> {
              AtomicBoolean isDown = new AtomicBoolean();
              watched(
                  s,
                  operation -> {
                    if (isDown.getAndSet(isDown.get() || operation.isCommit())
                        || operation.isCommit()) {
                      throw new IOException("the store is down");
                    }
                  });
            })
        .says("Run again", Scene::run, HISTORY + " 3d");
    when(
            CONFLICT,
            "scd2",
            s ->
                watched(
                    s,
                    operation -> {
                      if (operation.isCommit()) {
                        s.target.restore(s.target.version() % 2 == 0 ? 1 : 0);
                      }
                    }))
        .says("Run again", Scene::run, HISTORY + " 3d");
  }

  @AfterAll
  static void close() {
    FRESHET.close();
  }

  @Test
  void everyCodeHasARemedyThatIsTried() throws Exception {
    List<ErrorCode> covered = new ArrayList<>(WITHOUT_REMEDY.keySet());
    for (Map.Entry<ErrorCode, String> test : ELSEWHERE.entrySet()) {
      String source = Files.readString(Processes.checkout().resolve(test.getValue()));
      assertThat(source.contains(test.getKey().name())).as("%s is tried", test).isTrue();
      covered.add(test.getKey());
    }
    REMEDIES.stream().map(Remedy::code).distinct().forEach(covered::add);
    List<Object> codes = new ArrayList<>();
    for (Field field : ErrorCode.class.getFields()) {
      codes.add(field.get(null));
    }
    assertThat(codes).containsExactlyInAnyOrderElementsOf(covered);
  }

  @TestFactory
  Stream<DynamicTest> eachRemedyWorks() {
    return REMEDIES.stream()
        .filter(remedy -> IS_LONG || isInShortForm(remedy))
        .map(
            remedy ->
                dynamicTest(
                    "%s, %s: %s".formatted(remedy.code(), remedy.strategy(), remedy.words()),
                    () -> tryOut(remedy)));
  }

  /** One remedy for each code, on a history if there is one, and each way to keep a history. */
  private static boolean isInShortForm(Remedy remedy) {
    return (remedy.words().contains("--accept-change") && !remedy.strategy().equals("merge"))
        || REMEDIES.stream()
            .filter(other -> other.code().equals(remedy.code()))
            .min(comparing(other -> other.strategy().equals("merge")))
            .orElseThrow()
            .equals(remedy);
  }

  private static void tryOut(Remedy remedy) throws Exception {
    Scene scene = new Scene(FRESHET, Files.createTempDirectory(temp, "scene"), remedy.strategy());
    remedy.cause().on(scene);
    assertThatThrownBy(() -> scene.call.on(scene))
        .hasMessageStartingWith(remedy.code() + ":")
        .hasMessageContaining(remedy.words());
    Thread.interrupted();

    remedy.cure().on(scene);
    assertThat(scene.rows()).isEqualTo(remedy.rows());
    if (IS_LONG && scene.goesOn) {
      RunReport next = FRESHET.run(scene.pipeline.build());
      assertThat(SourceAndTarget.counts(next)).isEqualTo("+0 ~0 -0");
      assertThat(FRESHET.verify(scene.pipeline.build()).matches()).isTrue();
    }
  }

  /** Runs, now that the argument has changed something. */
  private static void run(Scene scene, Object unused) {
    scene.run();
  }

  private static void accept(Scene scene, Object unused) {
    scene.accept();
  }

  /** An edit of the pipeline is one more thing to accept, and its error says so. */
  private static void edited(Scene scene, Object unused) {
    assertThatThrownBy(scene::run)
        .hasMessageStartingWith("PIPELINE_CHANGED")
        .hasMessageContaining("'run --accept-change'");
    scene.accept();
  }

  private static void runWith(Scene scene, Freshet.Builder settings) {
    try (Freshet own = settings.open()) {
      own.run(scene.pipeline.build());
    }
  }

  private static RunOptions assuming(long version) {
    return RunOptions.defaults().assumeVersion(version);
  }

  private static Target evolving(Scene scene) {
    return scene.into().onSchemaChange(Target.SchemaChange.EVOLVE);
  }

  private static Extract newFiles(Scene scene) {
    return Extract.files(scene.folder + "/*.csv");
  }

  private static Pipeline named(Scene scene, String name) {
    return Pipeline.builder(name).source(scene.delta()).target(scene.into()).build();
  }

  private static String columnsOf(Scene scene) {
    boolean hasVersions = scene.pipeline.build().strategy().equals("scd2");
    return "id int, v varchar"
        + (hasVersions ? ", _valid_from timestamptz, _valid_to timestamptz" : "");
  }

  private static Scene partial(Scene scene) {
    scene.pipeline.source(Source.of(scene.file()).partial(true));
    return scene;
  }

  /** The rows of {@link Scene#loaded}, from a log whose third column is the sequence. */
  private static Scene events(Scene scene) {
    TestTable.define(scene.source.path(), "id int, v varchar, seq int")
        .create(commit -> commit.append("(1, 'a', 1), (2, 'b', 1), (2, 'c', 2)"));
    scene.pipeline.option("sequence_by", "seq");
    return scene.run();
  }

  private static Scene takenOver(Scene scene) {
    scene.loaded().freshet.retire(scene.pipeline.build(), "p", false);
    return scene;
  }

  private static Scene vacuumed(Scene scene) {
    scene.loaded().source.overwrite("(1, 'd'), (2, 'c')").overwrite("(1, 'e'), (2, 'c')").vacuum();
    return scene;
  }

  /** A file's copy is kept as state. */
  private static Scene withLookup(Scene scene) throws IOException {
    scene.pipeline.lookup("banned", Lookup.of(scene.deliver("9,z").file()));
    return scene.sql("from source anti join banned using (id)");
  }

  private static Path newestFile(Scene scene) {
    return scene.source.path().resolve(scene.source.actions(2, "add").get(0).get("path").asText());
  }

  /** The next run, which has a new row to load, meets this at each use of its storage. */
  private static void watched(Scene scene, WatchedStorage.Watcher trouble) {
    scene.loaded().source.append("(3, 'd')");
    scene.call = same -> STORAGE.during(trouble, same::run);
  }

  private static Pipeline feeder(Scene scene, Source source) {
    return Pipeline.builder("feeder")
        .source(source)
        .target(Target.delta(scene.source.location()))
        .key("id")
        .build();
  }

  private static void runInTwoSteps(Scene scene) {
    FRESHET.run(feeder(scene, scene.pipeline.build().source()));
    run(scene, scene.pipeline.source(scene.delta()));
  }

  private static void runAfterItsFeeder(Scene scene) {
    Chain chain = Chain.of(feeder(scene, Source.of(scene.file())), scene.pipeline.build());
    FreshetException failure = FRESHET.run(chain).get(1).error().orElse(null);
    if (failure != null) {
      throw failure;
    }
  }

  private static void runManifest(Scene scene, int version) throws IOException {
    String manifest =
        """
        {"metadata": {"dbt_schema_version": "/dbt/manifest/v%d.json", "adapter_type": "duckdb"},
         "nodes": {"model.shop.p": {
           "resource_type": "model", "name": "p", "alias": "p", "schema": "main", "relation_name": "main.p",
           "config": {"materialized": "table", "meta": {"delta": "%s"}},
           "compiled_code": "select * from raw.s", "depends_on": {"nodes": ["source.shop.s"]}}},
         "sources": {"source.shop.s": {
           "resource_type": "source", "name": "s", "identifier": "s", "schema": "raw", "relation_name": "raw.s",
           "meta": {"delta": "%s"}}}}"""
            .formatted(version, scene.target.location(), scene.source.location());
    Path file = Files.writeString(scene.folder.resolve("manifest.json"), manifest);
    FRESHET.run(DbtProject.read(file, scene.folder.toString()).chain().pipelines().get(0));
    scene.goesOn = false;
  }
}
