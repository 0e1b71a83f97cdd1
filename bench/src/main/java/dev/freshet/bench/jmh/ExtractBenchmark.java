package dev.freshet.bench.jmh;

import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.bench.files.Trees;
import dev.freshet.bench.workload.Customers;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;

/** An extract with 0.1% of its rows changed is compared with the one before. */
@Warmup(iterations = 2)
@Measurement(iterations = 10)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up.
public class ExtractBenchmark extends Suite {
  @Param({"2", "50"})
  public int load;

  /** Or {@code csv}. */
  @Param("parquet")
  public String format;

  /** Multiplies the rows: 10 gives 20 million. */
  @Param("1")
  public int factor;

  private Pipeline pipeline;
  private long changedRows;

  @Setup(Level.Iteration)
  public void copyLog() {
    Customers customers = WORKLOAD.customers(factor);
    Path log = Trees.link(customers.logAfter(load - 1, format), replaceFolder(WORKLOAD.scratch()));
    pipeline = Customers.pipeline(customers.extract(load, format), log);
    changedRows = customers.changedRows(load);
  }

  @Benchmark
  public RunReport diff() {
    return run(pipeline, Customers.asOf(load), rows -> rows == changedRows);
  }
}
