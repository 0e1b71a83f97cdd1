package dev.freshet.internal.table.delta;

import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.ShortReads;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Transfers;
import dev.freshet.internal.table.Cache;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * One reader's view of a log's folder. On a remote store it fetches each file once, and many at a
 * time where Kernel would ask for one after the other. Thread-safe.
 */
final class LogReads {
  private static final long MOST_BYTES = 8 << 20;
  private static final int MOST_AT_ONCE = 64;

  /**
   * One content of a file.
   *
   * @param version the store's tag, or where it has none the reader that saw it
   */
  record Content(String location, long size, Object version) {}

  private final Storage storage;
  private final String folder;
  private final Cache<Content, byte[]> contents;
  private final Object reader = new Object();
  private final NavigableMap<String, FileInfo> listed = new ConcurrentSkipListMap<>();
  private volatile boolean isFrozen;

  LogReads(Storage storage, String table, Cache<Content, byte[]> contents) {
    this.storage = storage;
    this.folder = table + "/_delta_log";
    this.contents = contents;
  }

  /** As {@link Storage#list}. */
  List<FileInfo> list(String inFolder, String from) throws IOException {
    if (!inFolder.equals(folder) || !storage.isRemote(folder)) {
      return storage.list(inFolder, from);
    }
    if (isFrozen) {
      return List.copyOf(listed.tailMap(folder + "/" + from).values());
    }
    List<FileInfo> files = storage.list(folder, from);
    files.forEach(file -> listed.put(file.location(), file));
    return files;
  }

  /** From now on, answers listings by what it has seen. False if that changes nothing. */
  boolean freeze() {
    isFrozen = storage.isRemote(folder);
    return isFrozen;
  }

  Optional<FileInfo> listed(String location) {
    return Optional.ofNullable(listed.get(location));
  }

  byte[] read(FileInfo file) throws IOException {
    if (!storage.isRemote(folder) || file.size() > MOST_BYTES) {
      return ShortReads.whole(storage, file);
    }
    Optional<byte[]> known = find(file);
    return known.isPresent()
        ? known.get()
        : contents.put(contentOf(file), ShortReads.whole(storage, file));
  }

  /**
   * A listed file of a remote log that is not too large. With it come those before it, back to a
   * checkpoint, since a log is replayed from its end.
   */
  Optional<byte[]> readBackwards(String location) throws IOException {
    FileInfo wanted = listed.get(location);
    if (wanted == null || wanted.size() > MOST_BYTES) {
      return Optional.empty();
    }
    if (find(wanted).isEmpty()) {
      List<FileInfo> files = new ArrayList<>();
      String checkpoint = "";
      for (FileInfo file : listed.headMap(location, true).descendingMap().values()) {
        if (!file.name().startsWith(checkpoint) || files.size() == MOST_AT_ONCE) {
          break;
        }
        if (file.name().matches("\\d{20}\\.(json|checkpoint\\..*(parquet|json))")) {
          files.add(file);
          checkpoint = file.name().contains(".checkpoint.") ? file.name().substring(0, 20) : "";
        }
      }
      fetch(files);
    }
    return Optional.of(read(wanted));
  }

  /** Fetches the first of these files all at once, so that reading them costs nothing more. */
  void fetch(List<FileInfo> files) throws IOException {
    if (!storage.isRemote(folder)) {
      return;
    }
    List<FileInfo> lacking = new ArrayList<>();
    long bytes = 0;
    for (FileInfo file : files) {
      if (find(file).isEmpty()
          && bytes + file.size() <= 2 * MOST_BYTES
          && file.size() <= MOST_BYTES) {
        lacking.add(file);
        bytes += file.size();
      }
    }
    Transfers.atOnce(lacking, this::readIfThere);
  }

  /** Takes content that was read before the file was listed, for this reader alone. */
  void offer(FileInfo file, byte[] content) {
    if (content.length == file.size()) {
      contents.put(new Content(file.location(), file.size(), reader), content);
    }
  }

  /** S3's tag is mostly the content's MD5. Where it is not, the file is simply fetched. */
  void wrote(String location, byte[] content) {
    try {
      String tag = HexFormat.of().formatHex(MessageDigest.getInstance("MD5").digest(content));
      contents.put(new Content(location, content.length, tag), content);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Whoever really needs a file that has been cleaned up meanwhile will hear of it. */
  private boolean readIfThere(FileInfo file) throws IOException {
    try {
      read(file);
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private Optional<byte[]> find(FileInfo file) {
    return contents
        .find(contentOf(file))
        .or(() -> contents.find(new Content(file.location(), file.size(), reader)));
  }

  private Content contentOf(FileInfo file) {
    return new Content(file.location(), file.size(), file.tag().isEmpty() ? reader : file.tag());
  }
}
