package dev.freshet.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.delta.storage.HadoopFileSystemLogStore;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Iterator;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * Commits with a hard link, which fails if the name is taken. Delta's default for local disks
 * checks and then renames, and so can overwrite a rival's commit.
 */
public final class HardLinkLogStore extends HadoopFileSystemLogStore {
  public HardLinkLogStore(Configuration configuration) {
    super(configuration);
  }

  @Override
  public void write(
      Path path, Iterator<String> actions, Boolean overwrite, Configuration configuration)
      throws IOException {
    var file = Paths.get(path.toUri().getPath());
    var draft = file.resolveSibling("." + UUID.randomUUID() + ".tmp");
    try {
      try (Writer out = Files.newBufferedWriter(draft, UTF_8)) {
        while (actions.hasNext()) {
          out.append(actions.next()).append('\n');
        }
      }
      if (overwrite) {
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
      } else {
        Files.createLink(file, draft);
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public Boolean isPartialWriteVisible(Path path, Configuration configuration) {
    return true;
  }
}
