package dev.freshet.acceptance;

import io.delta.kernel.Scan;
import io.delta.kernel.Table;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.internal.InternalScanFileUtils;
import io.delta.kernel.internal.data.ScanStateRow;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/** Reads a table with Delta Kernel's own Parquet reader, as a second opinion on DuckDB's. */
final class KernelReader {
  private KernelReader() {}

  /** Writes the live rows, as Kernel decodes them, to plain Parquet files in a new folder. */
  static Path copyOf(Path table, Path folder) {
    Engine engine = DefaultEngine.create(new Configuration());
    Scan scan =
        Table.forPath(engine, table.toString()).getLatestSnapshot(engine).getScanBuilder().build();
    Row state = scan.getScanState(engine);
    try {
      for (FilteredColumnarBatch files : scan.getScanFiles(engine).toInMemoryList()) {
        for (Row file : files.getRows().toInMemoryList()) {
          CloseableIterator<FileReadResult> stored =
              engine
                  .getParquetHandler()
                  .readParquetFiles(
                      Utils.singletonCloseableIterator(
                          InternalScanFileUtils.getAddFileStatus(file)),
                      ScanStateRow.getPhysicalDataReadSchema(state),
                      Optional.empty());
          engine
              .getParquetHandler()
              .writeParquetFiles(
                  folder.toString(),
                  Scan.transformPhysicalData(
                      engine, state, file, stored.map(FileReadResult::getData)),
                  List.of())
              .toInMemoryList();
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return folder;
  }
}
