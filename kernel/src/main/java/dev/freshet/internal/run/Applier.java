package dev.freshet.internal.run;

import dev.freshet.internal.delta.DataFile;
import dev.freshet.internal.delta.Definition;
import dev.freshet.internal.delta.FileActions;
import dev.freshet.internal.locate.SharedUnits;
import dev.freshet.internal.locate.StoredRows;
import dev.freshet.internal.plan.OutputRows;
import dev.freshet.internal.plan.PlannedLoad;
import dev.freshet.internal.plan.Program;
import dev.freshet.internal.scan.Scope;
import dev.freshet.internal.write.ParquetWriter.Amount;
import dev.freshet.internal.write.Remover;
import dev.freshet.internal.write.StateWriter;
import dev.freshet.internal.write.TargetWriter;
import dev.freshet.internal.write.Written;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Edit;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Has the strategy plan a batch, and writes the files that the plan calls for. */
final class Applier {
  private static final long MOST_ROWS_PER_FILE = 2_000_000;

  private final Attempt attempt;
  private final Run run;
  private final Setup setup;
  private final OutputRows rows;
  private final Tables tables;
  private final Definition definition;
  private final TargetWriter writer;

  Applier(Attempt attempt, Setup setup, OutputRows rows) {
    this.attempt = attempt;
    this.run = attempt.run();
    this.setup = setup;
    this.rows = rows;
    this.tables = new Tables(attempt, setup, rows);
    this.definition = setup.shape().definition();
    Program program = setup.program();
    this.writer =
        new TargetWriter(
            run.session(),
            attempt.made(),
            definition,
            new TargetWriter.Rules(
                run.pipeline().toString(),
                program.contract().target(),
                program.pairedBy(),
                setup.ownership().scope()));
  }

  Staged apply(List<Supplier<String>> shards) {
    run.begin("plan");
    PlannedLoad load = tables.load();
    Map<String, List<DataFile>> states = new TreeMap<>();
    load.states().forEach((name, state) -> states.put(name, state.table().files()));
    if (rows.kind() == Load.Kind.CHANGES && rows.count().orElse(1) == 0) {
      return new Staged(finish(load.target(), Written.nothing()), states);
    }
    Optional<Written> copied = canCopy(load) ? copy(shards) : Optional.empty();
    if (copied.isPresent()) {
      return new Staged(finish(load.target(), copied.get()), states);
    }
    Plan plan = load.plan();
    StoredRows target = load.target();
    Edit edit = plan.target();
    if (setup.shape().rewrite() == TargetShape.Rewrite.OWNED_ROWS) {
      target =
          new Tables(
                  attempt,
                  setup,
                  new OutputRows(
                      rows.kind(), rows.relation(), rows.newest(), Scope.ALL, rows.count()))
              .target();
      edit = edit.removing("select _fr_row from " + target.scanScope(List.of()));
    }
    run.begin("write");
    if (!run.writes()) {
      return new Staged(finish(target, writer.count(target, edit)), states);
    }
    Amount amount =
        rows.count().orElse(run.report().rowsRead()) > MOST_ROWS_PER_FILE
            ? Amount.UNBOUNDED
            : Amount.BOUNDED;
    FileActions files =
        finish(target, writer.write(target, edit, amount, rows.kind() == Load.Kind.CHANGES));
    StateWriter stateWriter = new StateWriter(run.scans(), attempt.made());
    plan.states()
        .forEach(
            (name, change) ->
                states.put(
                    name,
                    stateWriter.finish(
                        load.state(name).table(),
                        stateWriter.write(load.state(name), change, amount))));
    return new Staged(files, states);
  }

  private boolean canCopy(PlannedLoad load) {
    return run.writes()
        && rows.kind() != Load.Kind.CHANGES
        && setup.program().contract().has(Contract.Trait.COPIES_DISTINCT_UNITS)
        && setup.program().contract().feed() != Feed.COMMIT_ORDER
        && setup.shape().rewrite() != TargetShape.Rewrite.OWNED_ROWS
        && load.target().isEmpty()
        && load.states().values().stream().allMatch(StoredRows::isEmpty);
  }

  /**
   * Streams the rows into files in the hope that no two share a unit. Empty, with nothing left
   * behind, if two do.
   */
  private Optional<Written> copy(List<Supplier<String>> shards) {
    run.begin("write");
    List<DataFile> files = new ArrayList<>();
    if (shards.isEmpty()) {
      files.addAll(
          writer.add(
              rows.relation(),
              run.report().rowsRead() > MOST_ROWS_PER_FILE ? Amount.UNBOUNDED : Amount.BOUNDED));
    }
    for (int i = 0; i < shards.size(); i++) {
      run.advance(i, shards.size());
      files.addAll(writer.add(shards.get(i).get(), Amount.BOUNDED));
    }
    run.begin("check");
    if (!SharedUnits.mayExist(
        run.scans(), tables.targetFiles().with(files), setup.program().unit())) {
      return Optional.of(Written.adding(files));
    }
    attempt.made().discard();
    run.begin("plan");
    return Optional.empty();
  }

  private FileActions finish(StoredRows target, Written written) {
    List<DataFile> before =
        attempt.shapedTarget().map(snapshot -> snapshot.files().files()).orElse(List.of());
    boolean replaced = setup.shape().rewrite() == TargetShape.Rewrite.WHOLE_TABLE;
    long removed = replaced ? attempt.countIn(Scope.ALL) : written.removed();
    if (removed > 0 && definition.isAppendOnly()) {
      throw new FreshetException(
          ErrorCode.CONSTRAINT_VIOLATED,
          run.pipeline()
              + " would update or delete "
              + removed
              + " rows of "
              + run.target()
              + ", which is append-only.",
          "Nothing was written. Use the strategy 'append' or 'insert-only', or turn delta.appendOnly off.");
    }
    run.begin("mask");
    FileActions files = written.files();
    if (run.writes()) {
      files =
          files.plus(
              replaced
                  ? new FileActions(List.of(), before, List.of())
                  : new Remover(run.scans(), attempt.made())
                      .remove(definition, target.table(), written.removals()));
    }
    run.report().setProbed(before.size(), target.filesProbed());
    run.report()
        .setWritten(
            written.added(),
            removed,
            written.updated(),
            files.adds().stream().filter(file -> file.deletionVector() == null).count());
    return files;
  }
}
