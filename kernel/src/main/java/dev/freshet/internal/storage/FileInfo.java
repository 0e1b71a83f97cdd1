package dev.freshet.internal.storage;

import java.io.Serializable;

/**
 * A file's location (see {@link Locations}), size in bytes and modification time.
 *
 * @param tag stands for its content, where {@link Storage#list} can tell; else empty
 */
public record FileInfo(String location, long size, long modifiedMillis, String tag)
    implements Serializable {
  public FileInfo(String location, long size, long modifiedMillis) {
    this(location, size, modifiedMillis, "");
  }

  public String name() {
    return Locations.name(location);
  }
}
