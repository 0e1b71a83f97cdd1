package dev.freshet.bench.workload;

import dev.freshet.bench.files.Trees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Consumer;

/** Files and folders that are made once. One that was left half made is never used. */
record Cache(Path folder) {
  /** The entry of this name, made first if need be at the path that the maker is given. */
  Path get(String name, Consumer<Path> maker) {
    Path entry = folder.resolve(name);
    if (!Files.exists(entry)) {
      System.err.println("making " + entry);
      Path drafts = Trees.make(entry.resolveSibling(".draft-" + UUID.randomUUID()));
      try {
        Path draft = drafts.resolve(entry.getFileName());
        maker.accept(draft);
        Files.move(draft, entry);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } finally {
        Trees.delete(drafts);
      }
    }
    return entry;
  }
}
