package dev.freshet.internal.table.index;

import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.FileSet;
import dev.freshet.spi.FreshetException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One call's use of the index: segments come from the heap, or else from the target's files. */
public final class IndexAccess {
  /** Seeking a key in a file takes about as long as loading so many bytes of it. */
  private static final long BYTES_PER_SEEK = 4096;

  private static final String UNSUITED = ".no";

  private final KeyIndex index;
  private String target = "";
  private @Nullable IndexFolder folder;
  private boolean writes;
  private long bytesRead;
  private Consumer<FileSet> indexerOfHeirs = heirs -> {};

  IndexAccess(KeyIndex index) {
    this.index = index;
  }

  /**
   * From now on, uses the files that are kept for a target, which must exist.
   *
   * @param mayWrite whether to add to them
   */
  public void keepFor(String location, boolean mayWrite) {
    if (target.isEmpty() && limits().diskBytes() > 0) {
      target = location;
      folder = index.folderOf(location);
      writes = mayWrite;
    }
  }

  /** Names what keeps the target's index ready for the next run, should upkeep compact it. */
  public void onCompaction(Consumer<FileSet> indexer) {
    indexerOfHeirs = indexer;
  }

  /** Hears of the files into which some of the target's were compacted. */
  public void compacted(FileSet heirs) {
    if (!heirs.files().isEmpty()) {
      indexerOfHeirs.accept(heirs);
    }
  }

  public IndexLimits limits() {
    return index.limits;
  }

  public Cache<List<Object>, long[]> rowHashes() {
    return index.rowHashes;
  }

  /** The bytes that were read from index files. */
  public long bytesRead() {
    return bytesRead;
  }

  /** The salt for segments that stay on the heap. */
  public String ownSalt() {
    return index.ownSalt;
  }

  /** The salt of the stored segments if an earlier search has met it, and else the own one. */
  public String knownSalt() {
    return index.salts.find(target).filter(any -> folder != null).orElse(index.ownSalt);
  }

  /**
   * The salt for segments that are stored, if any can be.
   *
   * @param afresh whether to look if an erasure has done away with the one that was known
   */
  public Optional<String> storedSalt(boolean afresh) {
    IndexFolder files = folder;
    Optional<String> salt = afresh ? Optional.empty() : index.salts.find(target);
    if (files == null || salt.isPresent()) {
      return salt;
    }
    try {
      if (files.isKnownToLast()) {
        salt = files.salt();
        salt = salt.isEmpty() && writes ? files.newSalt() : salt;
      } else if (writes) {
        files.make();
      }
    } catch (IOException | FreshetException e) {
      passOver(e);
    }
    if (salt.isPresent()) {
      index.salts.put(target, salt.get());
    } else {
      index.salts.remove(target);
      folder = null;
    }
    return salt;
  }

  public boolean has(SegmentKey key) {
    return index.onHeap.find(key).isPresent() || isStored(key, "");
  }

  /** Notes a probe. A process that probes only once would not gain by a segment on its heap. */
  public boolean wasProbedBefore(SegmentKey key) {
    boolean before = index.probes.find(key).isPresent();
    index.probes.put(key, 0L);
    return before;
  }

  public Bundles bundles(SegmentKey subject) {
    return index.bundles.get(subject, () -> new Bundles(index.onHeap, limits()));
  }

  /** Those at the start that fit on the heap together, beside so many other bytes. */
  public Predicate<SegmentKey> fitOnHeap(List<SegmentKey> keys, long others) {
    long room = index.heapBytes - others;
    long bytes = keys.stream().mapToLong(key -> Segment.bytesFor(key.rows())).sum();
    return bytes <= room ? key -> true : fitting(keys, room)::contains;
  }

  /** Those of these missing segments for which there is room on the disk. */
  public Set<SegmentKey> fitOnDisk(List<SegmentKey> keys) {
    List<SegmentKey> large = keys.stream().filter(this::belongsOnDisk).toList();
    if (folder == null || !writes || large.isEmpty()) {
      return Set.of();
    }
    long wanted = large.stream().mapToLong(key -> Segment.bytesFor(key.rows())).sum();
    try {
      return fitting(large, folder.room(limits().diskBytes(), wanted, large.get(0).salt()));
    } catch (IOException | FreshetException e) {
      passOver(e);
      return Set.of();
    }
  }

  /**
   * Reports each row of a segment that is sought. False, with none reported, if the segment turns
   * out to be gone or damaged.
   *
   * @param fitsOnHeap whether to load it once the seeks in its file have cost as much as that
   */
  public boolean search(SegmentKey key, boolean fitsOnHeap, Sought sought, Sought.Hit hit) {
    Optional<Segment> loaded = index.onHeap.find(key);
    if (loaded.isPresent() || folder == null) {
      loaded.ifPresent(segment -> segment.search(sought, hit));
      return loaded.isPresent();
    }
    long seeks = sought.prints().size() + (fitsOnHeap ? index.probes.find(key).orElse(0L) : 0);
    index.probes.put(key, seeks);
    long most = Segment.bytesFor(key.rows());
    try (FileChannel file = FileChannel.open(folder.file(key.name()))) {
      if (seeks * BYTES_PER_SEEK < most || !limits().weighs()) {
        Segment.search(
            (offset, length) -> read(file, offset, length), key.rows(), key.seed(), sought, hit);
        return true;
      }
      Segment whole =
          Segment.checked(read(file, 0, (int) Math.min(most, file.size())), key.rows(), key.seed());
      if (fitsOnHeap) {
        index.onHeap.put(key, whole);
        index.probes.remove(key);
      }
      whole.search(sought, hit);
      return true;
    } catch (IOException e) {
      passOver(e);
      discard(folder, key);
      return false;
    }
  }

  /** Finishes a segment, keeps it where it is to be, and reports each row of it that is sought. */
  public void add(
      SegmentKey key,
      Segment.Builder rows,
      boolean onHeap,
      boolean onDisk,
      Sought sought,
      Sought.Hit hit) {
    Segment segment = rows.build(onDisk ? key.seed() : 0);
    if (onHeap) {
      index.onHeap.put(key, segment);
    }
    if (onDisk) {
      store(key.name(), segment.bytes());
    }
    segment.search(sought, hit);
  }

  public void keepOnHeap(SegmentKey key, Segment.Builder rows) {
    index.onHeap.put(key, rows.build(0));
  }

  /** Whether a file, named by its first segment, was found not to be worth that index. */
  public boolean isUnsuited(SegmentKey first) {
    return index.unsuited.find(first).isPresent()
        || (isStored(first, UNSUITED) && index.unsuited.put(first, true));
  }

  public void noteUnsuited(SegmentKey first) {
    index.unsuited.put(first, true);
    if (belongsOnDisk(first)) {
      store(first.name() + UNSUITED, new byte[0]);
    }
  }

  private boolean belongsOnDisk(SegmentKey key) {
    return (long) key.first() + key.rows() >= limits().leastRows() && !key.salt().equals(ownSalt());
  }

  private boolean isStored(SegmentKey key, String ending) {
    return folder != null && belongsOnDisk(key) && folder.use(key.name() + ending);
  }

  private void store(String name, byte[] content) {
    try {
      if (folder != null && writes) {
        folder.write(name, content);
      }
    } catch (IOException e) {
      passOver(e);
      writes = false;
    }
  }

  private void discard(IndexFolder files, SegmentKey key) {
    try {
      if (writes && !Thread.currentThread().isInterrupted()) {
        Files.deleteIfExists(files.file(key.name()));
      }
    } catch (IOException e) {
      passOver(e);
    }
  }

  private byte[] read(FileChannel file, int offset, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    while (bytes.hasRemaining()) {
      if (file.read(bytes, (long) offset + bytes.position()) < 0) {
        throw new EOFException("it is cut short");
      }
    }
    bytesRead += length;
    return bytes.array();
  }

  private static Set<SegmentKey> fitting(List<SegmentKey> keys, long bytes) {
    int count = 0;
    for (long room = bytes; count < keys.size(); count++) {
      room -= Segment.bytesFor(keys.get(count).rows());
      if (room < 0) {
        break;
      }
    }
    return new HashSet<>(keys.subList(0, count));
  }

  private void passOver(Exception failure) {
    LoggerFactory.getLogger(IndexAccess.class)
        .debug("Went on without a file of the key index of {}", target, failure);
  }
}
