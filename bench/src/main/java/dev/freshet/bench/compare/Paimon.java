package dev.freshet.bench.compare;

import dev.freshet.bench.files.Trees;
import dev.freshet.bench.peers.Checkout;
import dev.freshet.bench.peers.PeerProcess;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Workload;
import dev.freshet.fixtures.TestTable;
import dev.freshet.spi.Sql;
import java.nio.file.Path;
import java.util.List;

/** Apache Paimon, embedded. It is handed the finished rows, so only its upsert is timed. */
final class Paimon implements Contender {
  static final String NAME = "Paimon 1.3.1";

  private final Workload workload;
  private final Path folder = Trees.temporary("freshet-paimon-");
  private final PeerProcess process =
      new PeerProcess(
          new ProcessBuilder(
              Checkout.java(),
              "-Xmx4g",
              "-Djava.io.tmpdir=" + folder,
              "-cp",
              System.getProperty("java.class.path"),
              PaimonWorker.class.getName()),
          folder.resolve("paimon.log"));

  Paimon(Workload workload) {
    this.workload = workload;
  }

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
    Path loaded =
        workload.cached(
            "paimon",
            warehouse -> {
              ask("open", warehouse);
              ask("load", "from " + TestTable.at(lake.target()).relation());
              ask("close", "");
            });
    Path warehouse = Trees.link(loaded, lake.folder().resolve("paimon"));
    // Paimon overwrites these hints in place, which would reach the cache through the links.
    Trees.files(warehouse).stream()
        .filter(file -> file.endsWith("LATEST") || file.endsWith("EARLIEST"))
        .forEach(Trees::delete);
    ask("open", warehouse);
  }

  @Override
  public void getReady(Lake lake) {
    ask(
        "hold",
        Sql.of(
                """
                with source as (from {changes} where _change_type in ('insert', 'update_postimage')),
                  prices as (from {prices})
                {sql}""")
            .with("changes", TestTable.at(lake.source()).changeRelation(lake.version()))
            .with("prices", TestTable.at(lake.prices()).relation())
            .with("sql", Lake.SQL)
            .build());
  }

  @Override
  public void catchUp(Lake lake, long after) {
    ask("upsert", "");
  }

  @Override
  public String rows(Lake lake) {
    Path file = lake.folder().resolve("paimon.parquet");
    ask("export", file);
    return "read_parquet(" + Sql.text(file.toString()) + ")";
  }

  private void ask(String command, Object argument) {
    process.ask(List.of(command, argument.toString()));
  }

  @Override
  public void close() {
    process.close();
    Trees.delete(folder);
  }
}
