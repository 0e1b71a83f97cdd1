package dev.freshet.bench.compare;

import dev.freshet.bench.peers.Checkout;
import dev.freshet.bench.peers.Spark;
import dev.freshet.bench.workload.Change;
import dev.freshet.bench.workload.Lake;
import dev.freshet.bench.workload.Layout;
import dev.freshet.bench.workload.Workload;
import dev.freshet.fixtures.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Freshet's Spark runner beside Spark's own MERGE, on executors of one core in separate processes.
 */
final class OnCluster {
  static final List<Integer> EXECUTORS = List.of(1, 2);

  private final Workload workload;
  private final int runs;

  OnCluster(Workload workload, int runs) {
    this.workload = workload;
    this.runs = runs;
  }

  static String name(String engine, String work, int executors) {
    return engine + ", " + work + ", " + executors + (executors == 1 ? " executor" : " executors");
  }

  List<Series> run() {
    List<Series> all = new ArrayList<>();
    for (int executors : EXECUTORS) {
      Series freshetBulk;
      // The small load comes first: it warms Spark, and shows the driver's peak with fewer rows.
      try (Contender freshet = new Runner(start(executors, "1g"))) {
        all.add(
            firstLoad(workload.scaledBy(0.1), freshet)
                .named(name(WarmFreshet.NAME, "first load of a tenth", executors)));
        all.add(
            firstLoad(workload, freshet).named(name(WarmFreshet.NAME, "first load", executors)));
        freshetBulk =
            new Trial(workload, freshet).restart(Layout.PLAIN, Change.BULK, runs).series();
      }
      try (Contender spark = new SparkMerge(start(executors, "4g"))) {
        Series sparkBulk =
            new Trial(workload, spark)
                .follow(Layout.PLAIN, Change.TAIL, 2, 1, 0)
                .restart(Layout.PLAIN, Change.BULK, runs)
                .series();
        all.addAll(
            Series.agreeing(
                List.of(
                    freshetBulk.named(name(WarmFreshet.NAME, "bulk", executors)),
                    sparkBulk.named(name(SparkMerge.NAME, "bulk", executors)))));
      }
    }
    return all;
  }

  private static Series firstLoad(Workload of, Contender freshet) {
    try (Lake lake = of.unloaded();
        Lake inProcess = of.loaded(Layout.PLAIN, Change.TAIL, 2, 0)) {
      Series spread =
          new Trial(of, freshet)
              .time(lake.target(), () -> freshet.catchUp(lake, -1))
              .check(TestTable.at(lake.target()).relation())
              .series();
      Series expected =
          new Trial(of, freshet).check(TestTable.at(inProcess.target()).relation()).series();
      return Series.agreeing(List.of(spread, expected.named("in one process"))).get(0);
    }
  }

  private static Spark start(int executors, String driverHeap) {
    Path jar = Checkout.root().resolve("spark/target/freshet-spark-all.jar");
    if (!Files.exists(jar)) {
      throw new IllegalStateException(
          "Build " + jar + " first: mvn -Dquick -DskipTests package -pl spark -am");
    }
    Map<String, String> settings =
        new HashMap<>(SparkMerge.settings("local-cluster[" + executors + ",1,4096]", executors));
    settings.put("spark.jars", jar.toString());
    settings.put("spark.executor.memory", "4g");
    settings.put("spark.executor.extraJavaOptions", "-XX:+UseParallelGC");
    settings.put("spark.freshet.taskMemory", Lake.MEMORY);
    Spark spark = Spark.start(List.of("-Xmx" + driverHeap, "-XX:+UseParallelGC"), settings);
    // Waits until the executors are up.
    spark.sql("select count(*) from range(0, 1000, 1, " + 4 * executors + ")");
    return spark;
  }

  private record Runner(Spark spark) implements Contender {
    @Override
    public String name() {
      return "Freshet on Spark";
    }

    @Override
    public ProcessHandle process() {
      return spark.handle();
    }

    @Override
    public void open(Lake lake) {}

    @Override
    public void catchUp(Lake lake, long after) {
      spark.runPipeline(lake.pipelineFile());
    }

    @Override
    public void close() {
      spark.close();
    }
  }
}
