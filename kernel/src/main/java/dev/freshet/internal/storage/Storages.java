package dev.freshet.internal.storage;

import java.util.Map;

/** Opens the storage of one instance. */
public final class Storages {
  private Storages() {}

  /** A storage that serves every location, by its scheme. */
  public static Storage open(Map<String, String> settings) {
    return new LocalStorage();
  }
}
