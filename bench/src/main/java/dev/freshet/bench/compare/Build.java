package dev.freshet.bench.compare;

import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.Checkout;
import dev.freshet.bench.peers.Release;
import dev.freshet.bench.workload.Lake;
import java.nio.file.Path;

/** The Freshet that is measured: this checkout's, or the first release. */
record Build(String name, String classPath, Path launcher) {
  static final String CURRENT = "Freshet";
  static final String RELEASED = "Freshet, first release";

  static Build current() {
    return new Build(
        CURRENT, System.getProperty("java.class.path"), Checkout.root().resolve("freshet"));
  }

  static Build released() {
    Release release = Release.first();
    return new Build(RELEASED, release.classPath(), release.launcher());
  }

  /** The cached target is this checkout's work, so a release loads its own. */
  void adopt(Lake lake) {
    if (name.equals(RELEASED)) {
      Trees.delete(lake.target());
    }
  }
}
