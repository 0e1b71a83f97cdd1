package dev.freshet.spark;

import dev.freshet.Freshet;
import org.apache.spark.sql.SparkSession;

/** One Spark in the tests' own JVM. */
final class LocalSpark {
  static final SparkSession SESSION =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", "false")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.log.level", "OFF")
          // Freshet must not depend on the serializer that a cluster is set to.
          .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
          .getOrCreate();

  static final Freshet FRESHET = FreshetSpark.on(SESSION);

  private LocalSpark() {}

  /** Cuts even tiny tables into several shards. */
  static void cut(int shardBytes, int mostRescans) {
    SESSION.conf().set("spark.freshet.shardBytes", shardBytes + "b");
    SESSION.conf().set("spark.freshet.mostRescans", mostRescans);
  }
}
