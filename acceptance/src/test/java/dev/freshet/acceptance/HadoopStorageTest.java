package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestSql;
import dev.freshet.fixtures.TestTable;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import dev.freshet.spi.Sql;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.util.Map;
import javax.tools.ToolProvider;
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
      // A client that sends a rename again, since its answer was lost, reports a failure.
      return !exists(to) && super.rename(from, to) && !to.getName().startsWith("unanswered");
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
  void aRenameWhoseAnswerWasLostIsNoLostRace() throws IOException {
    storage.create(root + "/unanswered.json", bytes("ours"));
    assertThat(storage.read(root + "/unanswered.json")).isEqualTo(bytes("ours"));
  }

  @Test
  void aConnectorAndItsSettingsComeFromThePlugins() throws IOException {
    java.nio.file.Path plugin = Files.createDirectory(temp.resolve("plugin"));
    java.nio.file.Path code =
        Files.writeString(
            plugin.resolve("Bucket.java"),
"""
public class Bucket extends org.apache.hadoop.fs.RawLocalFileSystem {
  public java.net.URI getUri() { return java.net.URI.create("gs:///"); }
}""");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", code.toString()))
        .isZero();
    Files.writeString(
        plugin.resolve("core-site.xml"),
        "<configuration><property><name>fs.gs.impl</name><value>Bucket</value></property></configuration>");
    TestTable source = TestTable.create(temp.resolve("source"), "id int").append("(1)");
    TestTable target = TestTable.at(temp.resolve("target"));
    try (URLClassLoader loader =
            new URLClassLoader(new URL[] {plugin.toUri().toURL()}, getClass().getClassLoader());
        Freshet freshet = Freshet.builder().plugins(loader).open()) {
      freshet.run(
          Pipeline.builder("p")
              .source(Source.delta(source.location()))
              .target(Target.delta("gs://" + target.location()))
              .key("id")
              .build());
    }
    assertThat(target.rows()).containsExactly("1");
    assertThat(
            TestSql.rows(
                "select compression from parquet_metadata("
                    + Sql.text(target.files().get(0).toString())
                    + ")"))
        .containsExactly("ZSTD");
  }

  @Test
  void namesAMissingConnector() {
    assertThatThrownBy(() -> storage.stat("nosuch:///table"))
        .hasMessageStartingWith("STORAGE_UNSUPPORTED")
        .hasMessageContaining("connector");
  }
}
