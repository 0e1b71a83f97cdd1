package dev.freshet.acceptance;

import dev.freshet.Check;
import dev.freshet.Cursor;
import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Intervals;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.Commit;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * A small pipeline whose inputs change in numbered steps. Everything is in one folder, and the same
 * steps give the same rows, so an undisturbed copy of the folder says what a disturbed one must
 * hold.
 */
enum Story {
  MERGE,
  MERGE_WITHOUT_VECTORS,
  MERGE_EVENTS,
  APPEND,
  INSERT_ONLY,
  SCD2,
  RECOMPUTE,
  REPLACE,
  BACKFILL,
  CHECKED,
  VIEW,
  /** Two more files in each step, one of them with an old name. */
  ONLY_NEW,
  CURSOR,
  /** A history whose first load has ten parts. */
  RESUMED;

  /** A row that the source loses in step 1, and a history keeps. */
  static final String PERSON = "id = 9";

  static final boolean LONG = Boolean.getBoolean("freshet.long");
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

  static TestTable source(Path folder) {
    return TestTable.at(folder.resolve("source"));
  }

  static TestTable target(Path folder) {
    return TestTable.at(folder.resolve("target"));
  }

  /** The target's rows, of which a table that does not exist has none. */
  static List<String> rows(Path folder) {
    return target(folder).version() < 0 ? List.of() : target(folder).rows();
  }

  static Path copy(Path from, Path to) {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Files.copy(path, to.resolve(from.relativize(path)), StandardCopyOption.COPY_ATTRIBUTES);
      }
      return to;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds a row on which a run of {@link #CHECKED} fails, until {@link #mend} removes it. */
  static void spoil(Path folder, int step) {
    source(folder).commit(commit -> commit.at(time(step)).append("(-1, 'p0', 2000000, 0, null)"));
  }

  static void mend(Path folder, int step) {
    source(folder).commit(commit -> commit.at(time(step)).delete("id = -1"));
  }

  /** The stored format that its record needs. */
  int format() {
    return List.of(CHECKED, VIEW, ONLY_NEW, CURSOR).contains(this) ? 2 : 1;
  }

  /** Takes steps 0 to {@code last}, with a run after each. */
  Path play(Freshet freshet, Path folder, int last) {
    for (int step = 0; step <= last; step++) {
      advance(folder, step);
      run(freshet, folder, step);
    }
    return folder;
  }

  /** Changes the inputs. Step 0 creates them. */
  void advance(Path folder, int step) {
    if (step == 0) {
      TestTable.define(
              folder.resolve("source"),
              "id int, part varchar, amount int, seq int, at_time timestamptz")
          .deletionVectors(true)
          .create(commit -> commit.at(START));
      TestTable.create(folder.resolve("rates"), "part varchar, rate int")
          .append("('p0', 2), ('p1', 3)");
    }
    source(folder).commit(commit -> edit(commit.at(time(step)), step));
    if (this == INSERT_ONLY || this == REPLACE) {
      TestSql.execute(
          "copy (select id, part, amount from "
              + source(folder).relation()
              + ") to "
              + Sql.text(folder + "/extract.csv"));
    } else if (this == ONLY_NEW) {
      for (String name : List.of("new" + step, "late" + (9999 - step))) {
        try {
          Path file = folder.resolve(name + ".csv");
          Files.writeString(file, "name,id\n%1$s,0\n%1$s,1\n%1$s,2\n".formatted(name));
          // An archive keeps only whole seconds.
          Files.setLastModifiedTime(file, FileTime.from(time(step)));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    } else if (this == CURSOR) {
      // One row is new, one is changed, and one comes late with the last step's value.
      try (Connection database = DriverManager.getConnection(database(folder.toString()));
          Statement statement = database.createStatement()) {
        statement.execute("create table if not exists t (id integer primary key, seq integer)");
        statement.execute(
            "replace into t values (-1, %1$d), (2 * %1$d, %1$d), (2 * %1$d + 1, %1$d - 1)"
                .formatted(step));
      } catch (SQLException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private static String database(String folder) {
    return "jdbc:sqlite:" + folder + "/shop.db";
  }

  RunReport run(Freshet freshet, Path folder, int step) {
    return run(freshet, pipeline(folder, step), step);
  }

  RunReport run(Freshet freshet, Pipeline pipeline, int step) {
    return switch (this) {
      case BACKFILL -> freshet.backfill(pipeline);
      case INSERT_ONLY, REPLACE, VIEW, CURSOR ->
          freshet.run(pipeline, RunOptions.defaults().asOf(time(step)));
      default -> freshet.run(pipeline);
    };
  }

  Pipeline pipeline(Path folder, int step) {
    return pipeline(folder.toString(), step);
  }

  Pipeline pipeline(String folder, int step) {
    Target target = Target.delta(folder + "/target");
    Source extract = Source.of(Extract.files(folder + "/extract.csv"));
    Pipeline.Builder pipeline =
        Pipeline.builder("story").source(Source.delta(folder + "/source")).target(target);
    return (switch (this) {
          case MERGE ->
              pipeline
                  .lookup("rates", Lookup.delta(folder + "/rates"))
                  .sql(
                      "select id, part, amount * rate as worth from source join rates using (part)")
                  .target(target.partitionBy("part").changeFeed(true))
                  .key("id");
          case MERGE_WITHOUT_VECTORS -> pipeline.target(target.deletionVectors(false)).key("id");
          case MERGE_EVENTS ->
              pipeline.key("id").option("sequence_by", "seq").option("delete_when", "amount < 0");
          case APPEND -> pipeline.strategy("append");
          case INSERT_ONLY ->
              pipeline
                  .source(extract)
                  .strategy("insert-only")
                  .key("id")
                  .option("comparison_window", "previous_load")
                  .option("record_deletes", true);
          case CHECKED ->
              pipeline
                  .strategy("scd2")
                  .key("id")
                  .check(
                      Check.expect("even", "amount % 2 = 0").onFailure(Check.OnFailure.QUARANTINE))
                  .check(
                      Check.offenders(
                          "one_current",
                          "select id from target where _valid_to is null group by id having count(*) > 1"))
                  .check(Check.expect("sane", "amount <= 1000000 or _valid_to is not null"));
          case SCD2 -> pipeline.strategy("scd2").key("id");
          case RESUMED ->
              pipeline.strategy("scd2").key("id").target(target.property("freshet.partBytes", "1"));
          case ONLY_NEW ->
              pipeline
                  .source(Source.of(Extract.files(folder + "/*.csv").onlyNew()))
                  .strategy("append");
          case CURSOR ->
              pipeline
                  .source(
                      Source.of(Extract.jdbc(database(folder), "select * from t"))
                          .cursor(Cursor.on("seq").fullEvery(Duration.ofDays(1000))))
                  .key("id");
          case RECOMPUTE ->
              pipeline
                  .sql("select part, count(*) as n, sum(amount) as total from source group by part")
                  .strategy("recompute")
                  .option("group_by", List.of("part"));
          case REPLACE -> pipeline.source(extract).strategy("replace");
          case VIEW ->
              Pipeline.builder("story")
                  .input("sales", Lookup.delta(folder + "/source"))
                  .input("rates", Lookup.delta(folder + "/rates"))
                  .sql(
                      """
                      select part, avg(amount * rate) as mean, max(id) as newest, count(distinct seq) as steps
                      from sales join rates using (part)
                      where at_time >= current_date - 2
                      group by part""")
                  .target(target);
          case BACKFILL ->
              pipeline
                  .strategy("replace")
                  .intervals(
                      Intervals.builder("at_time")
                          .from(START)
                          .until(time(step + 1))
                          .chunk("12h")
                          .retries(0)
                          .build());
        })
        .build();
  }

  private void edit(Commit commit, int step) {
    String fresh =
        "select range, 'p' || range %% 2, range, %d, timestamptz '%s' + to_hours(range %% 10 * 2) from range(%d, %d)"
            .formatted(step, time(step), step * 10, step * 10 + 10);
    if (this == MERGE_EVENTS && step > 0) {
      // A delete, an update, and an event that is older than the last step's delete.
      commit.append(
          "(%d, 'p0', -1, %d, null), (0, 'p0', %d, %d, null)"
              .formatted(step * 10 - 1, step, step, step));
      commit.append("(%d, 'p0', 7, %d, null)".formatted(step * 10 - 11, -step));
    } else if (this != APPEND && this != BACKFILL && step > 0) {
      commit.update("amount = amount + 1", "id in (0, %d)".formatted(step * 10 - 5));
      commit.delete("id = " + (step * 10 - 1));
    }
    for (int part = 1; this == RESUMED && step == 0 && part < 10; part++) {
      commit.append("(%d, 'p0', 0, 0, null)".formatted(-part));
    }
    commit.append(fresh);
  }

  private static Instant time(int step) {
    return START.plus(Duration.ofDays(step));
  }
}
