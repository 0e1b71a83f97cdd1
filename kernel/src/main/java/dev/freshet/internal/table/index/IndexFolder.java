package dev.freshet.internal.table.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Folders;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.DataFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * The index files of one target and its inputs. They are read in many short pieces, so they lie on
 * a local disk: in the target's folder, or for a remote target in the temporary one. The salt of
 * their fingerprints always lies with the target. Once it is gone, they mean nothing on any
 * machine.
 */
public final class IndexFolder {
  /** Below {@code _freshet}. */
  public static final String NAME = "index";

  private static final String SALT = "salt";
  private static final String DRAFT = ".tmp";
  private static final int FREE_BYTES_PER_BYTE = 10;
  private static final Duration IDLE_WHEN_FULL = Duration.ofDays(7);
  private static final Duration IDLE = Duration.ofDays(35);
  private static final Duration HOUR = Duration.ofHours(1);

  private final Storage storage;
  private final String saltFile;
  private final Path folder;
  private final boolean isApart;

  IndexFolder(Storage storage, String target, String tempFolder) {
    String own = target + "/_freshet/" + NAME;
    this.storage = storage;
    this.saltFile = own + "/" + SALT;
    this.isApart = !Locations.isLocal(target);
    this.folder =
        isApart
            ? Locations.toPath(tempFolder)
                .resolve("freshet-index-" + SegmentKey.tag(System.getProperty("user.name", "")))
                .resolve(SegmentKey.digest(target))
            : Locations.toPath(own);
  }

  /**
   * The files that no run will use: those of another salt, those of data files that are not among
   * their table's, and those that none has used for weeks.
   *
   * @param live the data files of some tables, by their locations
   */
  public List<FileInfo> dead(Supplier<Map<String, List<DataFile>>> live) throws IOException {
    List<FileInfo> files = files();
    if (files.isEmpty()) {
      return files;
    }
    String salt = salt().orElse("");
    Map<String, Set<String>> wanted = new HashMap<>();
    live.get()
        .forEach(
            (table, data) ->
                wanted.put(
                    SegmentKey.tag(salt + table),
                    data.stream()
                        .map(file -> SegmentKey.tag(salt + file.path()))
                        .collect(toSet())));
    return files.stream().filter(file -> isDead(file, SegmentKey.tag(salt), wanted)).toList();
  }

  private static boolean isDead(FileInfo file, String saltTag, Map<String, Set<String>> wanted) {
    String[] tags = file.name().split("-", -1);
    if (file.name().endsWith(DRAFT) || tags.length < 4) {
      return isIdle(file.modifiedMillis(), HOUR);
    }
    Set<String> ofTable = wanted.get(tags[1]);
    return !tags[0].equals(saltTag)
        || (ofTable != null && !ofTable.contains(tags[2]))
        || isIdle(file.modifiedMillis(), IDLE);
  }

  /** Removes the salt, and the files that this machine has. */
  void erase() throws IOException {
    storage.delete(saltFile);
    for (FileInfo file : files()) {
      Files.deleteIfExists(Locations.toPath(file.location()));
    }
  }

  /** A temporary folder may go with its machine after each run. It shows by being found again. */
  boolean isKnownToLast() {
    return !isApart || Files.isDirectory(folder);
  }

  void make() throws IOException {
    if (isApart) {
      Folders.makePrivate(folder.resolve("..").normalize());
    }
    Files.createDirectories(folder);
  }

  /** Any content will do, so damage only changes it. */
  Optional<String> salt() throws IOException {
    try {
      return Optional.of(saltOf(storage.read(saltFile)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  Optional<String> newSalt() throws IOException {
    byte[] random = UUID.randomUUID().toString().getBytes(UTF_8);
    try {
      storage.create(saltFile, random);
      return Optional.of(saltOf(random));
    } catch (FileAlreadyExistsException e) {
      return salt();
    }
  }

  /** So short that a UUID's fingerprint still takes one round of MD5. */
  private static String saltOf(byte[] content) {
    byte[] digest = HexFormat.of().parseHex(SegmentKey.digest(HexFormat.of().formatHex(content)));
    return Base64.getEncoder().encodeToString(digest).substring(0, 15);
  }

  Path file(String name) {
    return folder.resolve(name);
  }

  /** Whether the file is there. Its time then tells, to the hour, when it was last wanted. */
  boolean use(String name) {
    File file = file(name).toFile();
    long modified = file.lastModified();
    if (modified != 0 && isIdle(modified, HOUR)) {
      file.setLastModified(System.currentTimeMillis());
    }
    return modified != 0;
  }

  /**
   * How many more bytes may be stored, after making way for the wanted ones. Files in use stay, so
   * that tables with more rows than the bound allows do not push each other's out in turn.
   */
  long room(long bound, long wanted, String salt) throws IOException {
    make();
    List<FileInfo> files = files();
    long room = bound - files.stream().mapToLong(FileInfo::size).sum();
    String saltTag = SegmentKey.tag(salt);
    for (FileInfo file : files) {
      if (isDead(file, saltTag, Map.of())
          || (room < wanted && isIdle(file.modifiedMillis(), IDLE_WHEN_FULL))) {
        Files.deleteIfExists(Locations.toPath(file.location()));
        room += file.size();
      }
    }
    return Math.min(room, folder.toFile().getUsableSpace() / FREE_BYTES_PER_BYTE);
  }

  /** Rivals write the same rows, and checksums catch a power cut, so it neither locks nor syncs. */
  void write(String name, byte[] content) throws IOException {
    Path draft = file("." + UUID.randomUUID() + DRAFT);
    try {
      Files.write(draft, content);
      Files.move(draft, file(name), StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  /** The longest unused first. */
  private List<FileInfo> files() throws IOException {
    return storage.list(Locations.of(folder), "").stream()
        .filter(file -> !file.name().equals(SALT))
        .sorted(Comparator.comparingLong(FileInfo::modifiedMillis))
        .toList();
  }

  private static boolean isIdle(long modifiedMillis, Duration length) {
    return System.currentTimeMillis() - modifiedMillis > length.toMillis();
  }
}
