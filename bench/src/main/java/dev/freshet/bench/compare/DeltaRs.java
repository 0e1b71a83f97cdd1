package dev.freshet.bench.compare;

import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.Checkout;
import dev.freshet.bench.peers.PeerProcess;
import dev.freshet.bench.workload.Lake;
import java.nio.file.Path;
import java.util.Map;

/** The {@code deltalake} Python package, driven by {@code bench/delta_rs_peer.py}. */
final class DeltaRs implements Contender {
  static final String NAME = "delta-rs";

  private final Path folder = Trees.temporary("freshet-delta-rs-");
  private final PeerProcess process;
  private final String version;

  DeltaRs(Path python) {
    Path script = Checkout.root().resolve("bench/delta_rs_peer.py");
    process =
        new PeerProcess(
            new ProcessBuilder(python.toString(), script.toString()),
            folder.resolve("delta-rs.log"));
    version = process.ask(Map.of()).path("version").asText();
  }

  @Override
  public String name() {
    return NAME + " " + version;
  }

  @Override
  public ProcessHandle process() {
    return process.handle();
  }

  @Override
  public void open(Lake lake) {
    process.ask(Map.of("lake", lake.folder().toString()));
  }

  @Override
  public void catchUp(Lake lake, long after) {
    process.ask(Map.of("first", after + 1, "last", lake.version()));
  }

  @Override
  public void close() {
    process.close();
    Trees.delete(folder);
  }
}
