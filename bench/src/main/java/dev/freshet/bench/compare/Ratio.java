package dev.freshet.bench.compare;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * A measured ratio beside its goal.
 *
 * @param limit the least that it must reach, or the most that it may, as the aim lies above or
 *     below
 */
record Ratio(String what, double measured, double limit, double aim) {

  String verdict() {
    int sign = aim >= limit ? 1 : -1;
    if (sign * (measured - aim) >= 0) {
      return "aim met";
    }
    return sign * (measured - limit) >= 0 ? "reached" : "MISSED";
  }

  static List<Ratio> of(Case chosen, Result result) {
    return switch (chosen) {
      case TAIL -> tail(result);
      case SCATTERED -> List.of(lead("scattered", result, result.peers(), 90, 150));
      case BULK -> List.of(lead("bulk", result, result.peers(), 13, 20));
      case COLD ->
          List.of(
              lead("cold process on tail", result, result.peers(), 8, 15),
              gain("cold process on tail, times faster", result, "", Sample::wallMillis, 1.4, 2.5),
              gain(
                  "cold process on tail, times fewer bytes", result, "", Sample::bytesRead, 8, 30));
      case S3 ->
          List.of(
              gain("tail on slow S3, times faster", result, "", Sample::wallMillis, 2, 3),
              gain(
                  "cold process on slow S3, times faster",
                  result,
                  Cases.COLD_SUFFIX,
                  Sample::wallMillis,
                  2,
                  3));
      case FIRST_LOAD ->
          List.of(
              cost(
                  "first load",
                  result,
                  WarmFreshet.NAME,
                  Cases.PLAIN_COPY,
                  "a plain COPY",
                  1.4,
                  1.1),
              cost(
                  "first load",
                  result,
                  WarmFreshet.NAME,
                  Cases.FLAT_COPY,
                  "a COPY into one file",
                  1.25,
                  1.1));
      case HISTORY ->
          List.of(
              cost(
                  "tail with ten times the history",
                  result,
                  Cases.LARGER,
                  WarmFreshet.NAME,
                  "four months",
                  1.3,
                  1.1));
      case SMALL_FILES ->
          List.of(
              cost(
                  "tail on small files",
                  result,
                  Cases.LARGER,
                  WarmFreshet.NAME,
                  "large files",
                  2,
                  1.3));
      case LOOKBACK -> lookback(result.get(WarmFreshet.NAME), result.peers().get(0));
      case SOAK ->
          List.of(
              new Ratio(
                  "the soak's last runs, times its early ones",
                  result.get(Cases.LATE).mean(Sample::wallMillis)
                      / result.get(Cases.EARLY).mean(Sample::wallMillis),
                  1.5,
                  1.1),
              cost(
                  "scan after the soak",
                  result,
                  Cases.SCAN_SOAKED,
                  Cases.SCAN_FRESH,
                  "a fresh build",
                  1.3,
                  1.1));
      case CLUSTER ->
          OnCluster.EXECUTORS.stream().map(executors -> onCluster(result, executors)).toList();
    };
  }

  private static List<Ratio> tail(Result result) {
    Series paimon = result.get(Paimon.NAME);
    List<Series> onDelta = result.peers().stream().filter(peer -> !peer.equals(paimon)).toList();
    return List.of(
        lead("tail", result, onDelta, 55, 100),
        lead("tail", result, List.of(paimon), 1.3, 2.5),
        gain("tail, times faster", result, "", Sample::wallMillis, 1, 2),
        cost(
            "tail with a change feed",
            result,
            Cases.CHANGE_FEED,
            WarmFreshet.NAME,
            "without",
            1.3,
            1.1));
  }

  /** The first release's figure over this build's. */
  private static Ratio gain(
      String what,
      Result result,
      String suffix,
      ToDoubleFunction<Sample> figure,
      double limit,
      double aim) {
    return new Ratio(
        what + " than the first release",
        result.get(Build.RELEASED + suffix).median(figure)
            / result.get(Build.CURRENT + suffix).median(figure),
        limit,
        aim);
  }

  private static Ratio lead(
      String what, Result result, List<Series> peers, double limit, double aim) {
    Series peer = Collections.min(peers, Comparator.comparingDouble(Series::wall));
    return new Ratio(
        what + ", times faster than " + peer.name(),
        peer.wall() / result.get(WarmFreshet.NAME).wall(),
        limit,
        aim);
  }

  private static Ratio cost(
      String what,
      Result result,
      String series,
      String base,
      String baseName,
      double limit,
      double aim) {
    return new Ratio(
        what + ", times " + baseName,
        result.get(series).wall() / result.get(base).wall(),
        limit,
        aim);
  }

  private static List<Ratio> lookback(Series freshet, Series spark) {
    return List.of(
        new Ratio("tail, times less CPU than a lookback", spark.cpu() / freshet.cpu(), 50, 200),
        new Ratio(
            "tail, times fewer bytes read than a lookback",
            spark.median(Sample::bytesRead) / freshet.median(Sample::bytesRead),
            12,
            200));
  }

  private static Ratio onCluster(Result result, int executors) {
    String spark = OnCluster.name(SparkMerge.NAME, "bulk", executors);
    String freshet = OnCluster.name(WarmFreshet.NAME, "bulk", executors);
    return new Ratio(
        freshet + ", times faster than Spark",
        result.get(spark).wall() / result.get(freshet).wall(),
        2,
        2);
  }
}
