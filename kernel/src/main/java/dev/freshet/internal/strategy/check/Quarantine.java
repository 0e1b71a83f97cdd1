package dev.freshet.internal.strategy.check;

import dev.freshet.Warning;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.changes.SignedRows;
import dev.freshet.internal.strategy.Planner;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.locate.FileLocator;
import dev.freshet.internal.target.locate.Hints;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.internal.target.progress.CheckMarks.Waiting;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.internal.target.write.StateWriter;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Stands between the view and the strategy. The failing rows of the output are a table of their
 * own, kept in state from the same signed rows as the target, so a correction retracts the waiting
 * row and adds one that passes.
 *
 * @param files the state as the last commit left it
 * @param recorded what the record says of that state
 */
public record Quarantine(
    Scans scans, Program program, Sieve sieve, FileSet files, Optional<Waiting> recorded) {
  /** The names of the checks that a row fails. */
  public static final Column CHECKS =
      new Column("_fr_checks", new ColumnType.ArrayOf(ColumnType.Primitive.STRING));

  /** True for a row that does not wait: see {@link LastGoodRows}. */
  public static final Column HELD = new Column("_fr_held", ColumnType.Primitive.BOOLEAN);

  /**
   * One load, sorted.
   *
   * @param passed what the strategy is given
   * @param edit of the state
   */
  public record Sorted(
      OutputChange passed, Edit edit, Map<String, Long> failures, Optional<Warning> warning) {}

  public static Schema schemaFor(List<Column> output) {
    List<Column> columns = new ArrayList<>(output);
    columns.addAll(List.of(CHECKS, HELD));
    return Schema.of(columns);
  }

  /**
   * Takes the failing rows out of a load.
   *
   * @param isRebuild whether a whole load replaces what earlier loads have added
   */
  public Sorted sort(OutputChange change, Planner planner, boolean isRebuild) {
    return change.kind() == Load.Kind.CHANGES ? changes(change) : whole(change, planner, isRebuild);
  }

  /** Writes an edit of the state, and gives all its files. */
  public List<DataFile> stage(Edit edit, NewFiles made) {
    StateWriter writer = new StateWriter(scans, made);
    return writer.finish(files, writer.write(stored(Scope.ALL), edit, Amount.UNBOUNDED));
  }

  private Sorted changes(OutputChange change) {
    String rows = change.relation();
    String bad = session().materialize("from " + sieve.failing(rows));
    boolean hasBad = session().count(bad) > 0;
    String before = noRows();
    if (isEdited()) {
      before = session().materialize("from " + stored(Scope.ALL).all());
    } else if (hasBad || holds()) {
      before = waitingLike(holds() ? rows : bad);
    }
    if (!hasBad && (before.equals(noRows()) || session().count(before) == 0)) {
      return new Sorted(change, Edit.none(), recordedFailures(), Optional.empty());
    }
    String net =
        session().materialize(sum(union(asLoaded(before, "not _fr_held", 1), bad), List.of()));
    // A row that never waited was stored before the checks or the SQL were edited.
    String others =
        "(from "
            + net
            + " where _fr_count < 0 union all from "
            + sieve.passing(net)
            + " where _fr_count > 0)";
    String good =
        union(
            sieve.passing(rows),
            "(select *, " + change.newest().columns() + " from " + others + ")");
    String held = Field.noRows(Field.of(output()));
    if (holds()) {
      LastGoodRows deferred =
          LastGoodRows.defer(
              session(),
              program,
              union(good, asLoaded(before, "_fr_held", -1)),
              union(asLoaded(before, "not _fr_held", 1), bad));
      good = deferred.due();
      held = deferred.held();
    }
    String passed = session().materialize(sum(good, List.of(Load.ID, Load.TIME, Load.VERSION)));
    return sorted(
        new OutputChange(
            change.kind(),
            passed,
            change.newest(),
            change.scope(),
            OptionalLong.of(session().count(passed)),
            change.rowsRead()),
        before,
        sieve.failing(SignedRows.side(net, output(), 1, false)),
        held,
        hasBad);
  }

  private Sorted whole(OutputChange change, Planner planner, boolean isRebuild) {
    // Ties and float sums may not come out the same twice, and each row must land on one side.
    boolean isRepeatable = program.view().tree().isLinearIn(Inputs.SOURCE);
    String rows =
        isRepeatable ? change.relation() : session().materialize("from " + change.relation());
    String bad = session().materialize("from " + sieve.failing(rows));
    boolean hasBad = session().count(bad) > 0;
    String good = sieve.passing(rows);
    String before = superseded(change, rows, isRebuild);
    String waiting = SignedRows.side("(" + sum(bad, List.of()) + ")", output(), 1, false);
    if (isEdited()) {
      String all = session().materialize("from " + stored(Scope.ALL).all());
      String kept =
          "(select "
              + Sql.names(output())
              + " from "
              + all
              + " anti join "
              + before
              + " using (_fr_row))";
      before = all;
      if (change.scope().isAll()) {
        good = union(good, change.newest().on(sieve.passing(kept), "1"));
        kept = sieve.failing(kept);
      }
      waiting = union(waiting, kept);
    }
    String held = Field.noRows(Field.of(output()));
    if (holds() && hasBad && change.kind() == Load.Kind.WHOLE) {
      held = LastGoodRows.among(session(), program, planner.mirrored(change), good, bad);
      good = union(good, change.newest().on(held, "1"));
    }
    return sorted(
        new OutputChange(
            change.kind(),
            good,
            change.newest(),
            change.scope(),
            OptionalLong.empty(),
            change.rowsRead()),
        before,
        waiting,
        held,
        hasBad);
  }

  /** The state's rows that a whole or a partial load takes the place of. */
  private String superseded(OutputChange change, String rows, boolean isRebuild) {
    if (files.files().isEmpty() || (program.contract().has(Trait.CANNOT_RESYNC) && !isRebuild)) {
      return noRows();
    }
    return change.kind() == Load.Kind.PART
        ? waitingLike(rows)
        : session().materialize("from " + stored(change.scope()).all());
  }

  /** Puts waiting and held rows in place of some of the state's. */
  private Sorted sorted(
      OutputChange passed, String before, String waiting, String held, boolean hasBad) {
    String after =
        session()
            .materialize(
                Sql.of(
                        "select *, false as _fr_held from {waiting} union all select *, [], true from {held}")
                    .with("waiting", sieve.labelled(waiting, CHECKS.name()))
                    .with("held", held)
                    .build());
    Map<String, Long> failures = new TreeMap<>(recordedFailures());
    String counts =
        Sql.of(
                """
                select name, sum(n)::bigint from (
                  select unnest(_fr_checks) as name, 1 as n from {after}
                  union all select unnest(_fr_checks), -1 from {before} where {counted})
                group by name""")
            .with("after", after)
            .with("before", before)
            .with("counted", String.valueOf(!isEdited()))
            .build();
    for (Row row : session().rows(counts)) {
      failures.merge(row.text(0), row.number(1), Long::sum);
    }
    failures.values().removeIf(count -> count == 0);
    Edit edit = Edit.none().removing("from " + before);
    return new Sorted(
        passed,
        session().count(after) == 0 ? edit : edit.adding("from " + after),
        failures,
        hasBad && !failures.isEmpty() ? Optional.of(warning(failures)) : Optional.empty());
  }

  private static Warning warning(Map<String, Long> failures) {
    String counts =
        Sql.each(
            failures.entrySet(),
            check ->
                Judge.counted(check.getValue(), "row") + " for the check '" + check.getKey() + "'");
    return new Warning(
        "ROWS_QUARANTINED", "The quarantine holds " + counts + ". 'quarantined' prints them.");
  }

  /** The state's rows that have the key of any of these, or without a key their values. */
  private String waitingLike(String rows) {
    if (files.files().isEmpty()) {
      return noRows();
    }
    StoredRows stored = stored(Scope.ALL);
    return stored.read(
        stored.find(
            session()
                .materialize("select distinct " + Sql.names(stored.unit()) + " from " + rows)));
  }

  /** Rows of the state as signed rows of a load before all others. */
  private String asLoaded(String rows, String condition, int count) {
    return Sql.of(
            "(select {output}, {count}::bigint as _fr_count, 0::bigint as _fr_load from {rows} where {condition})")
        .with("output", Sql.names(output()))
        .with("count", "(" + count + ")")
        .with("rows", rows)
        .with("condition", condition)
        .build();
  }

  private String sum(String signed, List<String> alsoBy) {
    List<Column> compared = program.request().compared();
    List<Column> ignored = output().stream().filter(column -> !compared.contains(column)).toList();
    return SignedRows.sum(
        signed, program.view().demand().equality(compared).and(alsoBy), SignedRows.quoted(ignored));
  }

  private StoredRows stored(Scope scope) {
    List<Column> key = program.request().key();
    return new StoredRows(
        scans,
        new FileLocator(scans, Hints.NONE),
        files,
        files.schema().columns(),
        key.isEmpty() ? program.request().compared() : key,
        Scope.ALL,
        scope);
  }

  private String noRows() {
    List<Field> fields = new ArrayList<>(Field.of(files.schema().columns()));
    fields.add(new Field("_fr_row", "BIGINT"));
    return Field.noRows(fields);
  }

  /** Whether other checks sorted the waiting rows, so that each must be looked at again. */
  private boolean isEdited() {
    return !files.files().isEmpty()
        && !recorded.map(Waiting::fingerprint).orElse("").equals(sieve.fingerprint());
  }

  private Map<String, Long> recordedFailures() {
    return isEdited() || files.files().isEmpty()
        ? Map.of()
        : recorded.map(Waiting::failures).orElse(Map.of());
  }

  private boolean holds() {
    return program.contract().has(Trait.HOLDS_LAST_GOOD_ROW) && !program.request().key().isEmpty();
  }

  private List<Column> output() {
    return program.request().output();
  }

  private Session session() {
    return scans.session();
  }

  private static String union(String first, String second) {
    return "(from " + first + " union all by name from " + second + ")";
  }
}
