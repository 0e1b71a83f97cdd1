package dev.freshet.bench.compare;

import dev.freshet.bench.peers.S3Proxy;
import dev.freshet.bench.workload.Lake;
import java.util.List;
import java.util.Map;

/** The way to a lake's tables: the local disk, or an S3 server that has its folder as a bucket. */
record Store(Map<String, String> settings) {
  static final Store LOCAL = new Store(Map.of());

  String locationOf(Lake lake) {
    return settings.isEmpty() ? lake.folder().toString() : "s3://" + lake.folder().getFileName();
  }

  /** Shows the lake's newest files. */
  void show(Lake lake) {
    if (!settings.isEmpty()) {
      S3Proxy.adopt(lake.folder());
    }
  }

  List<String> assignments() {
    return settings.entrySet().stream().map(one -> one.getKey() + "=" + one.getValue()).toList();
  }
}
