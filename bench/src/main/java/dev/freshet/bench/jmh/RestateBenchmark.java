package dev.freshet.bench.jmh;

import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.bench.workload.Change;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import dev.freshet.fixtures.TestTable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/** One hour's prices are revised, beside a full recompute of the same target. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class RestateBenchmark extends Suite {
  private Lake lake;
  private int hours;
  private long rowsOfHour;

  @Setup(Level.Iteration)
  public void reviseAnHour(BenchmarkParams benchmark) {
    if (benchmark.getBenchmark().endsWith("fullRecompute")) {
      lake = replaceLake(WORKLOAD.unloaded());
      return;
    }
    if (hours == 0) {
      lake = replaceLake(WORKLOAD.loaded(Layout.PLAIN, Change.TAIL, 2, 0));
      freshet.run(lake.pipeline());
    }
    String hour =
        "timestamptz '" + WORKLOAD.recentHistory() + "' + interval " + 31 * ++hours + " hours";
    TestTable.at(lake.prices()).update("price = price + 1", "hour = " + hour);
    rowsOfHour =
        Long.parseLong(
            TestTable.at(lake.source())
                .query(
                    "select count(*) from t where block_time >= %1$s and block_time < %1$s + interval 1 hour"
                        .formatted(hour))
                .get(0));
  }

  @Benchmark
  @Warmup(iterations = 5)
  @Measurement(iterations = 5)
  public RunReport revisedHour() {
    return run(lake.pipeline(), RunOptions.defaults(), rows -> rows == rowsOfHour);
  }

  @Benchmark
  @Warmup(iterations = 0)
  @Measurement(iterations = 1)
  public RunReport fullRecompute() {
    return run(lake.pipeline(), RunOptions.defaults(), rows -> rows == WORKLOAD.rows());
  }
}
