package dev.freshet.bench.jmh;

import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.bench.workload.Change;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The whole merge, from the log to the commit, for each kind of change. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class MergeBenchmark extends Suite {
  private static final int TAILS = 120;
  private static final int SCATTERS = 8;

  private Lake lake;
  private int iterations;

  @Setup(Level.Iteration)
  public void commitChange(BenchmarkParams benchmark) {
    int all = benchmark.getWarmup().getCount() + benchmark.getMeasurement().getCount();
    if (benchmark.getBenchmark().endsWith("bulk")) {
      open(WORKLOAD.loaded(Layout.PLAIN, Change.BULK, 1, iterations + 1));
    } else if (iterations == 0) {
      open(
          WORKLOAD.loaded(
              Layout.PLAIN,
              benchmark.getBenchmark().endsWith("tail") ? Change.TAIL : Change.SCATTERED,
              all,
              0));
    }
    iterations++;
    lake.advance();
  }

  @Benchmark
  @Warmup(iterations = TAILS - 20)
  @Measurement(iterations = 20)
  public RunReport tail() {
    return merge(Change.TAIL);
  }

  @Benchmark
  @Warmup(iterations = SCATTERS - 5)
  @Measurement(iterations = 5)
  public RunReport scattered() {
    return merge(Change.SCATTERED);
  }

  @Benchmark
  @Warmup(iterations = 1)
  @Measurement(iterations = 2)
  public RunReport bulk() {
    return merge(Change.BULK);
  }

  private void open(Lake next) {
    lake = replaceLake(next);
    freshet.run(lake.pipeline());
  }

  private RunReport merge(Change change) {
    return run(lake.pipeline(), RunOptions.defaults(), rows -> rows == WORKLOAD.rowsOf(change));
  }
}
