package dev.freshet.internal.target.write;

import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Pending;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.Problems;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** The files made for one commit, so that they can be counted, and removed if it is not made. */
public final class NewFiles {
  private final Storage storage;
  private final String table;
  private final List<String> locations = new ArrayList<>();
  private final Map<String, Pending<?>> underWay = new LinkedHashMap<>();
  private boolean overlaps;
  private long bytes;
  private boolean staged;

  public NewFiles(Storage storage, String table) {
    this.storage = storage;
    this.table = table;
  }

  public Storage storage() {
    return storage;
  }

  public String table() {
    return table;
  }

  public long bytes() {
    return bytes;
  }

  /**
   * Lets uploads and flushes go on while the caller works. Until {@link #settle}, only this process
   * can read the files.
   */
  public void overlapUploads() {
    if (!overlaps) {
      overlaps = true;
      underWay.put(table, storage.prepareToCreate(table + "/_delta_log"));
    }
  }

  /** Waits until every file is in the store, as it must be before anything names it. */
  public void settle() {
    for (Map.Entry<String, Pending<?>> upload : underWay.entrySet()) {
      try {
        upload.getValue().get();
      } catch (IOException e) {
        throw Problems.storage(upload.getKey(), e);
      }
    }
    underWay.clear();
  }

  /** Removes the files. Call it only when it is certain that no commit names them. */
  public void discard() {
    // An interrupt would stop the removal as well.
    boolean interrupted = Thread.interrupted();
    try {
      // An upload must not land after its removal.
      settle();
    } catch (RuntimeException e) {
      underWay.values().forEach(Pending::cancel);
      underWay.clear();
    }
    for (String location : locations) {
      try {
        storage.delete(location);
      } catch (IOException | RuntimeException e) {
        LoggerFactory.getLogger(NewFiles.class)
            .debug("Could not remove {} or the files after it; maintain will", location, e);
        // In an outage, each further file would cost all its tries.
        break;
      }
    }
    locations.clear();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Leaves no trace of a local table that was never committed. */
  public void removeEmptyFolders() {
    if (!Locations.isLocal(table)
        || !staged
        || Files.exists(Locations.toPath(table + "/_delta_log"))) {
      return;
    }
    try (Stream<Path> paths = Files.walk(Locations.toPath(table))) {
      List<Path> all = paths.sorted(Comparator.reverseOrder()).toList();
      // A file means that another run is at work.
      if (all.stream().allMatch(Files::isDirectory)) {
        for (Path folder : all) {
          Files.delete(folder);
        }
      }
    } catch (IOException | UncheckedIOException e) {
      LoggerFactory.getLogger(NewFiles.class)
          .debug("Could not remove the empty folders of {}", table, e);
    }
  }

  /** Hands the files over to a commit that was or may have been made. */
  public void keep() {
    settle();
    locations.clear();
  }

  /** Takes charge of files that another process made. */
  public void adopt(List<String> made, long size) {
    locations.addAll(made);
    bytes += size;
  }

  public List<String> locations() {
    return List.copyOf(locations);
  }

  /** For another thread's files, which join these only by {@link #takeOver}. */
  NewFiles apart() {
    NewFiles apart = new NewFiles(storage, table);
    apart.overlaps = overlaps;
    return apart;
  }

  void takeOver(NewFiles apart) {
    adopt(apart.locations, apart.bytes);
    underWay.putAll(apart.underWay);
    staged |= apart.staged;
    apart.locations.clear();
    apart.underWay.clear();
  }

  boolean isRemote() {
    return storage.isRemote(table);
  }

  Staging newStaging() {
    staged = true;
    return Staging.below(storage.stagingFolder(table));
  }

  void publish(String localFile, String location, long size) {
    adopt(List.of(location), size);
    try {
      underWay.put(location, storage.publish(localFile, location));
    } catch (IOException e) {
      throw Problems.storage(location, e);
    }
  }

  /** Ends one write. Its files went side by side, as a disk takes several in the time of one. */
  void published() {
    if (!overlaps) {
      settle();
    }
  }

  void create(String location, byte[] content) {
    adopt(List.of(location), content.length);
    try {
      storage.create(location, content);
    } catch (IOException e) {
      throw Problems.storage(location, e);
    }
  }
}
