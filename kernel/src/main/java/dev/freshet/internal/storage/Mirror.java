package dev.freshet.internal.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;

/**
 * The local copies of remote files, least recently used out first. Copies that are in use stay,
 * even past the bound. Thread-safe.
 */
final class Mirror {
  /** What a copy costs at least: its folders, its blocks on disk and its entry here. */
  private static final long LEAST_BYTES = 32 * 1024;

  private final Path folder;
  private final long boundBytes;
  private final Map<String, MirroredFile> current = new HashMap<>();
  private final Map<MirroredFile, Integer> users = new HashMap<>();
  private final Map<MirroredFile, Long> idle = new LinkedHashMap<>();
  private long idleBytes;
  private long copies;

  Mirror(Path folder, long boundBytes) {
    this.folder = folder;
    this.boundBytes = boundBytes;
  }

  /** The copy of a file, perhaps still empty. It is kept until it is released. */
  synchronized MirroredFile acquire(String location, long size) throws IOException {
    MirroredFile copy = current.get(location);
    if (copy == null || copy.size() != size) {
      forget(location);
      copy = new MirroredFile(location, size, folder.resolve(Long.toString(++copies)));
      current.put(location, copy);
    }
    wake(copy);
    users.merge(copy, 1, Integer::sum);
    return copy;
  }

  synchronized void release(MirroredFile copy) {
    if (users.merge(copy, -1, Integer::sum) > 0) {
      return;
    }
    users.remove(copy);
    if (!copy.equals(current.get(copy.location()))) {
      copy.delete();
      return;
    }
    long bytes = Math.max(LEAST_BYTES, copy.present().bytes());
    idle.put(copy, bytes);
    idleBytes += bytes;
    while (idleBytes > boundBytes) {
      forget(idle.keySet().iterator().next().location());
    }
  }

  synchronized OptionalLong sizeOf(String location) {
    MirroredFile copy = current.get(location);
    return copy == null ? OptionalLong.empty() : OptionalLong.of(copy.size());
  }

  /** Drops a copy that is of another version than the store has just shown. */
  synchronized void observe(String location, String tag) {
    MirroredFile copy = current.get(location);
    if (copy != null && !copy.isVersion(tag)) {
      forget(location);
    }
  }

  synchronized void forget(String location) {
    MirroredFile copy = current.remove(location);
    if (copy != null && wake(copy)) {
      copy.delete();
    }
  }

  /** Takes a copy out of the idle ones, and says whether it was among them. */
  private boolean wake(MirroredFile copy) {
    Long bytes = idle.remove(copy);
    if (bytes != null) {
      idleBytes -= bytes;
    }
    return bytes != null;
  }
}
