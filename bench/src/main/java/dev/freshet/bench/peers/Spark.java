package dev.freshet.bench.peers;

import com.fasterxml.jackson.databind.JsonNode;
import dev.freshet.bench.files.Trees;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Real Spark with Delta Lake, in its own JVM with its own class path, driven by SQL. */
public final class Spark implements AutoCloseable {
  private static final List<String> OPENED =
      List.of(
          "java.lang",
          "java.lang.invoke",
          "java.lang.reflect",
          "java.io",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "jdk.internal.ref",
          "sun.nio.ch",
          "sun.nio.cs",
          "sun.security.action",
          "sun.util.calendar");

  private static @Nullable Spark shared;

  private final Path folder;
  private final PeerProcess process;

  private Spark(Path folder, PeerProcess process) {
    this.folder = folder;
    this.process = process;
  }

  /** The one Spark of this JVM's tests, set up for tiny tables. It stops when the JVM does. */
  public static synchronized Spark shared() {
    if (shared == null) {
      Spark spark =
          start(
              List.of("-Xmx2g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
              Map.of(
                  "spark.master", "local[2]",
                  "spark.default.parallelism", "1",
                  "spark.sql.shuffle.partitions", "1",
                  "spark.sql.adaptive.enabled", "false",
                  "spark.sql.codegen.wholeStage", "false",
                  "spark.sql.codegen.factoryMode", "NO_CODEGEN",
                  "spark.broadcast.compress", "false",
                  "spark.databricks.delta.snapshotPartitions", "1",
                  "spark.databricks.delta.merge.materializeSource", "none",
                  "spark.databricks.delta.retentionDurationCheck.enabled", "false"));
      Runtime.getRuntime().addShutdownHook(new Thread(spark::close));
      shared = spark;
    }
    return shared;
  }

  /**
   * Starts a Spark. The first statement waits until it is up. A {@code local-cluster} master gets
   * executors in processes of their own, and the driver also loads {@code spark.jars}.
   */
  public static Spark start(List<String> jvmFlags, Map<String, String> settings) {
    Path folder = Trees.temporary("freshet-spark-");
    List<String> command = new ArrayList<>(List.of(Checkout.java()));
    command.addAll(jvmFlags);
    OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    command.add("-Duser.timezone=UTC");
    command.add("-Djava.io.tmpdir=" + folder);
    command.add("-Dlog4j2.configurationFile=peer-log4j2.properties");
    settings.forEach((name, value) -> command.add("-D" + name + "=" + value));
    command.add("-Dspark.executor.extraClassPath=" + classPath());
    String jars = settings.getOrDefault("spark.jars", "").replace(",", File.pathSeparator);
    command.addAll(
        List.of("-cp", classPath() + File.pathSeparator + jars, "dev.freshet.peer.SqlServer"));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("SPARK_LOCAL_HOSTNAME", "localhost");
    builder.environment().put("LC_ALL", "C.UTF-8");
    // A worker wants an installation, but an empty one will do beside extraClassPath.
    Trees.make(folder.resolve("assembly/target/scala-2.13/jars"));
    builder.environment().put("SPARK_HOME", folder.toString());
    builder.environment().put("SPARK_SCALA_VERSION", "2.13");
    return new Spark(folder, new PeerProcess(builder, folder.resolve("spark.log")));
  }

  /** The peer's classes and Spark's jars, as Maven resolved them. */
  private static String classPath() {
    Path target = Checkout.root().resolve("spark-peer/target");
    try {
      return target.resolve("classes")
          + File.pathSeparator
          + Files.readString(target.resolve("spark.classpath")).strip();
    } catch (IOException e) {
      throw new UncheckedIOException("Build the Spark peer: mvn -pl spark-peer compile", e);
    }
  }

  /** The name of the Delta table in a folder, for Spark SQL. */
  public static String table(Path folder) {
    return "delta.`" + folder.toAbsolutePath().toString().replace("`", "``") + "`";
  }

  /**
   * Runs one statement.
   *
   * @return the rows, with each value cast to a string by Spark, and SQL's null as Java's
   * @throws PeerException if Spark refuses it
   */
  public List<List<String>> sql(String statement) {
    List<List<String>> rows = new ArrayList<>();
    for (JsonNode row : process.ask(statement).path("rows")) {
      List<String> values = new ArrayList<>();
      row.forEach(value -> values.add(value.textValue()));
      rows.add(values);
    }
    return rows;
  }

  /** The rows of a query, each as its values joined by {@code |}, sorted. */
  public List<String> rows(String query) {
    return sql(query).stream().map(row -> String.join("|", row)).sorted().toList();
  }

  /** Runs a pipeline file on Freshet's Spark runner, whose jar must be among {@code spark.jars}. */
  public void runPipeline(Path file) {
    process.ask(Map.of("pipeline", file.toString()));
  }

  public ProcessHandle handle() {
    return process.handle();
  }

  @Override
  public void close() {
    process.close();
    Trees.delete(folder);
  }
}
