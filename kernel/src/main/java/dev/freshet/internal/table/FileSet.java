package dev.freshet.internal.table;

import static java.util.stream.Collectors.groupingBy;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Files with the schema to read them by: a table at one version, a part of one, or a state.
 *
 * @param id the table's, which tells its files from those of the same names in one that it replaced
 */
public record FileSet(String table, String id, Schema schema, List<DataFile> files)
    implements Serializable {
  /** Files whose names are never used again, as Freshet's own. */
  public FileSet(String table, Schema schema, List<DataFile> files) {
    this(table, "", schema, files);
  }

  /** Only the files at these places. */
  public FileSet at(List<Integer> places) {
    return with(places.stream().map(files()::get).toList());
  }

  public FileSet with(List<DataFile> others) {
    return new FileSet(table, id, schema, others);
  }

  /** The places of the files that pass a test which looks at nothing but their partition. */
  public BitSet inPartitions(Predicate<DataFile> wanted) {
    if (files instanceof FileList live) {
      return live.inPartitions(wanted);
    }
    BitSet places = new BitSet();
    for (int place = 0; place < files.size(); place++) {
      places.set(place, wanted.test(files.get(place)));
    }
    return places;
  }

  public long bytes() {
    return files.stream().mapToLong(DataFile::size).sum();
  }

  /** The rows that are not masked, if every file's statistics tell. */
  public OptionalLong liveRows() {
    return liveRows(files);
  }

  static OptionalLong liveRows(Collection<DataFile> files) {
    long rows = 0;
    for (DataFile file : files) {
      if (file.liveRows().isEmpty()) {
        return OptionalLong.empty();
      }
      rows += file.liveRows().getAsLong();
    }
    return OptionalLong.of(rows);
  }

  /** Cuts the files, in the order of their partitions and age, into sets of about this size. */
  public List<FileSet> split(long bytes) {
    List<FileSet> sets = new ArrayList<>();
    Map<Map<String, String>, List<DataFile>> partitions =
        files.stream()
            .sorted(Comparator.comparingLong(DataFile::modifiedMillis))
            .collect(groupingBy(DataFile::partition, LinkedHashMap::new, Collectors.toList()));
    List<DataFile> set = new ArrayList<>();
    long size = 0;
    for (List<DataFile> partition : partitions.values()) {
      for (int i = 0; i < partition.size(); i++) {
        set.add(partition.get(i));
        size += partition.get(i).size();
        if (size >= (i == partition.size() - 1 ? bytes / 4 : bytes)) {
          sets.add(with(set));
          set = new ArrayList<>();
          size = 0;
        }
      }
    }
    if (!set.isEmpty()) {
      sets.add(with(set));
    }
    return sets;
  }
}
