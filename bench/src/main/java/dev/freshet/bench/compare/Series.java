package dev.freshet.bench.compare;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The timed runs of one engine in one case, and the checksum of each table that it left. */
record Series(String name, List<Sample> samples, List<String> checksums) {
  double median(ToDoubleFunction<Sample> figure) {
    double[] sorted = samples.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  double mean(ToDoubleFunction<Sample> figure) {
    return samples.stream().mapToDouble(figure).average().orElseThrow();
  }

  double max(ToDoubleFunction<Sample> figure) {
    return samples.stream().mapToDouble(figure).max().orElseThrow();
  }

  double wall() {
    return median(Sample::wallMillis);
  }

  /** A mean, because the system counts CPU time in ticks of 10 ms. */
  double cpu() {
    return mean(Sample::cpuMillis);
  }

  Series named(String other) {
    return new Series(other, samples, checksums);
  }

  Series slice(String other, int from, int until) {
    return new Series(other, samples.subList(from, until), checksums);
  }

  /** Fails unless all left the same rows. */
  static List<Series> agreeing(List<Series> all) {
    if (all.stream().map(Series::checksums).distinct().count() != 1) {
      throw new IllegalStateException(
          "the results differ: "
              + all.stream().map(one -> one.name + " " + one.checksums).toList());
    }
    return all;
  }
}
