package dev.freshet.internal.target.write;

import dev.freshet.internal.storage.Folders;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.table.Problems;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.slf4j.LoggerFactory;

/**
 * Where DuckDB writes one statement's files until they are published. All writes share a folder,
 * since to remove one can cost as much as to flush a file.
 *
 * @param prefix starts the name of each file
 */
record Staging(String folder, String prefix) implements AutoCloseable {
  /** An empty file keeps other runs from taking the folder for unused. */
  static Staging below(String parent) {
    Staging staging = new Staging(parent + "/staging", "staging-" + UUID.randomUUID());
    Path folder = Locations.toPath(staging.folder);
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(folder);
      }
      Files.createFile(folder.resolve(staging.prefix));
    } catch (IOException e) {
      throw Problems.storage(staging.folder, e);
    }
    return staging;
  }

  /** Removes what was not published. A failure must not hide the outcome of the write. */
  @Override
  public void close() {
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(
            Locations.toPath(folder), file -> file.getFileName().toString().contains(prefix))) {
      files.forEach(Folders::delete);
    } catch (IOException | DirectoryIteratorException e) {
      LoggerFactory.getLogger(Staging.class).warn("Could not tidy {}", folder, e);
    }
  }
}
