package dev.freshet.internal.cluster;

import static java.util.stream.Collectors.toMap;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.strategy.Planner;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.target.Destination;
import dev.freshet.internal.target.Edits;
import dev.freshet.internal.target.StagedFiles;
import dev.freshet.internal.target.write.ParquetWriter;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.internal.target.write.StagedEdit;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.internal.view.Reading;
import dev.freshet.internal.view.node.ReadBudget;
import dev.freshet.spi.Column;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.roaringbitmap.RoaringBitmap;

/** The stages that plan each shard and write its files. */
final class WriteSteps {
  /**
   * One planning task's part of the edit of a table, on its way to the one task that masks those
   * files.
   */
  private record Part(String table, StagedEdit edit) implements Serializable {}

  /**
   * A sum over removed rows: planned ones count up and masked ones down. It is zero unless a
   * retried task chose other rows than its first run, some of whose removals had been taken up by
   * then.
   */
  record Tally(long sum) implements Serializable {}

  /** New files that have no change files, which they need if any other shard wrote some. */
  record PlainInserts(List<DataFile> files) implements Serializable {}

  /** Two rows of a copied load share a unit. */
  record SharedUnit() implements Serializable {}

  private static final String UNITS = "units";

  private WriteSteps() {}

  static void plan(Shard shard) {
    TaskContext context = shard.context();
    int number = shard.task().shard();
    OutputChange change = change(shard).about(shard.shuffle().stored(shard.program(), number));
    if (shard.shuffle().compares()) {
      shard.task().report(shard.planner().compare(change));
      return;
    }
    Planner.Planned plan = shard.planner().plan(change, number == 0);
    // Only a task that is alone can have more rows than a shard's worth.
    boolean large =
        shard.shuffle().shards() == 1
            && context.readsAllRows()
            && context.lead().files().bytes() > ParquetWriter.FILE_BYTES;
    Edits edits = shard.stager().write(plan, large ? Amount.UNBOUNDED : Amount.BOUNDED);
    sendOn(shard, edits, change.rowsRead());
  }

  static void mask(Shard shard) {
    Map<String, StagedEdit> tables =
        shard.task().messages(Part.class).stream()
            .collect(toMap(Part::table, Part::edit, StagedEdit::plus));
    tables.forEach(
        (table, edit) -> {
          shard.task().report(shard.stager().mask(table, edit));
          shard.task().report(new Tally(-tally(edit)));
        });
  }

  static void describeInserts(Shard shard) {
    List<DataFile> changeFiles =
        shard.stager().insertsOf(shard.task().messages(PlainInserts.class).get(0).files());
    shard
        .task()
        .report(StagedFiles.ofFiles(new FileActions(List.of(), List.of(), changeFiles), Map.of()));
  }

  /** Streams a part of a first load into files, and sends its units on to be checked. */
  static void copy(Shard shard) {
    Split.Source split = shard.task().messages(Split.Source.class).get(0);
    List<DataFile> files =
        shard.stager().copy(shard.refresher(), shard.context().reading().lead(), split.files());
    shard.task().report(StagedFiles.adding(files));
    List<Column> unit = shard.program().distinctBy();
    if (!unit.isEmpty()) {
      // Two hashes are far smaller than most keys, and 128 bits rule out a chance match among any
      // number of rows.
      String hashes =
          "(select hash(%1$s) as a, hash(%2$s) as b from %3$s)"
              .formatted(
                  Sql.each(unit, Digests::hashable),
                  Sql.each(unit, column -> "concat('#', " + Digests.hashable(column) + ")"),
                  shard.scans().live(shard.context().destination().target().with(files), unit));
      shard
          .task()
          .ship(
              UNITS,
              "(select (a >> 1)::bigint as a, (b >> 1)::bigint as b from " + hashes + ")",
              Shard.with(List.of(), "a", "b"),
              "a % " + shard.shuffle().shards());
    }
  }

  static void checkUnits(Shard shard) {
    String units = shard.task().rows(UNITS, Shard.with(List.of(), "a", "b"));
    if (!shard
        .task()
        .session()
        .rows("select 1 from " + units + " group by a, b having count(*) > 1 limit 1")
        .isEmpty()) {
      shard.task().report(new SharedUnit());
    }
  }

  private static OutputChange change(Shard shard) {
    TaskContext context = shard.context();
    Reading reading = context.reading();
    if (shard.shuffle().path() == ShufflePlan.Path.SINGLE) {
      return shard
          .refresher()
          .changeFor(context.advance(), reading.loads(), ReadBudget.unlimited());
    }
    if (shard.shuffle().path() == ShufflePlan.Path.GROUPS) {
      return shard.fromReceived();
    }
    Session session = shard.task().session();
    boolean stamped = reading.keepsCommitsApart();
    String rows = shard.task().rows(Shard.OUTPUT, shard.outputFields());
    if (reading.readsCommits()) {
      rows =
          shard
              .refresher()
              .sum(rows, stamped ? List.of(Load.ID, Load.TIME, Load.VERSION) : List.of());
    }
    return new OutputChange(
        reading.kind(),
        stamped ? rows : "(select *, " + reading.loads().newest().columns() + " from " + rows + ")",
        reading.loads().newest(),
        context.scope(),
        OptionalLong.of(session.count(rows)),
        0);
  }

  private static void sendOn(Shard shard, Edits edits, long read) {
    Task task = shard.task();
    int shards = shard.shuffle().shards();
    task.report(StagedFiles.of(edits, read));
    FileActions files = edits.target().files();
    if (files.changeFiles().isEmpty() && !files.adds().isEmpty()) {
      task.report(new PlainInserts(files.adds()));
    }
    edits
        .tables()
        .forEach(
            (table, edit) -> {
              task.report(new Tally(tally(edit)));
              if (table.equals(Destination.TARGET)) {
                edit.removals()
                    .forEach(
                        (file, rows) ->
                            task.send(
                                file % shards,
                                new Part(
                                    table,
                                    new StagedEdit(
                                        FileActions.NONE,
                                        new TreeMap<>(Map.of(file, rows)),
                                        0,
                                        0))));
              } else {
                task.send(Math.floorMod(table.hashCode(), shards), new Part(table, edit));
              }
            });
  }

  private static long tally(StagedEdit edit) {
    long sum = 0;
    for (Map.Entry<Integer, RoaringBitmap> file : edit.removals().entrySet()) {
      for (int row : file.getValue()) {
        sum += new SplittableRandom(((long) file.getKey() << 32) + row).nextLong();
      }
    }
    return sum;
  }
}
