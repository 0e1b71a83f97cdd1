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
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The files that an input has loaded: a state of the target, which commits with their rows. A file
 * that is loaded again gets another entry, with a higher {@code turn}. Its {@code place} is a hash
 * of its location, which is far cheaper to hand to and from DuckDB.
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
              new Column("turn", Primitive.LONG),
              new Column("place", Primitive.LONG)));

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
  public Sorted sort(Scans scans, Origin.Glob glob, List<FileInfo> all) {
    List<FileInfo> listed = isEmpty() ? all : notAsLoaded(scans, glob, all);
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
                  from {loaded} semi join {listed} using (location) group by location) known using (location)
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

  /** Leaves out the files whose latest entry has their size and time, as nearly all have. */
  private List<FileInfo> notAsLoaded(Scans scans, Origin.Glob glob, List<FileInfo> listed) {
    Map<Long, Integer> byPlace = new HashMap<>(2 * listed.size());
    long folder = placeOf(0, folderOf(glob), 0);
    int length = folderLength(glob);
    for (int file = 0; file < listed.size(); file++) {
      byPlace.put(placeOf(folder, listed.get(file).location(), length), file);
    }
    long[] latest = new long[listed.size()];
    BitSet loaded = new BitSet();
    scans
        .session()
        .forEachLongs(
            "select coalesce(place, 0), size, modified, turn from "
                + scans.live(state, ENTRIES.columns().subList(2, 6)),
            scans.count(state),
            entry -> {
              Integer at = byPlace.get(entry[0]);
              if (at != null && entry[3] >= latest[at]) {
                latest[at] = entry[3];
                FileInfo file = listed.get(at);
                loaded.set(at, file.size() == entry[1] && file.modifiedMillis() == entry[2]);
              }
            });
    return IntStream.range(0, listed.size())
        .filter(file -> !loaded.get(file))
        .mapToObj(listed::get)
        .toList();
  }

  /** Carries a folder's FNV-1a hash on, so that it is the whole location's under any glob. */
  private static long placeOf(long folder, String location, int below) {
    long hash = folder;
    for (int at = below; at < location.length(); at++) {
      hash = (hash ^ location.charAt(at)) * 0x100000001b3L;
    }
    return hash;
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
    String folder = folderOf(glob);
    long folderPlace = placeOf(0, folder, 0);
    long turn = firstTurn;
    // Text is the dearest to append, so the location is left to SQL.
    try (Appender rows = new Appender(scans.session(), Field.of(ENTRIES.columns().subList(1, 6)))) {
      for (FileInfo file : files) {
        rows.append(
            List.of(
                file.location().substring(length),
                file.size(),
                file.modifiedMillis(),
                turn++,
                placeOf(folderPlace, file.location(), length)));
      }
      return "(select %s || name as location, * from %s)".formatted(Sql.text(folder), rows.table());
    }
  }

  private static String folderOf(Origin.Glob glob) {
    return glob.pattern().substring(0, folderLength(glob)).replaceFirst("^s3a:", "s3:");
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
