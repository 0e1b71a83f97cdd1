package dev.freshet.internal.strategy;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.InputRows;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Loads;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.Destination;
import dev.freshet.internal.target.Edits;
import dev.freshet.internal.target.StagedFiles;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.internal.target.locate.Upsert;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.internal.target.write.Remover;
import dev.freshet.internal.target.write.StagedEdit;
import dev.freshet.internal.target.write.StateWriter;
import dev.freshet.internal.target.write.TargetWriter;
import dev.freshet.internal.view.Refresher;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.Edit;
import dev.freshet.spi.Load;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns plans into files that wait for their commit. The target and every state take one path: the
 * files before, an edit, and the files after.
 */
public final class Stager {
  private static final long MOST_ROWS_PER_FILE = 2_000_000;
  private static final int MOST_FILES_COPIED_STRAIGHT = 2000;

  private final Scans scans;
  private final Program program;
  private final Destination destination;
  private final NewFiles made;
  private final TargetWriter writer;

  public Stager(Scans scans, Program program, Destination destination, NewFiles made) {
    this.scans = scans;
    this.program = program;
    this.destination = destination;
    this.made = made;
    this.writer =
        new TargetWriter(
            scans,
            made,
            destination.definition(),
            new TargetWriter.Rules(
                program.pipeline().toString(),
                program.contract().target(),
                program.pairedBy(),
                program.contract().has(Trait.ONE_ROW_PER_UNIT)
                    && program.pairedBy().equals(program.unit()),
                destination.owned()));
  }

  public static Amount amountOf(long rows) {
    return rows > MOST_ROWS_PER_FILE ? Amount.UNBOUNDED : Amount.BOUNDED;
  }

  /** Whether the output can go straight into files, provided that no two rows share a unit. */
  public static boolean canCopy(
      Program program, Destination destination, Advance advance, Loads loads) {
    return destination.where() == null
        && advance instanceof Advance.Resync
        && loads.replayed() == null
        && (program.contract().has(Trait.COPIES_DISTINCT_UNITS)
            || program.contract().has(Trait.MIRRORS))
        && destination.isEmpty();
  }

  /** Begins to write the rows that an upsert brings, in case the plan comes to just that upsert. */
  public void writeEarly(Upsert upsert) {
    writer.writeEarly(upsert, amountOf(upsert.count()));
  }

  /** Stops an early write that {@link #stage} has not taken, and removes its files. */
  public void endEarlyWrite() {
    writer.endEarlyWrite();
  }

  /** All that a plan comes to, for a process that does the whole of it. */
  public StagedFiles stage(Planner.Planned plan, Amount amount, Journal journal) {
    Map<String, StagedFiles> masked = new HashMap<>();
    Edits edits =
        write(
            plan,
            amount,
            removals -> {
              if (plan.cleared().isEmpty()) {
                journal.begin("mask");
                masked.put(Destination.TARGET, maskTarget(removals));
                journal.begin("write");
              }
            });
    journal.begin("mask");
    StagedFiles staged = StagedFiles.of(edits, plan.change().rowsRead());
    for (Map.Entry<String, StagedEdit> table : edits.tables().entrySet()) {
      staged =
          staged.plus(masked.computeIfAbsent(table.getKey(), name -> mask(name, table.getValue())));
    }
    return staged;
  }

  /** The figures that {@link #stage} would give. Writes nothing. */
  public StagedFiles count(Planner.Planned plan) {
    Planner.TableEdit target = plan.tables().get(Destination.TARGET);
    StagedEdit rows = StagedEdit.nothing();
    for (Planner.TableEdit edit :
        Stream.concat(Stream.ofNullable(target), plan.cleared().stream()).toList()) {
      rows = rows.plus(writer.count(edit.stored(), edit.edit()));
    }
    return StagedFiles.of(
        new Edits(Map.of(Destination.TARGET, rows), probed(plan)), plan.change().rowsRead());
  }

  /**
   * Writes a plan's new rows, and finds the places of those that it removes.
   *
   * @param amount how many rows there may be, where the plan does not say
   */
  public Edits write(Planner.Planned plan, Amount amount) {
    return write(plan, amount, removals -> {});
  }

  private Edits write(
      Planner.Planned plan, Amount amount, Consumer<Map<Integer, RoaringBitmap>> meanwhile) {
    OptionalLong count = plan.change().count();
    Amount size = count.isPresent() ? amountOf(count.getAsLong()) : amount;
    boolean isChange = plan.change().kind() == Load.Kind.CHANGES;
    Map<String, StagedEdit> tables =
        new HashMap<>(Map.of(Destination.TARGET, StagedEdit.nothing()));
    for (Map.Entry<String, Planner.TableEdit> table : plan.tables().entrySet()) {
      StoredRows stored = table.getValue().stored();
      Edit edit = table.getValue().edit();
      tables.put(
          table.getKey(),
          table.getKey().equals(Destination.TARGET)
              ? writer.write(stored, edit, size, isChange, meanwhile)
              : new StateWriter(scans, made).write(stored, edit, size));
    }
    if (plan.cleared().isPresent()) {
      tables.compute(
          Destination.TARGET,
          (name, added) -> afterClearing(requireNonNull(added), plan.cleared().get()));
    }
    return new Edits(tables, probed(plan));
  }

  /** Makes one table's removals. For a state, the result is all of its files. */
  public StagedFiles mask(String table, StagedEdit edit) {
    if (table.equals(Destination.TARGET)) {
      return maskTarget(edit.removals());
    }
    List<DataFile> files = new StateWriter(scans, made).finish(destination.table(table), edit);
    return StagedFiles.ofFiles(FileActions.NONE, Map.of(table, files));
  }

  private StagedFiles maskTarget(Map<Integer, RoaringBitmap> removals) {
    return StagedFiles.ofFiles(
        new Remover(scans, made).remove(destination.definition(), destination.target(), removals),
        Map.of());
  }

  /** Writes output rows as they are. */
  List<DataFile> copy(String output, Amount amount) {
    return writer.add(output, amount);
  }

  /** Writes the output of about one file's worth of an input's files, roughly in their order. */
  public List<DataFile> copy(Refresher refresher, String input, InputRows.InFiles source) {
    // Copies of remote files are let go part by part, so a load needs no disk for all of them.
    return scans
        .session()
        .readOnce(
            () -> source.open(scans).all(),
            rows -> addOutputOf(input, source, refresher.over(input, rows)));
  }

  /**
   * A COPY that keeps its order holds a block for each file and column that it has read, however
   * few their rows. A table keeps that order too, so the rows of thousands of files go through one.
   */
  private List<DataFile> addOutputOf(String input, InputRows.InFiles source, String output) {
    if (source.files().files().size() <= MOST_FILES_COPIED_STRAIGHT) {
      return add(input, source, output);
    }
    Session session = scans.session();
    return session.withoutLeftovers(
        () -> add(input, source, session.materialize("from " + output)));
  }

  private List<DataFile> add(String input, InputRows.InFiles source, String output) {
    return SharedPartition.of(program, destination.definition().schema(), source.files())
        .filter(any -> input.equals(Inputs.SOURCE))
        .map(partition -> writer.addTo(partition, output))
        .orElseGet(() -> writer.add(output, Amount.BOUNDED));
  }

  /**
   * Gives the new rows of a commit that has change files change files of their own, since readers
   * then look at nothing else.
   */
  public List<DataFile> insertsOf(List<DataFile> added) {
    return TargetWriter.inserts(
        scans, made, destination.definition(), destination.target().with(added));
  }

  private StagedEdit afterClearing(StagedEdit added, Planner.TableEdit cleared) {
    StagedEdit both =
        added.plus(writer.write(cleared.stored(), cleared.edit(), Amount.UNBOUNDED, true));
    boolean lacksInserts =
        added.files().changeFiles().isEmpty() && !both.files().changeFiles().isEmpty();
    return lacksInserts && !added.files().adds().isEmpty()
        ? both.withChangeFiles(insertsOf(added.files().adds()))
        : both;
  }

  private static BitSet probed(Planner.Planned plan) {
    Planner.TableEdit target = plan.tables().get(Destination.TARGET);
    return target == null ? new BitSet() : target.stored().probed();
  }
}
