package dev.freshet.internal.table.delta;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Transfers;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.DeletionVector;
import dev.freshet.internal.table.Problems;
import io.delta.kernel.internal.deletionvectors.Base85Codec;
import java.io.EOFException;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.zip.CRC32;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads and writes masks in the protocol's "Deletion Vector Format". Kernel has no writer.
 * Thread-safe.
 */
public final class DeletionVectors {
  private static final int PORTABLE_MAGIC = 1681511377;
  private static final int NATIVE_MAGIC = 1681511376;
  private static final int ENCODED_UUID_LENGTH = 20;
  private static final long CACHED_BYTES = 32 << 20;

  private static final long MOST_CACHED = 2048;

  private record Key(String table, DeletionVector vector) {}

  private final Storage storage;
  private final Cache<Key, RoaringBitmap> cache =
      new Cache<>(
          CACHED_BYTES, mask -> Math.max(CACHED_BYTES / MOST_CACHED, mask.getSizeInBytes()));

  public DeletionVectors(Storage storage) {
    this.storage = storage;
  }

  /** The file that holds a mask. Empty if it is inline. */
  public static Optional<String> location(String table, DeletionVector vector) {
    String path = vector.pathOrInline();
    return switch (vector.storageType()) {
      case "i" -> Optional.empty();
      case "u" -> {
        int split = path.length() - ENCODED_UUID_LENGTH;
        String folder = split == 0 ? table : table + "/" + path.substring(0, split);
        yield Optional.of(
            folder + "/deletion_vector_" + Base85Codec.decodeUUID(path.substring(split)) + ".bin");
      }
      default -> Optional.of(Locations.fromLog(table, path));
    };
  }

  /** The deleted rows of a file. The caller must not change the result. */
  public RoaringBitmap of(String table, DataFile file) {
    DeletionVector vector = file.deletionVector();
    return vector == null
        ? new RoaringBitmap()
        : cache.get(new Key(table, vector), () -> read(table, vector));
  }

  /** Reads the first masks of a remote table's files all at once, where {@link #of} takes turns. */
  public void fetch(String table, List<DataFile> files) {
    if (!storage.isRemote(table)) {
      return;
    }
    List<DataFile> lacking =
        files.stream()
            .filter(file -> file.deletionVector() != null)
            .limit(MOST_CACHED / 2)
            .filter(
                file -> cache.find(new Key(table, requireNonNull(file.deletionVector()))).isEmpty())
            .toList();
    try {
      Transfers.atOnce(lacking, file -> of(table, file));
    } catch (IOException e) {
      throw Problems.storage(table, e);
    }
  }

  /**
   * Stores masks in one new file.
   *
   * @param folder below the table, or empty
   * @param creator makes the file, given its location and content
   */
  public List<DeletionVector> write(
      String table, String folder, List<RoaringBitmap> masks, BiConsumer<String, byte[]> creator) {
    String name = folder + Base85Codec.encodeUUID(UUID.randomUUID());
    masks.forEach(RoaringBitmap::runOptimize);
    ByteBuffer file =
        ByteBuffer.allocate(
            1 + masks.stream().mapToInt(mask -> 24 + mask.serializedSizeInBytes()).sum());
    file.put((byte) 1);
    List<DeletionVector> vectors = new ArrayList<>();
    for (RoaringBitmap mask : masks) {
      ByteBuffer data =
          ByteBuffer.allocate(16 + mask.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
      mask.serialize(data.putInt(PORTABLE_MAGIC).putLong(1).putInt(0));
      DeletionVector vector =
          new DeletionVector(
              "u", name, file.position(), data.capacity(), mask.getLongCardinality());
      file.putInt(data.capacity()).put(data.array()).putInt(checksum(data.array()));
      vectors.add(vector);
      cache.put(new Key(table, vector), mask);
    }
    if (!vectors.isEmpty()) {
      creator.accept(location(table, vectors.get(0)).orElseThrow(), file.array());
    }
    return vectors;
  }

  private RoaringBitmap read(String table, DeletionVector vector) {
    String place = "the log of " + table;
    try {
      Optional<String> file = location(table, vector);
      place = file.orElse(place);
      RoaringBitmap mask =
          decode(
              file.isEmpty()
                  ? Base85Codec.decodeBytes(vector.pathOrInline(), vector.size())
                  : checked(file.get(), vector));
      if (mask.getLongCardinality() != vector.cardinality()) {
        throw new IllegalArgumentException("it masks another number of rows than the log says");
      }
      return mask;
    } catch (NoSuchFileException e) {
      throw Problems.damaged("the deletion vector in " + place, "the file is missing", e);
    } catch (EOFException
        | IllegalArgumentException
        | BufferUnderflowException
        | IndexOutOfBoundsException e) {
      throw Problems.damaged("the deletion vector in " + place, String.valueOf(e.getMessage()), e);
    } catch (IOException e) {
      throw Problems.storage(place, e);
    }
  }

  private byte[] checked(String file, DeletionVector vector) throws IOException {
    ByteBuffer stored = ByteBuffer.wrap(storage.read(file, vector.offset(), vector.size() + 8));
    int size = stored.getInt();
    byte[] data = new byte[vector.size()];
    stored.get(data);
    if (size != data.length || stored.getInt() != checksum(data)) {
      throw new IllegalArgumentException("its size or checksum is wrong");
    }
    return data;
  }

  private static RoaringBitmap decode(byte[] bytes) {
    ByteBuffer data = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int magic = data.getInt();
    if (magic != PORTABLE_MAGIC && magic != NATIVE_MAGIC) {
      throw new IllegalArgumentException("its format is unknown");
    }
    long bitmaps = magic == PORTABLE_MAGIC ? data.getLong() : data.getInt();
    RoaringBitmap mask = new RoaringBitmap();
    if (bitmaps == 0) {
      return mask;
    }
    int keyOrSize = data.getInt();
    if (bitmaps > 1 || (magic == PORTABLE_MAGIC && keyOrSize != 0)) {
      throw new IllegalArgumentException("it is for a file of over four billion rows");
    }
    try {
      mask.deserialize(data);
    } catch (IOException e) {
      throw new IllegalArgumentException("its bitmap is malformed", e);
    }
    return mask;
  }

  private static int checksum(byte[] data) {
    CRC32 crc = new CRC32();
    crc.update(data);
    return (int) crc.getValue();
  }
}
