package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Hadoop's Azure connector against Azurite, which has the Blob API and a flat namespace. */
@EnabledIfEnvironmentVariable(named = "FRESHET_TEST_AZURITE", matches = "127\\.0\\.0\\.1:\\d+")
class AzureStorageTest extends ConnectorContract {
  private static final String KEY = "hadoop.fs.azure.account.key";

  @Override
  Map<String, String> settings() {
    return Map.of(
        "hadoop.fs.azure.abfs.endpoint",
        System.getenv("FRESHET_TEST_AZURITE"),
        "hadoop.fs.azure.account.auth.type",
        "SharedKey",
        KEY,
        System.getenv("FRESHET_TEST_AZURITE_KEY"),
        "hadoop.fs.azure.account.hns.enabled",
        "false",
        "hadoop.fs.azure.fns.account.service.type",
        "BLOB",
        "hadoop.fs.azure.always.use.https",
        "false",
        // Its default client starts only with TLS.
        "hadoop.fs.azure.networking.library",
        "JDK_HTTP_URL_CONNECTION",
        "hadoop.fs.azure.metrics.collection.enabled",
        "false",
        "hadoop.fs.azure.createRemoteFileSystemDuringInitialization",
        "true");
  }

  /** The connector takes the account from the host, and sends each request to the endpoint. */
  @Override
  String newRoot() {
    return "abfs://" + UUID.randomUUID() + "@freshet.dfs.core.windows.net/lake";
  }

  @Test
  void aWrongKeyIsNoOutage() throws IOException {
    storage.replace(root + "/a", bytes("a"));
    Map<String, String> settings = new HashMap<>(settings());
    settings.put(KEY, "d3Jvbmc=");
    settings.remove("hadoop.fs.azure.createRemoteFileSystemDuringInitialization");
    try (Storage stranger =
        Storages.open(settings, Locations.of(temp.resolve("other")), connectors())) {
      assertThatThrownBy(() -> stranger.list(root, ""))
          .hasMessageStartingWith("STORAGE_UNSUPPORTED");
    }
  }
}
