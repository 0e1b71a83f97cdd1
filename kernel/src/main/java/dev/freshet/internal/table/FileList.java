package dev.freshet.internal.table;

import java.io.Serializable;
import java.util.AbstractList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A version's files, with numbers for their ids and partitions beside them. So a commit or a search
 * leaves most files untouched, where each would be a miss of the processor's cache. Immutable.
 */
final class FileList extends AbstractList<DataFile> implements RandomAccess, Serializable {
  private static final long serialVersionUID = 1L;
  private static final int FILTER_SIZE = 1 << 14;

  private final DataFile[] files;
  private final int[] idHashes;
  private final int[] partitions;
  private Map<Map<String, String>, Integer> partitionNumbers;

  private FileList(int size, Map<Map<String, String>, Integer> partitionNumbers) {
    this.files = new DataFile[size];
    this.idHashes = new int[size];
    this.partitions = new int[size];
    this.partitionNumbers = partitionNumbers;
  }

  static FileList of(Collection<DataFile> files) {
    return new FileList(files.size(), Map.of()).endingWith(files);
  }

  @Override
  public DataFile get(int place) {
    return files[place];
  }

  @Override
  public int size() {
    return files.length;
  }

  /** Those that the commits name come last. */
  FileList after(List<Commit> commits) {
    Set<String> named = new HashSet<>();
    for (Commit commit : commits) {
      commit.adds().forEach(file -> named.add(file.id()));
      commit.removes().forEach(file -> named.add(file.id()));
    }
    boolean[] mayBeNamed = new boolean[FILTER_SIZE];
    named.forEach(id -> mayBeNamed[id.hashCode() & (FILTER_SIZE - 1)] = true);
    BitSet moved = new BitSet();
    Map<String, DataFile> last = new LinkedHashMap<>();
    for (int place = 0; place < files.length; place++) {
      if (mayBeNamed[idHashes[place] & (FILTER_SIZE - 1)] && named.contains(files[place].id())) {
        moved.set(place);
        last.put(files[place].id(), files[place]);
      }
    }
    commits.forEach(commit -> commit.applyTo(last));
    FileList next = new FileList(size() - moved.cardinality() + last.size(), partitionNumbers);
    moved.set(size());
    for (int from = moved.nextClearBit(0), to = 0; from < size(); ) {
      int count = moved.nextSetBit(from) - from;
      System.arraycopy(files, from, next.files, to, count);
      System.arraycopy(idHashes, from, next.idHashes, to, count);
      System.arraycopy(partitions, from, next.partitions, to, count);
      to += count;
      from = moved.nextClearBit(from + count);
    }
    return next.endingWith(last.values());
  }

  /** As {@link FileSet#inPartitions}. */
  BitSet inPartitions(Predicate<DataFile> wanted) {
    boolean[] isAsked = new boolean[partitionNumbers.size()];
    boolean[] isWanted = new boolean[isAsked.length];
    BitSet places = new BitSet(files.length);
    for (int place = 0; place < files.length; place++) {
      int partition = partitions[place];
      if (!isAsked[partition]) {
        isAsked[partition] = true;
        isWanted[partition] = wanted.test(files[place]);
      }
      if (isWanted[partition]) {
        places.set(place);
      }
    }
    return places;
  }

  private FileList endingWith(Collection<DataFile> last) {
    if (!last.stream().map(DataFile::partition).allMatch(partitionNumbers::containsKey)) {
      // Earlier versions share it.
      partitionNumbers = new HashMap<>(partitionNumbers);
    }
    int place = size() - last.size();
    for (DataFile file : last) {
      Integer known = partitionNumbers.get(file.partition());
      files[place] = file;
      idHashes[place] = file.id().hashCode();
      partitions[place] = known != null ? known : partitionNumbers.size();
      if (known == null) {
        partitionNumbers.put(file.partition(), partitions[place]);
      }
      place++;
    }
    return this;
  }
}
