package dev.freshet.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.StorageHook;
import dev.freshet.Target;
import dev.freshet.bench.workload.Change;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import dev.freshet.bench.workload.Workload;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.storage.Storages;
import dev.freshet.internal.storage.Traffic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Counts what the benchmark's {@code tail} change costs on S3. It uploads gigabytes at scale 1. */
@org.junit.jupiter.api.condition.EnabledIfSystemProperty(named = "bench.scale", matches = ".+")
class S3TrafficTest {
  private static final int CHANGES = 6;

  private final String bucket = S3Server.newBucket();
  private final Set<String> uploaded = new HashSet<>();
  private Storage storage;

  @Test
  void tailFetchesLittleWhenColdAndAsksLittleWhenWarm() throws IOException {
    Pipeline pipeline =
        Pipeline.builder("transfers")
            .source(Source.delta(bucket + "/source"))
            .lookup("prices", Lookup.delta(bucket + "/prices"))
            .sql(Lake.SQL)
            .target(Target.delta(bucket + "/target").partitionBy("block_month"))
            .key("block_month", "unique_key")
            .build();
    try (Lake lake = Workload.fromProperties().loaded(Layout.PLAIN, Change.TAIL, CHANGES, 0);
        Storage store = Storages.open(S3Server.settings())) {
      upload(lake, store);
      try (Freshet loader = open()) {
        loader.run(pipeline);
      }
      long partition =
          store.walk(bucket + "/target/block_month=2024-12-01").stream()
              .mapToLong(FileInfo::size)
              .sum();
      System.out.println("bytes in the touched partition: " + partition);
      try (Freshet freshet = open()) {
        for (int change = 0; change < CHANGES; change++) {
          lake.advance();
          upload(lake, store);
          Traffic before = storage.traffic();
          RunReport report = freshet.run(pipeline);
          Traffic spent = storage.traffic().since(before);
          System.out.println((change == 0 ? "cold: " : "warm: ") + spent);
          assertThat(report.rowsInserted()).isEqualTo(284);
          assertThat(report.rowsUpdated()).isEqualTo(122);
          assertThat(change == 0 ? spent.bytesRead() : spent.requests())
              .isLessThan(change == 0 ? partition / 5 : 40);
        }
      }
    }
  }

  private Freshet open() {
    Freshet.Builder builder = Freshet.builder();
    S3Server.settings().forEach(builder::storage);
    return StorageHook.wrap(builder, real -> storage = real).open();
  }

  private void upload(Lake lake, Storage store) throws IOException {
    for (Path table : List.of(lake.source(), lake.prices())) {
      for (FileInfo file : store.walk(table.toString())) {
        if (uploaded.add(file.location())) {
          store.replace(
              bucket + file.location().substring(lake.folder().toString().length()),
              store.read(file.location()));
        }
      }
    }
  }
}
