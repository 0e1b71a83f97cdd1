package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.junit.jupiter.api.Test;

class HadoopStorageTest extends StorageContract {
  /** Hadoop's local connector under another scheme, with the rename of HDFS. */
  public static final class Connector extends RawLocalFileSystem {
    @Override
    public URI getUri() {
      return URI.create("disk:///");
    }

    @Override
    public File pathToFile(org.apache.hadoop.fs.Path path) {
      return Locations.toPath(path.toUri().getPath()).toFile();
    }

    @Override
    public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to)
        throws IOException {
      return !exists(to) && super.rename(from, to);
    }
  }

  @Override
  Map<String, String> settings() {
    return Map.of("hadoop.fs.disk.impl", Connector.class.getName(), "atomic_rename", "disk");
  }

  @Override
  String newRoot() {
    return "disk://" + Locations.of(temp.resolve("root"));
  }

  @Test
  void refusesToCommitWhereRenameIsNotKnownToBeSafe() {
    try (Storage unvouched =
        Storages.open(Map.of("hadoop.fs.disk.impl", Connector.class.getName()))) {
      assertThatThrownBy(() -> unvouched.create(root + "/0.json", bytes("x")))
          .hasMessageStartingWith("STORAGE_UNSUPPORTED")
          .hasMessageContaining("atomic_rename");
    }
  }

  @Test
  void namesAMissingConnector() {
    assertThatThrownBy(() -> storage.stat("nosuch:///table"))
        .hasMessageStartingWith("STORAGE_UNSUPPORTED")
        .hasMessageContaining("connector");
  }
}
