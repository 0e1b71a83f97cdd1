package dev.freshet.bench.compare;

import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.Checkout;
import dev.freshet.bench.peers.PeerProcess;
import dev.freshet.bench.workload.Lake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Freshet as a library in a long-lived JVM. */
final class WarmFreshet implements Contender {
  static final String NAME = Build.CURRENT;

  private final Path folder = Trees.temporary("freshet-worker-");
  private final Build build;
  private final Store store;
  private final PeerProcess process;

  WarmFreshet() {
    this(Build.current(), Store.LOCAL);
  }

  WarmFreshet(Build build, Store store) {
    this.build = build;
    this.store = store;
    List<String> command =
        new ArrayList<>(
            List.of(Checkout.java(), "-Xmx512m", "-XX:+UseSerialGC", "-cp", build.classPath()));
    command.add(FreshetWorker.class.getName());
    command.addAll(store.assignments());
    process = new PeerProcess(new ProcessBuilder(command), folder.resolve("freshet.log"));
  }

  @Override
  public String name() {
    return build.name();
  }

  @Override
  public ProcessHandle process() {
    return process.handle();
  }

  @Override
  public void open(Lake lake) {
    build.adopt(lake);
    ask("run", lake);
  }

  @Override
  public void getReady(Lake lake) {
    store.show(lake);
  }

  @Override
  public void catchUp(Lake lake, long after) {
    process.ask(List.of("run", store.locationOf(lake)));
  }

  /** Sends one of {@link FreshetWorker}'s commands, for the tables on the local disk. */
  void ask(String command, Lake lake) {
    process.ask(List.of(command, lake.folder().toString()));
  }

  @Override
  public void close() {
    process.close();
    Trees.delete(folder);
  }
}
