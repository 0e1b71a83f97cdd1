package dev.freshet.internal.storage;

import java.io.Serializable;

/** A file's location (see {@link Locations}), size in bytes and modification time. */
public record FileInfo(String location, long size, long modifiedMillis) implements Serializable {
  public String name() {
    return Locations.name(location);
  }
}
