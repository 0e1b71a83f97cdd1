package dev.freshet.internal.target.erase;

import dev.freshet.Pipeline;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.table.CommitDraft;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.scan.Piece;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.RunCommit;
import dev.freshet.internal.target.TargetState;
import dev.freshet.internal.target.progress.CheckMarks;
import dev.freshet.internal.target.progress.Progress;
import dev.freshet.internal.target.write.InputCopies;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.target.write.ParquetWriter;
import dev.freshet.internal.target.write.Remover;
import dev.freshet.internal.target.write.StateWriter;
import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * One try at an erasure, against one version of the target. Every file with a mask is written anew
 * too, since a masked row may be an earlier version of an erased one.
 *
 * @param owned the pipeline's rows
 * @param unit the columns that tie the target's rows to those of its states
 * @param states the columns of each of the strategy's states
 * @param quarantine the columns of the rows that checks hold back
 */
public record Eraser(
    Pipeline pipeline,
    Scans scans,
    TargetState target,
    Scope owned,
    List<Column> unit,
    Map<String, List<Column>> states,
    Schema quarantine) {
  private static final String PLACE = "_fr_place";

  /**
   * What is to go.
   *
   * @param rows by the place of their file, with an entry for every file that is to be replaced
   * @param units a table of those that have no other rows, if a state needs it
   */
  public record Found(
      RowCondition condition, Map<Integer, RoaringBitmap> rows, Optional<String> units) {
    public long count() {
      return rows.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum();
    }
  }

  /** Finds the rows, and throws if they cannot be erased. Writes nothing. */
  public Found find(RowCondition condition, Consumer<Warning> warnings) {
    FileSet files = table().files();
    Map<Integer, RoaringBitmap> rows = new TreeMap<>();
    List<Piece> pieces = new ArrayList<>();
    for (DataFile file : files.files()) {
      if (file.deletedRows() > 0) {
        rows.put(pieces.size(), new RoaringBitmap());
      }
      pieces.add(Piece.except(file, scans.masks().of(files.table(), file), (long) pieces.size()));
    }
    String matching =
        "(from "
            + scans.read(files, pieces, files.schema().columns(), List.of(PLACE))
            + " where "
            + condition.sql()
            + ")";
    session()
        .forEachLongs(
            "select " + PLACE + ", " + Scans.ROW_NUMBER + " from " + owned.filter(matching),
            row ->
                rows.computeIfAbsent((int) row[0], place -> new RoaringBitmap()).add((int) row[1]));
    Found found = new Found(condition, rows, emptiedUnits(condition));
    if (found.count() > 0 && table().definition().isAppendOnly()) {
      throw new FreshetException(
          ErrorCode.CONSTRAINT_VIOLATED,
          target.location() + " is append-only, so no row can be erased from it.",
          "Nothing was written. Turn delta.appendOnly off for the erasure.");
    }
    if (!owned.isAll() && session().count(matching) > found.count()) {
      warnings.accept(
          incomplete(
              "Rows outside what the pipeline owns meet the condition too. Erase them through their own pipeline."));
    }
    return found;
  }

  /**
   * Commits the erasure, and gives its version. Empty if another writer was first.
   *
   * @param departs whether the SQL may still give the rows, so that a recompute would not be free
   * @param copies those to write anew, each with the condition of the rows that it loses
   */
  public OptionalLong commit(
      Found found,
      boolean departs,
      Map<ExtractCopy, RowCondition> copies,
      Consumer<Warning> warnings) {
    NewFiles made = new NewFiles(scans.storage(), target.location());
    try {
      Snapshot table = table();
      FileActions files =
          new Remover(scans, made).rewrite(table.definition(), table.files(), found.rows());
      long version = table.version() + 1;
      Map<String, List<DataFile>> left = statesAfter(found, made);
      copies.forEach(
          (copy, condition) ->
              left.put(
                  Inputs.copyOf(copy.input()),
                  new InputCopies(scans, made)
                      .write(copy.files().schema(), copy.where(scans, "not " + condition.sql()))
                      .files()));
      Progress record =
          target.progress().orElseThrow().erased(left, marksOf(left), departs).writtenIn(version);
      // The condition names the person, so the log must not have it.
      CommitDraft draft =
          new CommitDraft(
              "DELETE",
              Map.of("pipeline", pipeline.name()),
              Map.of(
                  "numDeletedRows",
                  Long.toString(found.count()),
                  "numTargetRowsDeleted",
                  Long.toString(found.count())),
              table
                  .definition()
                  .with(
                      table
                          .metadata()
                          .withProperty(Progress.PREFIX + pipeline.name(), record.toJson())),
              files,
              found.count() > 0);
      if (RunCommit.write(target.table(), target.snapshot(), draft, made).isEmpty()) {
        return OptionalLong.empty();
      }
      if (found.count() > 0 && emptiesPartition(files)) {
        warnings.accept(
            incomplete(
                "A partition has no rows left. Its value stays in the log, and on a disk as a folder's name."));
      }
      return OptionalLong.of(version);
    } finally {
      made.discard();
    }
  }

  public static Warning incomplete(String message) {
    return new Warning("ERASURE_INCOMPLETE", message);
  }

  /** The units that meet the condition, in a masked row or a state too, and keep no row. */
  private Optional<String> emptiedUnits(RowCondition condition) {
    if (states.isEmpty() || unit.isEmpty()) {
      return Optional.empty();
    }
    FileSet files = table().files();
    List<Column> columns = files.schema().columns();
    String live = owned.filter(scans.live(files, columns));
    String unmasked =
        owned.filter(
            scans.read(
                files,
                files.files().stream()
                    .map(file -> Piece.except(file, new RoaringBitmap()))
                    .toList(),
                columns,
                List.of()));
    List<String> met = new ArrayList<>(List.of(unitsOf(unmasked, condition.sql())));
    states.forEach(
        (name, state) -> met.add(unitsOf(rowsOf(name), condition.over(session(), state).sql())));
    String staying = unitsOf(live, "not " + condition.sql());
    for (String name : states.keySet()) {
      requireWholeUnits(
          String.join(
              " intersect ",
              unitsOf(live, condition.sql()),
              staying,
              unitsOf(rowsOf(name), "true")));
    }
    return Optional.of(
        session().materialize("(" + String.join(" union ", met) + ") except " + staying));
  }

  /** A state describes all rows of a unit together, so it cannot forget only some. */
  private void requireWholeUnits(String split) {
    long count = session().count("(" + split + ")");
    if (count > 0) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT,
          "the condition meets only some rows of %s of the keys of %s, whose state describes each key as a whole."
              .formatted(count, pipeline),
          "Nothing was written. Write a condition over " + Sql.names(unit) + ".");
    }
  }

  /**
   * The states of a view and of checks are dropped: the next run that needs them fills them from
   * the inputs.
   */
  private Map<String, List<DataFile>> statesAfter(Found found, NewFiles made) {
    Map<String, List<DataFile>> after = new TreeMap<>(target.recorded().states());
    after.keySet().removeIf(name -> name.startsWith(Progress.VIEW_STATE));
    for (Map.Entry<String, List<Column>> state : states.entrySet()) {
      String kept =
          "(from "
              + rowsOf(state.getKey())
              + " where not "
              + found.condition().over(session(), state.getValue()).sql()
              + ")";
      if (found.units().isPresent()) {
        kept =
            Sql.of("(select _fr_s.* from {kept} _fr_s anti join {units} _fr_u on {same})")
                .with("kept", kept)
                .with("units", found.units().get())
                .with("same", Sql.same("_fr_s", "_fr_u", unit))
                .build();
      }
      after.put(
          state.getKey(),
          new StateWriter(scans, made)
              .add(Schema.of(state.getValue()), kept, ParquetWriter.Amount.UNBOUNDED));
    }
    FileSet waiting = waiting(after);
    if (!waiting.files().isEmpty()) {
      String kept =
          "(from "
              + scans.live(waiting, quarantine.columns())
              + " where not "
              + found.condition().over(session(), quarantine.columns()).sql()
              + ")";
      after.put(
          CheckMarks.QUARANTINE,
          new StateWriter(scans, made).add(quarantine, kept, ParquetWriter.Amount.UNBOUNDED));
    }
    return after;
  }

  /** Without their counts, the checks judge all rows again in the next run. */
  private CheckMarks marksOf(Map<String, List<DataFile>> left) {
    Optional<CheckMarks.Waiting> before = target.progress().orElseThrow().checks().waiting();
    Map<String, Long> failures = new TreeMap<>();
    if (before.isPresent()) {
      String rows = scans.live(waiting(left), quarantine.columns());
      session()
          .forEach(
              "select name, count(*) from (select unnest(_fr_checks) as name from "
                  + rows
                  + ") group by name",
              row -> failures.put(row.text(0), row.number(1)));
    }
    return new CheckMarks(
        Map.of(),
        before.map(was -> new CheckMarks.Waiting(was.fingerprint(), was.columns(), failures)));
  }

  private FileSet waiting(Map<String, List<DataFile>> files) {
    return new FileSet(
        target.location(), quarantine, files.getOrDefault(CheckMarks.QUARANTINE, List.of()));
  }

  private boolean emptiesPartition(FileActions actions) {
    Set<DataFile> removed = new HashSet<>(actions.removes());
    Set<Map<String, String>> left = new HashSet<>();
    actions.adds().forEach(file -> left.add(file.partition()));
    target.files().stream()
        .filter(file -> !removed.contains(file))
        .forEach(file -> left.add(file.partition()));
    return removed.stream()
        .anyMatch(file -> !file.partition().isEmpty() && !left.contains(file.partition()));
  }

  private String unitsOf(String rows, String condition) {
    return "select " + Sql.names(unit) + " from " + rows + " where " + condition;
  }

  private String rowsOf(String state) {
    List<Column> columns = Objects.requireNonNull(states.get(state));
    return scans.live(
        new FileSet(target.location(), Schema.of(columns), target.stateFiles(state)), columns);
  }

  private Snapshot table() {
    return target.shaped().orElseThrow();
  }

  private Session session() {
    return scans.session();
  }
}
