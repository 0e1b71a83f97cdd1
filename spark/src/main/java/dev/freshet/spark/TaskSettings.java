package dev.freshet.spark;

import java.io.Serializable;
import java.util.Map;
import org.apache.spark.SparkConf;

/** What each task's engine may use. */
record TaskSettings(long memoryBytes, int threads, Map<String, String> storage)
    implements Serializable {
  private static final long MIB = 1 << 20;
  private static final long LEAST_MEMORY = 256 * MIB;
  private static final double SHARE_FOR_DUCKDB = 0.8;

  /**
   * DuckDB's memory is native, so it comes out of the executor's overhead, which the tasks that run
   * at once share.
   */
  static TaskSettings of(SparkConf conf, int executorCores, Map<String, String> storage) {
    int threads = (int) Math.max(1, conf.getDouble("spark.task.cpus", 1));
    long heap = conf.getSizeAsMb("spark.executor.memory", "1g");
    long overhead =
        conf.contains("spark.executor.memoryOverhead")
            ? conf.getSizeAsMb("spark.executor.memoryOverhead")
            : Math.max(
                conf.getSizeAsMb("spark.executor.minMemoryOverhead", "384m"),
                (long)
                    ((double) heap * conf.getDouble("spark.executor.memoryOverheadFactor", 0.1)));
    long share =
        (long) ((double) (overhead * MIB) * SHARE_FOR_DUCKDB)
            / Math.max(1, executorCores / threads);
    return new TaskSettings(
        Math.max(LEAST_MEMORY, conf.getSizeAsBytes("spark.freshet.taskMemory", share)),
        threads,
        storage);
  }
}
