package dev.freshet.internal.table.delta;

import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.MetricsReporter;
import java.util.List;

/** Kernel's default engine would turn each report into JSON, even where nothing is logged. */
final class QuietEngine extends DefaultEngine {
  QuietEngine(StorageIo io) {
    super(io);
  }

  @Override
  public List<MetricsReporter> getMetricsReporters() {
    return List.of();
  }
}
