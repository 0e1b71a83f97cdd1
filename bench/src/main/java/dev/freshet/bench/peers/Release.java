package dev.freshet.bench.peers;

import dev.freshet.bench.files.Trees;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** A release of Freshet, built from this checkout's history by its own launcher. */
public record Release(String commit, Path folder) {
  private static final String BUILD =
      """
      [ -f "$1/freshet" ] || git archive "$0" | tar -x -C "$1"
      "$1/freshet" --version >/dev/null""";

  /** The first of those in {@code .ci/releases}. Its first use builds it. */
  public static Release first() {
    Path root = Checkout.root();
    try {
      String commit = Files.readAllLines(root.resolve(".ci/releases")).get(0);
      Path folder = Trees.make(root.resolve("target/releases").resolve(commit));
      Process build =
          new ProcessBuilder("sh", "-ec", BUILD, commit, folder.toString())
              .directory(root.toFile())
              .inheritIO()
              .start();
      if (build.onExit().join().exitValue() != 0) {
        throw new PeerException("the release " + commit + " did not build");
      }
      return new Release(commit, folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Path launcher() {
    return folder.resolve("freshet");
  }

  /** Its jars and those of its libraries, and then the benchmarks' classes. */
  public String classPath() {
    List<Path> built = Trees.files(folder.resolve("target/launcher"));
    return built.stream()
            .filter(file -> file.toString().endsWith(".jar"))
            .map(jar -> jar + File.pathSeparator)
            .collect(Collectors.joining())
        + Checkout.root().resolve("bench/target/classes");
  }
}
