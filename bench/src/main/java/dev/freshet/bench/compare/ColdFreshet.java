package dev.freshet.bench.compare;

import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.PeerProcess;
import dev.freshet.bench.workload.Lake;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A new {@code ./freshet run} for each change. A shell that stays alive starts it, because the
 * system adds an ended process's counters to its parent's.
 */
final class ColdFreshet implements Contender {
  private static final String LOOP =
      """
      while read -r request; do
        "$0" run transfers.yaml "$@" </dev/null >&2 || exit
        echo '{}'
      done""";

  private final Path folder = Trees.temporary("freshet-cold-");
  private final Build build;
  private final Store store;
  private final PeerProcess shell;

  ColdFreshet(Build build, Store store) {
    this.build = build;
    this.store = store;
    List<String> command =
        new ArrayList<>(
            List.of("sh", "-c", LOOP, build.launcher().toString(), "--memory", Lake.MEMORY));
    store.assignments().forEach(setting -> command.addAll(List.of("--storage", setting)));
    shell =
        new PeerProcess(
            new ProcessBuilder(command).directory(folder.toFile()), folder.resolve("freshet.log"));
  }

  @Override
  public String name() {
    return build.name();
  }

  @Override
  public ProcessHandle process() {
    return shell.handle();
  }

  /** The first start builds the command, if need be. */
  @Override
  public void open(Lake lake) {
    build.adopt(lake);
    Lake.writePipeline(folder, lake.folder().toString());
    shell.ask("run");
    Lake.writePipeline(folder, store.locationOf(lake));
  }

  @Override
  public void getReady(Lake lake) {
    store.show(lake);
  }

  @Override
  public void catchUp(Lake lake, long after) {
    shell.ask("run");
  }

  @Override
  public void close() {
    shell.close();
    Trees.delete(folder);
  }
}
