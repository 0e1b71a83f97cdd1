package dev.freshet.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.fixtures.TestTable;
import dev.freshet.internal.storage.Folders;
import dev.freshet.spi.Strategy;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Submits the self-contained jar to a master with two executor processes, on a Spark that has no
 * Delta libraries.
 */
@Tag("slow")
class SubmitIT {
  @TempDir Path folder;

  @Test
  @Timeout(400)
  void survivesTheLossOfAnExecutorAndRunsAPlugin() throws Exception {
    TestTable source =
        TestTable.define(folder.resolve("source"), "id bigint, v varchar")
            .changeFeed(true)
            .deletionVectors(true)
            .create()
            .commit(
                commit -> {
                  for (int from = 0; from < 120_000; from += 30_000) {
                    commit.append(
                        "select range, md5(range::varchar) from range(%s, %s)"
                            .formatted(from, from + 30_000));
                  }
                });
    Path pipelines = Files.createDirectory(folder.resolve("pipelines"));
    Path merge =
        Files.writeString(
            pipelines.resolve("merged.yaml"),
            "{name: merged, source: {delta: ../source}, target: {delta: ../merged}, key: [id]}");
    Files.writeString(
        pipelines.resolve("kept.yaml"),
        "{name: kept, source: {delta: ../merged}, target: {delta: ../kept}, strategy: keep-everything}");
    try (Freshet embedded = Freshet.open()) {
      embedded.run(Pipeline.read(merge));
      source.update("v = md5(v)", "id % 3 = 0");
      long filesBefore = parquetFiles(folder.resolve("merged"));

      Process submit =
          submit("run", pipelines.toString(), "--json", "--plugins", pluginJar().toString());
      try {
        // The first new file means that planning has begun, so the executor takes shuffled rows and
        // written files with it.
        while (submit.isAlive() && parquetFiles(folder.resolve("merged")) == filesBefore) {
          Thread.sleep(10);
        }
        List<ProcessHandle> executors =
            submit
                .descendants()
                .filter(
                    process -> process.info().commandLine().orElse("").contains("ExecutorBackend"))
                .toList();
        assertThat(executors).as(() -> read("err")).hasSize(2);
        executors.get(0).destroyForcibly();

        assertThat(submit.waitFor()).as(() -> read("err")).isZero();
      } finally {
        submit.descendants().forEach(ProcessHandle::destroyForcibly);
        submit.destroyForcibly();
      }

      assertThat(read("err")).contains("Lost executor");
      assertThat(read("out").lines()).hasSize(2).first().asString().contains("\"updated\": 40000");
      assertThat(embedded.verify(Pipeline.read(merge)).matches()).isTrue();
      String summary = "select count(*), sum(hash(id, v)) from t";
      assertThat(TestTable.at(folder.resolve("merged")).query(summary))
          .isEqualTo(source.query(summary))
          .isEqualTo(TestTable.at(folder.resolve("kept")).query(summary));
    }
  }

  /** JUnit would warn of each link that it has to remove. */
  @AfterEach
  void removeLinks() {
    Folders.delete(folder.resolve("spark"));
  }

  private Process submit(String... arguments) throws IOException {
    Path home = folder.resolve("spark");
    Path jars = Files.createDirectories(home.resolve("jars"));
    Files.createFile(home.resolve("RELEASE"));
    for (String jar :
        Files.readString(Path.of("../spark-peer/target/spark.classpath"))
            .strip()
            .split(File.pathSeparator, -1)) {
      if (!jar.contains("/io/delta/")) {
        Files.createSymbolicLink(
            jars.resolve(Integer.toHexString(jar.hashCode()) + "-" + Path.of(jar).getFileName()),
            Path.of(jar));
      }
    }
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "-cp",
                jars + "/*",
                "org.apache.spark.deploy.SparkSubmit",
                "--master",
                "local-cluster[2,1,1024]"));
    for (String setting :
        List.of(
            "spark.ui.enabled=false",
            "spark.driver.host=127.0.0.1",
            "spark.log.level=WARN",
            "spark.freshet.shardBytes=500k",
            "spark.freshet.mostRescans=2",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.cores.max=2",
            "spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.io.tmpdir="
                + folder)) {
      command.addAll(List.of("--conf", setting));
    }
    command.add(Path.of("target/freshet-spark-all.jar").toAbsolutePath().toString());
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .redirectOutput(folder.resolve("out").toFile())
            .redirectError(folder.resolve("err").toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_HOME",
                home.toString(),
                "SPARK_SCALA_VERSION",
                "2.13",
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "SPARK_LOCAL_DIRS",
                folder.toString(),
                "JAVA_HOME",
                System.getProperty("java.home")));
    return builder.start();
  }

  private Path pluginJar() throws IOException {
    Path jar = folder.resolve("plugin.jar");
    String entry = KeepEverything.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream code = getClass().getResourceAsStream("/" + entry)) {
      out.putNextEntry(new JarEntry(entry));
      code.transferTo(out);
      out.putNextEntry(new JarEntry("META-INF/services/" + Strategy.class.getName()));
      out.write(KeepEverything.class.getName().getBytes(UTF_8));
    }
    return jar;
  }

  private static long parquetFiles(Path table) throws IOException {
    try (Stream<Path> files = Files.list(table)) {
      return files.filter(file -> file.toString().endsWith(".parquet")).count();
    }
  }

  private String read(String stream) {
    try {
      return Files.readString(folder.resolve(stream));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
