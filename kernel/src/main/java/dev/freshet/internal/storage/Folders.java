package dev.freshet.internal.storage;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Makes and removes local working folders. */
public final class Folders {
  private Folders() {}

  /** Copies of remote files must not be open to users who could not read the originals. */
  public static void makePrivate(Path folder) {
    try {
      Files.createDirectories(folder);
      if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
      }
    } catch (IOException e) {
      throw new FreshetException(
          ErrorCode.STORAGE_FAILED,
          "the folder " + folder + " for copies of remote files cannot be made: " + e + ".",
          "Name a writable folder with --temp-dir.",
          e);
    }
  }

  /** A failure is logged only, since it must not hide the outcome of the work. */
  public static void delete(Path folder) {
    if (!Files.exists(folder)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException | UncheckedIOException e) {
      LoggerFactory.getLogger(Folders.class).warn("Could not remove {}", folder, e);
    }
  }
}
