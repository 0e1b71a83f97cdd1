package dev.freshet.internal.run;

import dev.freshet.internal.delta.DataFile;
import dev.freshet.internal.delta.FileSet;
import dev.freshet.internal.delta.Schema;
import dev.freshet.internal.locate.FileLocator;
import dev.freshet.internal.locate.Hints;
import dev.freshet.internal.locate.StoredRows;
import dev.freshet.internal.plan.OutputRows;
import dev.freshet.internal.plan.PlannedLoad;
import dev.freshet.internal.plan.Program;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Load;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The target and the states, as one load meets them. */
record Tables(Attempt attempt, Setup setup, OutputRows rows) {
  /** What the target really holds, by the schema that it is about to have. */
  StoredRows target() {
    Program program = setup.program();
    Hints hints =
        rows.kind() == Load.Kind.CHANGES && program.contract().has(Contract.Trait.ONE_ROW_PER_UNIT)
            ? new Hints(
                "(from " + rows.relation() + " where _fr_count < 0)", program.request().compared())
            : Hints.NONE;
    return stored(targetFiles(), program.contract().target(), hints);
  }

  FileSet targetFiles() {
    List<DataFile> files =
        setup.shape().rewrite() == TargetShape.Rewrite.WHOLE_TABLE
            ? List.of()
            : attempt.shapedTarget().map(snapshot -> snapshot.files().files()).orElse(List.of());
    return new FileSet(attempt.run().target(), setup.shape().definition().schema(), files);
  }

  Map<String, FileSet> stateFiles() {
    boolean startOver =
        attempt.run().intent() == Intent.REBUILD
            && (rows.scope().isAll() || setup.shape().rewrite() != TargetShape.Rewrite.NOTHING);
    Map<String, FileSet> states = new LinkedHashMap<>();
    setup
        .program()
        .contract()
        .states()
        .forEach(
            (name, columns) ->
                states.put(
                    name,
                    new FileSet(
                        attempt.run().target(),
                        Schema.of(columns),
                        startOver ? List.of() : attempt.stateFiles(name))));
    return states;
  }

  /** The load for the strategy. Where rows are to be written anew, it sees none. */
  PlannedLoad load() {
    Run run = attempt.run();
    Map<String, StoredRows> states = new LinkedHashMap<>();
    stateFiles()
        .forEach(
            (name, files) -> states.put(name, stored(files, files.schema().columns(), Hints.NONE)));
    StoredRows target =
        setup.shape().rewrite() == TargetShape.Rewrite.NOTHING
            ? target()
            : stored(
                targetFiles().with(List.of()), setup.program().contract().target(), Hints.NONE);
    return new PlannedLoad(
        run.session(), setup.program(), rows, run.intent().rebuilds(), target, states);
  }

  private StoredRows stored(FileSet files, List<Column> columns, Hints hints) {
    Run run = attempt.run();
    return new StoredRows(
        run.scans(),
        new FileLocator(run.scans(), run.engine().keyIndex(), hints),
        files,
        columns,
        setup.program().unitOf(columns),
        setup.ownership().scope(),
        rows.scope());
  }
}
