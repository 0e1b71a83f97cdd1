package dev.freshet.bench.compare;

import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.Checkout;
import dev.freshet.bench.peers.PeerProcess;
import dev.freshet.bench.workload.Lake;
import java.nio.file.Path;
import java.util.List;

/** Freshet as a library in a long-lived JVM. */
final class WarmFreshet implements Contender {
  static final String NAME = "Freshet";

  private final Path folder = Trees.temporary("freshet-worker-");
  private final PeerProcess process =
      new PeerProcess(
          new ProcessBuilder(
              Checkout.java(),
              "-Xmx512m",
              "-XX:+UseSerialGC",
              "-cp",
              System.getProperty("java.class.path"),
              FreshetWorker.class.getName()),
          folder.resolve("freshet.log"));

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public ProcessHandle process() {
    return process.handle();
  }

  @Override
  public void open(Lake lake) {
    ask("run", lake);
  }

  @Override
  public void catchUp(Lake lake, long after) {
    ask("run", lake);
  }

  /** Sends one of {@link FreshetWorker}'s commands. */
  void ask(String command, Lake lake) {
    process.ask(List.of(command, lake.folder().toString()));
  }

  @Override
  public void close() {
    process.close();
    Trees.delete(folder);
  }
}
