package dev.freshet.cli.start;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Prepares what the launcher's later starts need: DuckDB's native library, which the driver would
 * otherwise unpack every time, and a class-data sharing archive. The file {@code options} holds the
 * JVM options that use them, and appears last.
 */
public final class StartupFiles {
  private static final String NATIVE = "libduckdb_java.so_";
  private static final long MOST_MINUTES = 5;

  private final Path lib;
  private final Path cache;

  private StartupFiles(Path lib, Path cache) {
    this.lib = lib;
    this.cache = cache;
  }

  /** Takes the folder of jars and the folder to fill. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path cache = Path.of(args[1]).toAbsolutePath();
    try (FileChannel lock =
        FileChannel.open(
            cache.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      lock.lock();
      if (!Files.exists(cache.resolve("options"))) {
        new StartupFiles(Path.of(args[0]), cache).prepare();
      }
    }
  }

  private void prepare() throws IOException, InterruptedException {
    List<String> options =
        new ArrayList<>(List.of("-cp", classPath(), "--enable-native-access=ALL-UNNAMED"));
    if (Runtime.version().feature() >= 23) {
      // Hadoop and the Parquet codecs use it, and the JVM would warn on each start.
      options.add("--sun-misc-unsafe-memory-access=allow");
    }
    String classes = cache.resolve("classes.txt").toString();
    String archive = "-XX:SharedArchiveFile=" + cache.resolve("classes.jsa");
    String preload = "-D" + Preload.PROPERTY + "=true";
    if (java(options, preload, "-XX:DumpLoadedClassList=" + classes, Rehearsal.class.getName())) {
      sparePicocli(Path.of(classes));
      if (java(options, "-Xshare:dump", "-XX:SharedClassListFile=" + classes, archive)) {
        options.add(archive);
        options.add("-D" + Preload.CLASSES + "=" + listForPreload(Path.of(classes)));
      }
      options.add(preload);
    } else {
      // Perhaps programs may not run from this folder. Then the driver unpacks as it always does.
      options.set(1, jars().stream().map(Path::toString).collect(joining(File.pathSeparator)));
    }
    Path draft = cache.resolve("options.tmp");
    Files.write(draft, options.stream().map(StartupFiles::quoted).toList());
    Files.move(draft, cache.resolve("options"), StandardCopyOption.ATOMIC_MOVE);
  }

  /**
   * Picocli's classes are of Java 5. The archive leaves such a class out once one of the list's
   * directives has linked it, and each start would then search the jars for it.
   */
  private static void sparePicocli(Path loaded) throws IOException {
    Files.write(
        loaded,
        Files.readAllLines(loaded).stream()
            .filter(line -> !(line.startsWith("@") && line.contains("picocli/")))
            .toList());
  }

  /** The classes that a run loads once the engine has started, and that have a name to ask for. */
  private Path listForPreload(Path loaded) throws IOException {
    List<String> names =
        Files.readAllLines(loaded).stream()
            .filter(
                line ->
                    line.matches(
                        "(dev/freshet/(?!fixtures|cli)|io/delta/|(org/apache|shaded)/parquet/)\\S+( .*)?"))
            .map(line -> line.split(" ", -1)[0].replace('/', '.'))
            .toList();
    return Files.write(cache.resolve("preload.txt"), names);
  }

  private List<Path> jars() throws IOException {
    try (Stream<Path> files = Files.list(lib)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }

  private String classPath() throws IOException {
    List<String> path = new ArrayList<>();
    for (Path jar : jars()) {
      boolean isDriver = jar.getFileName().toString().startsWith("duckdb_jdbc");
      path.add((isDriver ? splitDriver(jar) : jar).toString());
    }
    return String.join(File.pathSeparator, path);
  }

  /** The driver loads its library from beside its jar, if the jar holds none. */
  private Path splitDriver(Path jar) throws IOException {
    Path classes = cache.resolve("duckdb.jar");
    try (ZipFile whole = new ZipFile(jar.toFile());
        ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(classes))) {
      for (ZipEntry entry : whole.stream().toList()) {
        try (InputStream in = whole.getInputStream(entry)) {
          if (entry.getName().equals(NATIVE + platform())) {
            Files.copy(in, cache.resolve(NATIVE + platform()), StandardCopyOption.REPLACE_EXISTING);
          } else if (!entry.getName().startsWith(NATIVE)) {
            out.putNextEntry(new ZipEntry(entry.getName()));
            in.transferTo(out);
          }
        }
      }
    }
    return classes;
  }

  private static String platform() {
    String system = System.getProperty("os.name").startsWith("Mac") ? "macos" : "linux";
    return system + (System.getProperty("os.arch").matches("aarch64|arm64") ? "_arm64" : "_amd64");
  }

  private static boolean java(List<String> options, String... more)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m"));
    command.addAll(options);
    command.addAll(List.of(more));
    Process process = new ProcessBuilder(command).inheritIO().start();
    try {
      return process.waitFor(MOST_MINUTES, TimeUnit.MINUTES) && process.exitValue() == 0;
    } finally {
      process.destroyForcibly();
    }
  }

  private static String quoted(String option) {
    return '"' + option.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
