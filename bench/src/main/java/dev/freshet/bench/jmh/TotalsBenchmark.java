package dev.freshet.bench.jmh;

import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.RunReport;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.bench.workload.Change;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.Warmup;

/** Daily totals for each token after a {@code tail} change, beside computing them all. */
@Warmup(iterations = 3)
@Measurement(iterations = 3)
public class TotalsBenchmark extends Suite {
  private final Lake lake = replaceLake(WORKLOAD.loaded(Layout.PLAIN, Change.TAIL, 120, 0));
  private int builds;

  @Setup
  public void load() {
    freshet.run(totals("totals"));
  }

  @Setup(Level.Iteration)
  public void commitChange() {
    lake.advance();
  }

  @Benchmark
  public RunReport afterTail() {
    return run(
        totals("totals"),
        RunOptions.defaults(),
        rows -> rows > 0 && rows <= WORKLOAD.rowsOf(Change.TAIL));
  }

  @Benchmark
  @Warmup(iterations = 0)
  public RunReport fullRecompute() {
    return run(totals("totals-" + ++builds), RunOptions.defaults(), rows -> rows > 0);
  }

  @Override
  void checkResult() {
    if (!freshet.verify(totals("totals")).matches()) {
      throw new IllegalStateException("the totals differ from a full recompute");
    }
  }

  private Pipeline totals(String table) {
    return Pipeline.builder("totals")
        .source(Source.delta(lake.source().toString()))
        .sql(
            """
            select date_trunc('day', block_time) as day, token, count(*) as transfers, sum(amount) as amount
            from source group by all""")
        .target(Target.delta(lake.folder().resolve(table).toString()))
        .strategy("recompute")
        .option("group_by", Map.of("day", "date_trunc('day', block_time)", "token", "token"))
        .build();
  }
}
