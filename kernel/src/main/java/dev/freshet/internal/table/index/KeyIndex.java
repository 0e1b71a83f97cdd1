package dev.freshet.internal.table.index;

import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.Problems;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * What one instance knows of the index. Random keys defeat statistics, and data files never change,
 * so a segment is built once and holds for good. Thread-safe.
 */
public final class KeyIndex {
  private static final int MOST_NOTES = 50_000;
  private static final int MOST_TARGETS = 256;
  private static final int BYTES_PER_KEY = 300;

  /** For segments that are never stored. A salt keeps anyone from preparing keys that collide. */
  final String ownSalt = SegmentKey.tag(UUID.randomUUID().toString());

  final IndexLimits limits;
  final long heapBytes;
  final Cache<SegmentKey, Segment> onHeap;

  /** By subject. */
  final Cache<SegmentKey, Bundles> bundles = Cache.ofSize(MOST_TARGETS);

  /** The keys that were sought in a segment while it was not on the heap. */
  final Cache<SegmentKey, Long> probes = Cache.ofSize(MOST_NOTES);

  /** The first segments of files in which the column is not worth an index. */
  final Cache<SegmentKey, Boolean> unsuited = Cache.ofSize(MOST_NOTES);

  final Cache<String, String> salts = Cache.ofSize(MOST_TARGETS);

  /** Hashes of whole rows, by which a change feed is written without reading them again. */
  final Cache<List<Object>, long[]> rowHashes;

  private final Storage storage;
  private final String tempFolder;

  /** Keeps at most so many bytes on the heap. */
  public KeyIndex(Storage storage, String tempFolder, long heapBytes, IndexLimits limits) {
    this.storage = storage;
    this.tempFolder = tempFolder;
    this.limits = limits;
    this.heapBytes = heapBytes;
    this.rowHashes =
        new Cache<>(heapBytes / 8, hashes -> BYTES_PER_KEY + (long) Long.BYTES * hashes.length);
    this.onHeap = new Cache<>(heapBytes, segment -> BYTES_PER_KEY + (long) segment.bytes().length);
  }

  /** For one call on one thread, with the heap alone until it is given a target. */
  public IndexAccess access() {
    return new IndexAccess(this);
  }

  public IndexFolder folderOf(String target) {
    return new IndexFolder(storage, target, tempFolder);
  }

  /** Leaves nothing by which a key of the target or its inputs could be told. */
  public void erase(String target) {
    Optional<String> salt = salts.find(target);
    salts.remove(target);
    rowHashes.removeIf(any -> true);
    onHeap.removeIf(key -> key.salt().equals(ownSalt) || salt.equals(Optional.of(key.salt())));
    try {
      folderOf(target).erase();
    } catch (IOException e) {
      throw Problems.storage(target, e);
    }
  }
}
