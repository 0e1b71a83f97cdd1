package dev.freshet.bench.compare;

import java.util.List;

/**
 * One case's figures, and where and when they were measured.
 *
 * @param setting the scale, the seed and the hardware; results merge only if it is the same
 */
record Result(String name, String setting, String date, List<Series> series) {
  Series get(String engine) {
    return series.stream().filter(one -> one.name().equals(engine)).findFirst().orElseThrow();
  }

  /** The engines other than Freshet. */
  List<Series> peers() {
    return series.stream().filter(one -> !one.name().startsWith(WarmFreshet.NAME)).toList();
  }
}
