package dev.freshet.spark;

import dev.freshet.internal.cluster.Cluster;
import dev.freshet.internal.duck.Failures;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Spliterators;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.PairFlatMapFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.TaskCompletionListener;
import scala.Tuple2;

/** Runs stages as one Spark job. Spark schedules them, shuffles between them and retries them. */
final class SparkCluster implements Cluster {
  private static final int MOST_RESCANS = 16;

  private final Supplier<SparkSession> spark;
  private final Map<String, String> storage;

  /** The session is asked for only when there is work for it. */
  static Cluster.Provider on(Supplier<SparkSession> spark) {
    return storage -> new SparkCluster(spark, storage);
  }

  private SparkCluster(Supplier<SparkSession> spark, Map<String, String> storage) {
    this.spark = spark;
    this.storage = storage;
  }

  @Override
  public Sizing sizing() {
    JavaSparkContext context = context();
    SparkConf conf = context.getConf();
    // Executors may still be starting, so what was asked for counts too.
    int asked = conf.getInt("spark.executor.instances", 1) * conf.getInt("spark.executor.cores", 1);
    int slots =
        Math.max(1, Math.max(asked, context.defaultParallelism()) / settings(context).threads());
    return new Sizing(
        slots,
        Math.max(1, bytes("spark.freshet.shardBytes", "256m")),
        Integer.parseInt(
            spark.get().conf().get("spark.freshet.mostRescans", String.valueOf(MOST_RESCANS))));
  }

  @Override
  public <C extends Serializable> List<Serializable> run(
      C shared, List<? extends Serializable> seeds, List<Stage<C>> stages) {
    JavaSparkContext context = context();
    Broadcast<Sealed> broadcast = context.broadcast(new Sealed(shared));
    String tag = "freshet-" + UUID.randomUUID();
    context.addJobTag(tag);
    context.setInterruptOnCancel(true);
    try {
      JavaRDD<byte[]> parcels =
          context.parallelize(seeds.stream().map(Sealed::seal).toList(), seeds.size());
      for (int i = 0; i < stages.size(); i++) {
        context.setCallSite("Freshet: " + stages.get(i).name());
        JavaPairRDD<Integer, byte[]> sent =
            parcels.mapPartitionsToPair(task(stages.get(i).step(), broadcast, settings(context)));
        parcels =
            (i + 1 < stages.size()
                    ? sent.partitionBy(new HashPartitioner(stages.get(i + 1).shards()))
                    : sent)
                .values();
      }
      return parcels.collect().stream().map(Sealed::open).toList();
    } catch (Exception e) {
      Jobs.stop(context, tag);
      throw coded(e);
    } finally {
      context.clearCallSite();
      context.removeJobTag(tag);
      broadcast.unpersist(false);
    }
  }

  @SuppressWarnings("unchecked") // The broadcast holds what run was given.
  private static <C> PairFlatMapFunction<Iterator<byte[]>, Integer, byte[]> task(
      Step<C> step, Broadcast<Sealed> shared, TaskSettings settings) {
    return inputs -> {
      Iterator<Serializable> opened =
          StreamSupport.stream(Spliterators.spliteratorUnknownSize(inputs, 0), false)
              .map(Sealed::open)
              .iterator();
      Stream<Parcel> parcels =
          step.run(
              Engines.borrow(settings),
              (C) shared.value().value(),
              TaskContext.getPartitionId(),
              opened);
      TaskContext.get()
          .addTaskCompletionListener((TaskCompletionListener) context -> parcels.close());
      return parcels
          .map(parcel -> new Tuple2<>(parcel.shard(), Sealed.seal(parcel.content())))
          .iterator();
    };
  }

  private static FreshetException coded(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof FreshetException known) {
        return known;
      }
    }
    if (failure instanceof InterruptedException) {
      Thread.currentThread().interrupt();
      return Failures.interrupted();
    }
    return new FreshetException(
        ErrorCode.CLUSTER_FAILED,
        "the Spark job failed: "
            + String.valueOf(failure.getMessage()).lines().findFirst().orElse(""),
        "Nothing was committed, and 'maintain' removes the files that tasks left. See the executors' logs, then run again.",
        failure);
  }

  private long bytes(String setting, String fallback) {
    return new SparkConf(false).getSizeAsBytes(setting, spark.get().conf().get(setting, fallback));
  }

  private TaskSettings settings(JavaSparkContext context) {
    return TaskSettings.of(
        context.getConf(),
        context
            .getConf()
            .getInt("spark.executor.cores", context.isLocal() ? context.defaultParallelism() : 1),
        storage);
  }

  private JavaSparkContext context() {
    return JavaSparkContext.fromSparkContext(spark.get().sparkContext());
  }
}
