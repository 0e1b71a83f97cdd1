package dev.freshet.internal.target.write;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileActions;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.internal.target.write.ParquetWriter.Amount;
import dev.freshet.spi.Edit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** Keeps a state as a base and a few increments, with masks for the rows that have left them. */
public final class StateWriter {
  public static final String FOLDER = "_freshet";

  private static final int MOST_SMALL_FILES = 8;

  private final Scans scans;
  private final NewFiles made;

  public StateWriter(Scans scans, NewFiles made) {
    this.scans = scans;
    this.made = made;
  }

  /** Writes a relation of rows as new files of state. */
  public List<DataFile> add(Schema schema, String rows, Amount amount) {
    return ParquetWriter.ofState(scans.session(), made, schema)
        .writeFitted(rows, RowChecks.fitting(schema.columns()), amount);
  }

  public StagedEdit write(StoredRows stored, Edit edit, Amount amount) {
    List<DataFile> added =
        edit.additions()
            .map(query -> add(stored.table().schema(), "(" + query + ")", amount))
            .orElse(List.of());
    return new StagedEdit(
        FileActions.adding(added),
        edit.removals().map(stored::positions).orElseGet(TreeMap::new),
        0,
        0);
  }

  /**
   * The state's files after an edit. Mostly dead files, and small ones once there are many, are
   * folded into new ones.
   */
  public List<DataFile> finish(FileSet state, StagedEdit edit) {
    Remover remover = new Remover(scans, made);
    List<DataFile> files = new ArrayList<>(state.files());
    edit.removals().keySet().forEach(place -> files.remove(state.files().get(place)));
    files.addAll(remover.mask(state, FOLDER, remover.remainders(state, edit.removals())));
    files.addAll(edit.files().adds());
    List<DataFile> folded = toFold(files);
    if (!folded.isEmpty()) {
      files.removeAll(folded);
      files.addAll(
          add(
              state.schema(),
              scans.live(state.with(folded), state.schema().columns()),
              Amount.UNBOUNDED));
    }
    return files;
  }

  /**
   * A file joins a fold only if it is not much larger than the rest together, so each row is
   * rewritten few times.
   */
  private static List<DataFile> toFold(List<DataFile> files) {
    Set<DataFile> folded = new LinkedHashSet<>();
    List<DataFile> small =
        files.stream()
            .filter(file -> file.size() < ParquetWriter.FILE_BYTES / 2)
            .sorted(Comparator.comparingLong(DataFile::size))
            .toList();
    long bytes = 0;
    for (DataFile file : small.size() > MOST_SMALL_FILES ? small : List.<DataFile>of()) {
      if (folded.size() < MOST_SMALL_FILES / 2 || file.size() <= 2 * bytes) {
        folded.add(file);
        bytes += file.size();
      }
    }
    files.stream()
        .filter(file -> file.deletedRows() > file.liveRows().orElse(0))
        .forEach(folded::add);
    return List.copyOf(folded);
  }
}
