package dev.freshet.peer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.spark.sql.functions.col;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs Spark SQL until standard input ends. Each input line is one statement as a JSON string, or
 * {@code {"pipeline": file}} for Freshet's Spark runner. Each output line is {@code {"rows":
 * [[text]]}} or {@code {"error": text}}. Settings come from {@code spark.*} system properties.
 */
public final class SqlServer {
  private static final ObjectMapper JSON = new ObjectMapper();

  private SqlServer() {}

  public static void main(String[] args) throws IOException {
    PrintStream replies = new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    System.setOut(System.err);
    SparkSession spark = session();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      replies.println(reply(spark, JSON.readTree(line)));
    }
    spark.stop();
    System.exit(0);
  }

  private static SparkSession session() {
    return SparkSession.builder()
        .appName("peer")
        .config("spark.ui.enabled", false)
        .config("spark.ui.showConsoleProgress", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.session.timeZone", "UTC")
        // VACUUM would list even a tiny table in 10,000 tasks.
        .config("spark.sql.sources.parallelPartitionDiscovery.parallelism", 2)
        // Otherwise filters pass through java.sql.Date, which has no 5 to 14 October 1582.
        .config("spark.sql.datetime.java8API.enabled", true)
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config(
            "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
        .config("spark.delta.logStore.file.impl", HardLinkLogStore.class.getName())
        .config("spark.hadoop.fs.file.impl", PlainFileSystem.class.getName())
        .config(
            "spark.sql.streaming.checkpointFileManagerClass",
            "org.apache.spark.sql.execution.streaming.checkpointing"
                + ".FileSystemBasedCheckpointFileManager")
        .getOrCreate();
  }

  private static ObjectNode reply(SparkSession spark, JsonNode request) {
    ObjectNode reply = JSON.createObjectNode();
    try {
      if (request.has("pipeline")) {
        runPipeline(spark, Path.of(request.path("pipeline").asText()));
        return reply;
      }
      ArrayNode rows = JSON.createArrayNode();
      for (Row row : asText(spark.sql(request.asText()))) {
        ArrayNode values = rows.addArray();
        for (int i = 0; i < row.size(); i++) {
          values.add(row.getString(i));
        }
      }
      return reply.set("rows", rows);
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      StringJoiner causes = new StringJoiner("\ncaused by ");
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        causes.add(cause.toString());
      }
      return reply.put("error", causes.toString());
    }
  }

  /** By reflection, because Freshet is on the class path only in the one benchmark that asks. */
  private static void runPipeline(SparkSession spark, Path file) throws Exception {
    Class<?> pipeline = Class.forName("dev.freshet.Pipeline");
    Method on = Class.forName("dev.freshet.spark.FreshetSpark").getMethod("on", SparkSession.class);
    try (AutoCloseable freshet = (AutoCloseable) on.invoke(null, spark)) {
      on.getReturnType()
          .getMethod("run", pipeline)
          .invoke(freshet, pipeline.getMethod("read", Path.class).invoke(null, file));
    }
  }

  private static List<Row> asText(Dataset<Row> result) {
    String[] names =
        IntStream.range(0, result.columns().length).mapToObj(i -> "c" + i).toArray(String[]::new);
    Column[] texts = Stream.of(names).map(name -> col(name).cast("string")).toArray(Column[]::new);
    return result.toDF(names).select(texts).collectAsList();
  }
}
