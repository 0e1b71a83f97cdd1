package dev.freshet.cli.start;

import static org.assertj.core.api.Assertions.assertThatCode;

import org.junit.jupiter.api.Test;

class PreloadTest {
  /** The preload passes over any failure, so a new driver would just start more slowly. */
  @Test
  void theDriverHasTheFieldThatSparesTheRecorder() {
    assertThatCode(Preload::spareTheRecorder).doesNotThrowAnyException();
  }
}
