package dev.freshet.bench.jmh;

import static java.util.Objects.requireNonNull;

import dev.freshet.RunReport;
import dev.freshet.bench.files.Proc;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * Reports each stage of a run, and what the run read and wrote, as secondary results. The stages
 * are timed inside real runs, so they have the caches and inputs that they have in use.
 */
public final class Stages implements InternalProfiler {
  private static final AtomicReference<List<ScalarResult>> LAST = new AtomicReference<>(List.of());

  /** Makes a run the one that this iteration reports. */
  static RunReport of(Supplier<RunReport> run) {
    long readBefore = procField("io", "rchar:");
    RunReport report = run.get();
    List<ScalarResult> results = new ArrayList<>();
    results.add(result("read", (procField("io", "rchar:") - readBefore) / 1e6, "MB"));
    results.add(result("read.reported", report.bytesRead() / 1e6, "MB"));
    results.add(result("written", report.bytesWritten() / 1e6, "MB"));
    results.add(
        result("rows.written", (double) (report.rowsInserted() + report.rowsUpdated()), "rows"));
    results.add(result("files.probed", (double) report.filesProbed(), "files"));
    results.add(
        new ScalarResult(
            "peak", procField("status", "VmHWM:") * 1024 / 1e6, "MB", AggregationPolicy.MAX));
    report
        .stages()
        .forEach(
            (stage, time) -> results.add(result("stage." + stage, time.toNanos() / 1e6, "ms")));
    LAST.set(results);
    return report;
  }

  @Override
  public String getDescription() {
    return "The stages of a Freshet run";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    LAST.set(List.of());
  }

  @Override
  public Collection<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    return requireNonNull(LAST.get());
  }

  private static ScalarResult result(String name, double value, String unit) {
    return new ScalarResult(name, value, unit, AggregationPolicy.AVG);
  }

  private static long procField(String file, String label) {
    return Proc.number(ProcessHandle.current(), file, label);
  }
}
