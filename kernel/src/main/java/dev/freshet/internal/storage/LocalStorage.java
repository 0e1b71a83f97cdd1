package dev.freshet.internal.storage;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** A POSIX file system. */
public final class LocalStorage implements Storage {
  private final Transfers flushes;

  public LocalStorage(Transfers flushes) {
    this.flushes = flushes;
  }

  @Override
  public Optional<FileInfo> stat(String file) throws IOException {
    return stat(Locations.toPath(file), file);
  }

  private Optional<FileInfo> stat(Path path, String file) throws IOException {
    try {
      BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
      return attributes.isDirectory() ? Optional.empty() : Optional.of(info(file, attributes));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<FileInfo> list(String folder, String from) throws IOException {
    Path path = Locations.toPath(folder);
    if (!Files.isDirectory(path) && Files.isRegularFile(path.getParent())) {
      return List.of();
    }
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> all =
        Files.newDirectoryStream(
            path, entry -> from.isEmpty() || entry.getFileName().toString().compareTo(from) >= 0)) {
      all.forEach(entries::add);
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    }
    String prefix = Locations.of(path.resolve("_")).replaceFirst("_$", "");
    try {
      return SideBySide.stream(entries)
          .flatMap(entry -> listed(entry, prefix).stream())
          .sorted(Comparator.comparing(FileInfo::location))
          .toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private Optional<FileInfo> listed(Path entry, String prefix) {
    String path = entry.toString();
    String name = path.substring(path.lastIndexOf(File.separatorChar) + 1);
    try {
      return stat(entry, Locations.isAscii(name) ? prefix + name : Locations.of(entry));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public List<FileInfo> walk(String folder) throws IOException {
    List<FileInfo> files = new ArrayList<>();
    Files.walkFileTree(
        // The dot makes the walk enter a folder that is itself a link.
        Locations.toPath(folder).resolve("."),
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes unfollowed)
              throws IOException {
            stat(file, Locations.of(file)).ifPresent(files::add);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            if (e instanceof NoSuchFileException) {
              return FileVisitResult.CONTINUE;
            }
            throw e;
          }
        });
    return files;
  }

  @Override
  public byte[] read(String file) throws IOException {
    return Files.readAllBytes(Locations.toPath(file));
  }

  @Override
  public byte[] read(String file, long offset, int length) throws IOException {
    return read(Locations.toPath(file), offset, length);
  }

  static byte[] read(Path file, long offset, int length) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      if (offset + length > channel.size()) {
        throw new EOFException(file + " ends before byte " + (offset + length));
      }
      byte[] bytes = new byte[length];
      ByteBuffer buffer = ByteBuffer.wrap(bytes);
      while (buffer.hasRemaining()) {
        if (channel.read(buffer, offset + buffer.position()) < 0) {
          throw new EOFException(file + " shrank while it was read");
        }
      }
      return bytes;
    }
  }

  /** A hard link fails if the name is taken. A rename would overwrite a rival's commit. */
  @Override
  public void create(String file, byte[] content) throws IOException {
    Path path = Locations.toPath(file);
    Path draft = draftBeside(path);
    try {
      write(draft, content);
      Files.createLink(path, draft);
      removeChecksum(path);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public void replace(String file, byte[] content) throws IOException {
    Path path = Locations.toPath(file);
    Path draft = draftBeside(path);
    try {
      write(draft, content);
      removeChecksum(path);
      Files.move(draft, path, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public void delete(String file) throws IOException {
    Files.deleteIfExists(Locations.toPath(file));
    removeChecksum(Locations.toPath(file));
  }

  @Override
  public String stagingFolder(String table) {
    return table + "/_freshet";
  }

  @Override
  public Pending<?> publish(String localFile, String file) throws IOException {
    Path path = Locations.toPath(file);
    makeFolder(requireNonNull(path.getParent()));
    Files.move(Locations.toPath(localFile), path);
    return flushes.start(() -> flush(path), () -> {});
  }

  /** After a power cut, a commit must not name a file whose bytes never reached the disk. */
  public static boolean flush(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, WRITE)) {
      channel.force(false);
      return true;
    }
  }

  @Override
  public LocalFiles localize(List<FileInfo> files, Optional<Set<String>> columns) {
    return new LocalFiles(files.stream().map(FileInfo::location).toList(), () -> {});
  }

  @Override
  public boolean isRemote(String location) {
    return false;
  }

  @Override
  public void close() {}

  /**
   * Hadoop keeps one beside each local file that it writes, and takes other content for corrupt.
   */
  private static void removeChecksum(Path file) throws IOException {
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
  }

  private static Path draftBeside(Path path) throws IOException {
    makeFolder(requireNonNull(path.getParent()));
    return path.resolveSibling("." + UUID.randomUUID() + ".tmp");
  }

  private static void makeFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
  }

  private static void write(Path path, byte[] content) throws IOException {
    try (FileChannel channel = FileChannel.open(path, CREATE_NEW, WRITE)) {
      ByteBuffer buffer = ByteBuffer.wrap(content);
      while (buffer.hasRemaining()) {
        channel.write(buffer);
      }
      // Without this, a power cut could leave the name with no content.
      channel.force(false);
    }
  }

  private static FileInfo info(String file, BasicFileAttributes attributes) {
    return new FileInfo(file, attributes.size(), attributes.lastModifiedTime().toMillis());
  }
}
