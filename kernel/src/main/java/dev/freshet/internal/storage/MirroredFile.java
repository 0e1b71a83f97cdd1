package dev.freshet.internal.storage;

import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.joining;

import dev.freshet.internal.storage.ByteRanges.Range;
import dev.freshet.internal.storage.RemoteStore.Piece;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A sparse local copy of one version of a remote file. Thread-safe. */
final class MirroredFile {
  private final String location;
  private final long size;
  private final Path folder;
  private final Path content;
  private ByteRanges present = ByteRanges.NONE;
  private @Nullable String tag;
  private @Nullable ParquetLayout layout;
  private @Nullable Path view;
  private int views;

  MirroredFile(String location, long size, Path folder) throws IOException {
    this.location = location;
    this.size = size;
    this.folder = Files.createDirectories(folder);
    this.content = Files.createFile(folder.resolve("content"));
  }

  String location() {
    return location;
  }

  long size() {
    return size;
  }

  synchronized ByteRanges present() {
    return present;
  }

  /** Whether the bytes held could be of this version of the file. */
  synchronized boolean isVersion(String remoteTag) {
    return tag == null || tag.equals(remoteTag);
  }

  /** Takes over a local file that is to be uploaded, and says where it now is. */
  synchronized Path adopt(Path local) throws IOException {
    Files.move(local, content, StandardCopyOption.REPLACE_EXISTING);
    present = ByteRanges.of(0, size);
    return content;
  }

  synchronized void uploaded(String remoteTag) {
    tag = remoteTag;
  }

  synchronized void fill(Range range, Piece piece) throws IOException {
    if (!isVersion(piece.tag())) {
      throw new IOException(location + " was replaced while it was read");
    }
    if (piece.fileSize() != size) {
      throw new EOFException(
          location + " has " + piece.fileSize() + " bytes and should have " + size);
    }
    tag = piece.tag();
    try (FileChannel channel = FileChannel.open(content, WRITE)) {
      ByteBuffer bytes = ByteBuffer.wrap(piece.bytes());
      while (bytes.hasRemaining()) {
        channel.write(bytes, range.start() + bytes.position());
      }
    }
    present = present.plus(ByteRanges.of(range.start(), range.end()));
    view = null;
  }

  /** The footer's bytes. The trailer must be present. */
  synchronized ByteRanges footer() throws IOException {
    return layout != null
        ? ByteRanges.NONE
        : ByteRanges.of(size - ParquetLayout.TRAILER_BYTES - footerLength().orElse(0), size);
  }

  /** The bytes that a reader of these columns may touch. The footer must be present. */
  synchronized ByteRanges neededFor(Set<String> columns) throws IOException {
    if (layout == null) {
      OptionalInt length = footerLength();
      layout =
          length.isEmpty()
              ? ParquetLayout.UNKNOWN
              : ParquetLayout.parse(
                  read(size - ParquetLayout.TRAILER_BYTES - length.getAsInt(), length.getAsInt()));
    }
    return ByteRanges.of(0, size).minus(layout.unneededFor(columns));
  }

  /**
   * A path to the bytes that are present now. It is a new one after each fill, since DuckDB caches
   * by path and may have cached a hole. It keeps the remote name and partition folders, from which
   * readers take the format and values.
   */
  synchronized String view() throws IOException {
    if (view == null) {
      String names =
          Arrays.stream(Locations.parent(location).split("/"))
              .filter(name -> name.contains("="))
              .map(name -> "/" + name)
              .collect(joining());
      Path link =
          Locations.toPath(
              Locations.of(folder) + "/" + ++views + names + "/" + Locations.name(location));
      Files.createDirectories(link.getParent());
      view = Files.createLink(link, content);
    }
    return Locations.of(view);
  }

  synchronized void delete() {
    Folders.delete(folder);
  }

  private OptionalInt footerLength() throws IOException {
    return ParquetLayout.footerLength(
        read(size - ParquetLayout.TRAILER_BYTES, ParquetLayout.TRAILER_BYTES), size);
  }

  private byte[] read(long offset, int length) throws IOException {
    return LocalStorage.read(content, offset, length);
  }
}
