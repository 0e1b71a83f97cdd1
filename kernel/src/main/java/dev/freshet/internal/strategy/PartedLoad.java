package dev.freshet.internal.strategy;

import dev.freshet.Warning;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.InputRows;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Loads;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.Destination;
import dev.freshet.internal.target.Rewrite;
import dev.freshet.internal.target.StagedFiles;
import dev.freshet.internal.target.locate.SharedUnits;
import dev.freshet.internal.target.write.LoadNotes;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.target.write.ParquetWriter;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.internal.view.Refresher;
import dev.freshet.internal.view.node.ReadBudget;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Takes a whole load into an empty target a few of its leading input's files at a time. That keeps
 * the input's order, and with it the statistics that later runs prune by, needs room for one part
 * only, and lets a first load that was stopped go on.
 *
 * @param made which has no file yet
 */
public record PartedLoad(
    Scans scans,
    Program program,
    Destination destination,
    Refresher refresher,
    Planner planner,
    Loads loads,
    NewFiles made,
    Journal journal) {
  /**
   * Empty, with nothing left behind, if the load has to be planned as a whole.
   *
   * @param notes starts the notes by which a stopped load goes on, if this one may keep any
   */
  public Optional<StagedFiles> stage(
      Inputs inputs, Advance advance, Amount amount, Supplier<Optional<LoadNotes.Parts>> notes) {
    boolean copies = Stager.canCopy(program, destination, advance, loads);
    if (!copies && !canPlanApart(advance)) {
      return Optional.empty();
    }
    Optional<String> lead =
        program.view().leadOfWhole(inputs).filter(program.view().tree()::isLinearIn);
    if (lead.isPresent() && inputs.get(lead.get()).rows() instanceof InputRows.InFiles rows) {
      List<InputRows.InFiles> parts = rows.split(partBytes());
      Optional<LoadNotes.Parts> noted = parts.size() > 1 ? notes.get() : Optional.empty();
      return copies
          ? copy(lead.get(), parts, noted)
          : noted.flatMap(some -> plan(lead.get(), parts, some));
    } else if (!copies) {
      return Optional.empty();
    }
    journal.begin("write");
    String output = refresher.changeFor(advance, loads, ReadBudget.unlimited()).relation();
    return ifUnitsDiffer(stager().copy(output, amount), Optional.empty());
  }

  /** Whether the strategy may be shown some of the units at a time, as on a cluster. */
  private boolean canPlanApart(Advance advance) {
    return advance instanceof Advance.Resync
        && loads.replayed() == null
        && destination.where() == null
        && destination.rewrite() == Rewrite.NOTHING
        && program.view().tree().stored().isEmpty()
        && (!program.unit().isEmpty()
            || (program.states().isEmpty() && program.contract().feed() != Feed.GROUPS))
        && destination.isEmpty();
  }

  /** Streams the output into files, in the hope that no two rows share a unit. */
  private Optional<StagedFiles> copy(
      String lead, List<InputRows.InFiles> parts, Optional<LoadNotes.Parts> notes) {
    StagedFiles staged =
        each(parts, notes, part -> StagedFiles.adding(stager().copy(refresher, lead, part)));
    return ifUnitsDiffer(staged.target().adds(), notes);
  }

  private Optional<StagedFiles> ifUnitsDiffer(
      List<DataFile> files, Optional<LoadNotes.Parts> notes) {
    journal.begin("check");
    if (SharedUnits.mayExist(scans, destination.target().with(files), program.distinctBy())) {
      notes.ifPresent(parts -> parts.reject(files, made));
      made.discard();
      return Optional.empty();
    }
    return Optional.of(StagedFiles.adding(files));
  }

  /** Has the strategy plan each part. A part is noted only once no unit was found in two. */
  private Optional<StagedFiles> plan(
      String lead, List<InputRows.InFiles> parts, LoadNotes.Parts notes) {
    journal.begin("check");
    if (notes.find(parts.get(0).files()).isEmpty() && shareUnits(lead, parts)) {
      notes.reject(List.of(), made);
      return Optional.empty();
    }
    return Optional.of(
        each(
            parts,
            Optional.of(notes),
            part ->
                withOutput(
                    lead,
                    part,
                    output ->
                        stager().stage(planner.plan(output, true), Amount.BOUNDED, journal))));
  }

  private boolean shareUnits(String lead, List<InputRows.InFiles> parts) {
    if (program.unit().isEmpty()) {
      return false;
    }
    Session session = scans.session();
    String seen = session.newName();
    session.execute("create temp table " + seen + " (unit ubigint)");
    boolean shared = false;
    for (int i = 0; i < parts.size() && !shared; i++) {
      InputRows.InFiles part = parts.get(i);
      session.withoutLeftovers(() -> withOutput(lead, part, output -> addUnits(output, seen)));
      // Units that span parts mostly do so from the start.
      if (i == 1 || i == parts.size() - 1) {
        shared =
            session.count("(select 1 from " + seen + " group by unit having count(*) > 1 limit 1)")
                > 0;
      }
    }
    session.execute("drop table " + seen);
    return shared;
  }

  private String addUnits(OutputChange output, String seen) {
    scans
        .session()
        .execute(
            Sql.of("insert into {seen} select distinct hash({unit}) from {rows}")
                .with("seen", seen)
                .with("unit", String.join(", ", program.unitExpressions()))
                .with("rows", output.relation())
                .build());
    return seen;
  }

  private StagedFiles each(
      List<InputRows.InFiles> parts,
      Optional<LoadNotes.Parts> notes,
      Function<InputRows.InFiles, StagedFiles> work) {
    List<DataFile> files = new ArrayList<>();
    Map<String, List<DataFile>> states = new TreeMap<>();
    int found = 0;
    for (int i = 0; i < parts.size(); i++) {
      journal.begin("write");
      journal.step(i, parts.size());
      InputRows.InFiles part = parts.get(i);
      Optional<LoadNotes.Part> done = notes.flatMap(noted -> noted.find(part.files()));
      if (done.isPresent()) {
        found++;
      } else {
        // A node's state is computed once, for all parts.
        StagedFiles staged =
            parts.size() > 1 && program.view().tree().stored().isEmpty()
                ? scans.session().withoutLeftovers(() -> work.apply(part))
                : work.apply(part);
        LoadNotes.Part written = new LoadNotes.Part(staged.target().adds(), staged.states());
        notes.ifPresent(noted -> noted.add(part.files(), written, made));
        done = Optional.of(written);
      }
      files.addAll(done.get().files());
      done.get()
          .states()
          .forEach(
              (name, more) -> states.computeIfAbsent(name, any -> new ArrayList<>()).addAll(more));
    }
    if (found > 0) {
      journal.warn(
          new Warning(
              "LOAD_RESUMED",
              "%s of %s parts were taken from a first load that was stopped, at the versions that it had pinned. The next run reads any later commits."
                  .formatted(found, parts.size())));
    }
    return StagedFiles.adding(files).plus(StagedFiles.ofFiles(FileActions.NONE, states));
  }

  private <T> T withOutput(String lead, InputRows.InFiles part, Function<OutputChange, T> work) {
    return scans
        .session()
        .readOnce(
            () -> part.open(scans).all(),
            rows -> work.apply(refresher.wholeOver(lead, rows, loads.newest())));
  }

  private long partBytes() {
    String stated =
        destination.definition().metadata().properties().getOrDefault(LoadNotes.PART_BYTES, "");
    return stated.matches("[1-9]\\d{0,11}") ? Long.parseLong(stated) : ParquetWriter.FILE_BYTES;
  }

  private Stager stager() {
    return new Stager(scans, program, destination, made);
  }
}
