package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.Storages;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LocalStorageTest extends StorageContract {
  @Override
  Map<String, String> settings() {
    return Map.of();
  }

  @Override
  String newRoot() {
    return Locations.of(temp.resolve("root"));
  }

  @Test
  void refusesBadSettingsWithoutShowingTheirValues() {
    Map.of(
            "s3.endpont",
            "hunter2",
            "s3.endpoint",
            "hunter2:9000",
            "s3.path_style",
            "hunter2",
            "cache.size",
            "hunter2",
            "s3.secret_key",
            "hunter2")
        .forEach(
            (name, value) ->
                assertThatThrownBy(() -> Storages.open(Map.of(name, value)))
                    .hasMessageStartingWith("INVALID_ARGUMENT")
                    .hasMessageContaining(name)
                    .hasMessageNotContaining("hunter2"));
  }
}
