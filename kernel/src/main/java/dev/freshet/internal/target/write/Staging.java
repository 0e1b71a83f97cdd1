package dev.freshet.internal.target.write;

import dev.freshet.internal.storage.Folders;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.table.Problems;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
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

  /** Those that DuckDB has begun. */
  List<Path> files() throws IOException {
    return all().stream().filter(file -> !file.endsWith(prefix)).toList();
  }

  private List<Path> all() throws IOException {
    try (Stream<Path> all = Files.list(Locations.toPath(folder))) {
      return all.filter(file -> file.getFileName().toString().contains(prefix)).toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Removes what was not published. A failure must not hide the outcome of the write. */
  @Override
  public void close() {
    try {
      all().forEach(Folders::delete);
    } catch (IOException e) {
      LoggerFactory.getLogger(Staging.class).warn("Could not tidy {}", folder, e);
    }
  }
}
