package dev.freshet.internal.target.locate;

import static java.util.stream.Collectors.toSet;

import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.spi.Column;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Indexes of the files that keep being probed. Random keys defeat statistics, and data files never
 * change, so an index is built once and holds for good. Thread-safe.
 */
public final class KeyIndex {
  /** A file, and the columns and rows of it that are indexed. */
  record Key(String path, long size, String signature) {}

  private static final int PROBES_PER_SWEEP = 32;

  private final String salt = UUID.randomUUID().toString().substring(0, 8);
  private final long capacity;
  private final Cache<Key, FileIndex> indexes;
  private final Cache<Key, Boolean> probed = Cache.ofSize(50_000);

  /** Keeps at most this many bytes on the heap. */
  public KeyIndex(long capacity) {
    this.capacity = capacity;
    this.indexes = new Cache<>(capacity, FileIndex::bytes);
  }

  /** SQL for a unit's fingerprint. The salt keeps anyone from preparing two keys that share one. */
  String fingerprint(List<Column> unit) {
    return Digests.of(salt, unit.stream().map(Digests::hashable).toList());
  }

  long capacity() {
    return capacity;
  }

  Optional<FileIndex> find(Key key) {
    return indexes.find(key);
  }

  void put(Key key, FileIndex index) {
    indexes.put(key, index);
  }

  /** Now and then, drops the indexes of files that have left a table. */
  void sweep(FileSet table, String signature) {
    if (ThreadLocalRandom.current().nextInt(PROBES_PER_SWEEP) == 0) {
      Set<String> live = table.files().stream().map(DataFile::path).collect(toSet());
      indexes.removeIf(key -> key.signature().equals(signature) && !live.contains(key.path()));
    }
  }

  /** Notes a probe. A process that probes only once would not gain by an index. */
  boolean wasProbedBefore(Key key) {
    boolean before = probed.find(key).isPresent();
    probed.put(key, true);
    return before;
  }
}
