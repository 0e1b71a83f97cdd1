package dev.freshet.internal.target.upkeep;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Snapshot;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Files of one partition, oldest first, that are to become one. */
record Group(List<DataFile> files) {
  private record Sized(DataFile file) implements Compaction.Candidate {
    @Override
    public long bytes() {
      return file.size();
    }

    @Override
    public double deadShare() {
      long dead = file.deletedRows();
      return dead == 0 ? 0 : (double) dead / file.stats().records().orElse(Long.MAX_VALUE);
    }
  }

  /** All that there is to compact. */
  static List<Group> all(Snapshot table) {
    return foldable(table, partition -> true).stream()
        .flatMap(files -> Compaction.all(files).stream())
        .map(Group::of)
        .toList();
  }

  /** The steps that are due in some partitions, up to a bound. The others wait for a later run. */
  static List<Group> due(Snapshot table, Set<Map<String, String>> partitions) {
    List<Group> groups = new ArrayList<>();
    long bytes = 0;
    for (List<Sized> files : foldable(table, partitions::contains)) {
      List<Sized> step = Compaction.step(files, table.version());
      if (!step.isEmpty() && bytes < Compaction.STEP_BYTES) {
        groups.add(of(step));
        bytes += step.stream().mapToLong(Sized::liveBytes).sum();
      }
    }
    return groups;
  }

  long bytes() {
    return files.stream().mapToLong(DataFile::size).sum();
  }

  long deadRows() {
    return files.stream().mapToLong(DataFile::deletedRows).sum();
  }

  private static Group of(List<Sized> files) {
    return new Group(files.stream().map(Sized::file).toList());
  }

  /** Sets of files that may be joined: those of one partition. A clustered file stands alone. */
  private static Collection<List<Sized>> foldable(
      Snapshot table, Predicate<Map<String, String>> wanted) {
    FileSet all = table.files();
    List<DataFile> files = new ArrayList<>();
    all.inPartitions(file -> wanted.test(file.partition())).stream()
        .forEach(place -> files.add(all.files().get(place)));
    files.sort(Comparator.comparingLong(DataFile::modifiedMillis));
    Map<Object, List<Sized>> sets = new LinkedHashMap<>();
    for (DataFile file : files) {
      sets.computeIfAbsent(
              file.isClustered() ? file.id() : file.partition(), any -> new ArrayList<>())
          .add(new Sized(file));
    }
    return sets.values();
  }
}
