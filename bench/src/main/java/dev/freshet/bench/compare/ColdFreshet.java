package dev.freshet.bench.compare;

import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.Checkout;
import dev.freshet.bench.peers.PeerProcess;
import dev.freshet.bench.workload.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A new {@code ./freshet run} for each change. A shell that stays alive starts it, because the
 * system adds an ended process's counters to its parent's.
 */
final class ColdFreshet implements Contender {
  private static final String LOOP =
      """
      while read -r request; do
        "$0" run current/transfers.yaml --memory "$1" </dev/null >&2 || exit
        echo '{}'
      done""";

  private final Path folder = Trees.temporary("freshet-cold-");
  private final PeerProcess shell =
      new PeerProcess(
          new ProcessBuilder(
                  "sh", "-c", LOOP, Checkout.root().resolve("freshet").toString(), Lake.MEMORY)
              .directory(folder.toFile()),
          folder.resolve("freshet.log"));

  @Override
  public String name() {
    return WarmFreshet.NAME;
  }

  @Override
  public ProcessHandle process() {
    return shell.handle();
  }

  /** The first start builds the command, if need be. */
  @Override
  public void open(Lake lake) {
    try {
      Files.deleteIfExists(folder.resolve("current"));
      Files.createSymbolicLink(folder.resolve("current"), lake.pipelineFile().getParent());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    shell.ask("run");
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
