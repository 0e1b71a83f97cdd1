package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.Map;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Google's connector against {@link GcsServer}. */
@EnabledIfEnvironmentVariable(named = ConnectorContract.CONNECTORS, matches = ".+")
class GcsStorageTest extends ConnectorContract {
  private static final Logger CHATTER = Logger.getLogger("com.google.cloud.hadoop");
  private static GcsServer server;

  @BeforeAll
  static void listen() throws IOException {
    CHATTER.setLevel(Level.OFF);
    server = new GcsServer();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  /** Settings that leave the connector nothing to look up elsewhere. */
  @Override
  Map<String, String> settings() {
    return Map.of(
        "hadoop.fs.gs.storage.root.url", server.url(),
        "hadoop.fs.gs.auth.type", "UNAUTHENTICATED",
        "hadoop.fs.gs.project.id", "test",
        "hadoop.fs.gs.client.type", "HTTP_API_CLIENT",
        "hadoop.fs.gs.metrics.sink", "NONE",
        "hadoop.fs.gs.hierarchical.namespace.folders.enable", "false",
        "hadoop.fs.gs.max.requests.per.batch", "1");
  }

  @Override
  String newRoot() {
    return "gs://lake/" + UUID.randomUUID();
  }

  @Test
  void aWriterThatComesInDuringTheUploadWins() throws IOException {
    server.beforeNextUploadEnds(name -> server.put(name, bytes("theirs")));
    assertThatThrownBy(() -> storage.create(root + "/0.json", bytes("ours")))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(storage.read(root + "/0.json")).isEqualTo(bytes("theirs"));
  }

  @Test
  void aRetryThatMeetsItsOwnFirstTryHasWon() throws IOException {
    server.beforeNextUploadEnds(name -> server.put(name, bytes("ours")));
    storage.create(root + "/0.json", bytes("ours"));
    assertThat(storage.read(root + "/0.json")).isEqualTo(bytes("ours"));
  }
}
