package dev.freshet.bench.workload;

import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.bench.files.Trees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * One working copy of the source, the prices and the target. The source's later commits are made
 * beforehand and shown one at a time. Closing deletes the copy.
 */
public final class Lake implements AutoCloseable {
  /** The memory limit of every benchmark. */
  public static final String MEMORY = "1GB";

  /** The enrichment, which is valid in DuckDB and in Spark. */
  public static final String SQL =
      """
      select s.*, s.amount * p.price as amount_usd
      from source s
      left join prices p on p.token = s.token and p.hour = date_trunc('hour', s.block_time)""";

  private final Path folder;
  private final Path history;
  private long version = -1;

  Lake(Path folder, Path history, Path prices) {
    this.folder = folder;
    this.history = history;
    Trees.link(prices, prices());
    Trees.link(history, source());
    Trees.delete(source().resolve("_delta_log"));
    Trees.make(source().resolve("_delta_log"));
    while (version < Workload.FIRST_VERSION) {
      advance();
    }
  }

  /** The pipeline over any three tables. */
  public static Pipeline enrich(Path source, Path prices, Target target) {
    return enrich(source.toString(), prices.toString(), target);
  }

  private static Pipeline enrich(String source, String prices, Target target) {
    return Pipeline.builder("transfers")
        .source(Source.delta(source))
        .lookup("prices", Lookup.delta(prices))
        .sql(SQL)
        .target(target)
        .key("block_month", "unique_key")
        .build();
  }

  /** The pipeline over this copy. */
  public Pipeline pipeline() {
    return pipeline(folder.toString());
  }

  /** The pipeline over the copy in a folder or a bucket. */
  public static Pipeline pipeline(String lake) {
    Target target = Target.delta(lake + "/target").partitionBy("block_month");
    return enrich(lake + "/source", lake + "/prices", target);
  }

  /** Writes the same pipeline as a file. */
  public Path pipelineFile() {
    return writePipeline(folder, ".");
  }

  /** Writes {@code transfers.yaml} into a folder, for the copy at a location. */
  public static Path writePipeline(Path folder, String lake) {
    String yaml =
        """
        name: transfers
        source: {delta: "%1$s/source"}
        lookups:
          prices: {delta: "%1$s/prices"}
        target: {delta: "%1$s/target", partition_by: [block_month]}
        key: [block_month, unique_key]
        sql: |
        """
                .formatted(lake)
            + SQL.indent(2);
    try {
      return Files.writeString(folder.resolve("transfers.yaml"), yaml);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Commits the source's next change. */
  public void advance() {
    version++;
    try {
      Files.createLink(
          TableWriter.logFile(source(), version, "json"),
          TableWriter.logFile(history, version, "json"));
      Path checkpoint = TableWriter.logFile(history, version, "checkpoint.parquet");
      if (Files.exists(checkpoint)) {
        Files.createLink(TableWriter.logFile(source(), version, "checkpoint.parquet"), checkpoint);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The source's newest version. */
  public long version() {
    return version;
  }

  public Path folder() {
    return folder;
  }

  public Path source() {
    return folder.resolve("source");
  }

  public Path prices() {
    return folder.resolve("prices");
  }

  public Path target() {
    return folder.resolve("target");
  }

  @Override
  public void close() {
    Trees.delete(folder);
  }
}
