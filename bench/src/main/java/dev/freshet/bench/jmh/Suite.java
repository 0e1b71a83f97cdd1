package dev.freshet.bench.jmh;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.bench.files.Trees;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Workload;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** What all suites share: one long-lived Freshet under the memory limit, and single-shot timing. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xmx512m", "-XX:+UseSerialGC"})
public abstract class Suite {
  static final Workload WORKLOAD = Workload.fromProperties();

  final Freshet freshet = Freshet.builder().memory(Lake.MEMORY).open();
  private final Deque<Path> folders = new ArrayDeque<>();

  /** Has a folder deleted when the next one comes, or at the end. */
  Path replaceFolder(Path folder) {
    folders.forEach(Trees::delete);
    folders.clear();
    folders.add(folder);
    return folder;
  }

  Lake replaceLake(Lake lake) {
    replaceFolder(lake.folder());
    return lake;
  }

  /** Runs a pipeline, and fails unless it writes as many rows as it should. */
  RunReport run(Pipeline pipeline, RunOptions options, LongPredicate rightRowCount) {
    RunReport report = Stages.of(() -> freshet.run(pipeline, options));
    long rows = report.rowsInserted() + report.rowsUpdated();
    if (!rightRowCount.test(rows)) {
      throw new IllegalStateException(pipeline + " wrote " + rows + " rows");
    }
    return report;
  }

  /** Throws if what the iterations left behind is wrong. */
  void checkResult() {}

  @TearDown
  public void close() {
    try (freshet) {
      checkResult();
    } finally {
      folders.forEach(Trees::delete);
    }
  }
}
