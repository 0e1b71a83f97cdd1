package dev.freshet.internal.input.increment;

import dev.freshet.internal.duck.Appender;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;

/**
 * The files that an input has loaded: a state of the target, which commits with their rows. A file
 * that is loaded again gets another entry, with a higher {@code turn}.
 */
public record LoadedFiles(FileSet state) {
  /** Starts the name of each such state. */
  public static final String STATE = "files:";

  private static final Schema ENTRIES =
      Schema.of(
          List.of(
              new Column("location", Primitive.STRING),
              new Column("name", Primitive.STRING),
              new Column("size", Primitive.LONG),
              new Column("modified", Primitive.LONG),
              new Column("turn", Primitive.LONG)));

  /**
   * A glob's files, by what is recorded of them.
   *
   * @param moved loaded ones that are now below another folder
   */
  public record Sorted(List<FileInfo> unseen, List<FileInfo> changed, List<FileInfo> moved) {}

  public static LoadedFiles in(String table, List<DataFile> files) {
    return new LoadedFiles(new FileSet(table, ENTRIES, files));
  }

  public boolean isEmpty() {
    return state.files().isEmpty();
  }

  public LoadedFiles cleared() {
    return new LoadedFiles(state.with(List.of()));
  }

  /**
   * A file is known by its location. When the glob's whole folder has moved, it is known by its
   * name below that folder, its size and its time.
   */
  public Sorted sort(Scans scans, Origin.Glob glob, List<FileInfo> listed) {
    if (isEmpty() || listed.isEmpty()) {
      return new Sorted(listed, List.of(), List.of());
    }
    String query =
        Sql.of(
                """
                select l.turn, known.turn is not null,
                  exists (from {loaded} o where (o.name, o.size, o.modified) = (l.name, l.size, l.modified))
                from {listed} l left join (
                  select location, max(turn) as turn, arg_max(size, turn) as size, arg_max(modified, turn) as modified
                  from {loaded} group by location) known using (location)
                where known.size is distinct from l.size or known.modified is distinct from l.modified
                order by 1""")
            .with("listed", entries(scans, glob, listed, 0))
            .with("loaded", scans.live(state, ENTRIES.columns()))
            .build();
    Sorted sorted = new Sorted(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Row row : scans.session().rows(query)) {
      FileInfo file = listed.get((int) row.number(0));
      if (row.isTrue(1)) {
        sorted.changed().add(file);
      } else {
        (row.isTrue(2) ? sorted.moved() : sorted.unseen()).add(file);
      }
    }
    return sorted;
  }

  /** Whether a file that was loaded is no longer among these. */
  public boolean hasMoreThan(Scans scans, Origin.Glob glob, List<FileInfo> listed) {
    String gone =
        Sql.of("(from {loaded} anti join {listed} using (name))")
            .with("loaded", scans.live(state, ENTRIES.columns()))
            .with("listed", entries(scans, glob, listed, 0))
            .build();
    return scans.session().count(gone) > 0;
  }

  /** The relation that records these files as loaded. */
  public String entriesFor(Scans scans, Origin.Glob glob, List<FileInfo> files) {
    return entries(scans, glob, files, scans.count(state));
  }

  private static String entries(
      Scans scans, Origin.Glob glob, List<FileInfo> files, long firstTurn) {
    int length = folderLength(glob);
    String folder = glob.pattern().substring(0, length).replaceFirst("^s3a:", "s3:");
    long turn = firstTurn;
    // Text is the dearest to append, so the location is left to SQL.
    try (Appender rows = new Appender(scans.session(), Field.of(ENTRIES.columns().subList(1, 5)))) {
      for (FileInfo file : files) {
        rows.append(
            List.of(file.location().substring(length), file.size(), file.modifiedMillis(), turn++));
      }
      return "(select %s || name as location, * from %s)".formatted(Sql.text(folder), rows.table());
    }
  }

  /** The length of the folder in which the first wildcard stands. */
  private static int folderLength(Origin.Glob glob) {
    String pattern = glob.pattern();
    int wild = glob.literalLength();
    while (wild < pattern.length() && "*?[{".indexOf(pattern.charAt(wild)) < 0) {
      wild++;
    }
    return pattern.lastIndexOf('/', wild) + 1;
  }
}
