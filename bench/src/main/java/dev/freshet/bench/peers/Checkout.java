package dev.freshet.bench.peers;

import java.nio.file.Files;
import java.nio.file.Path;

/** The project's folder, where the build leaves the peers' class paths and the launcher. */
public final class Checkout {
  private Checkout() {}

  /** Finds it at or above {@code -Dfreshet.checkout}, which defaults to the working directory. */
  public static Path root() {
    Path start = Path.of(System.getProperty("freshet.checkout", "")).toAbsolutePath();
    for (Path folder = start; folder != null; folder = folder.getParent()) {
      if (Files.exists(folder.resolve("spark-peer/pom.xml"))) {
        return folder;
      }
    }
    throw new IllegalStateException("Run this from inside Freshet's checkout.");
  }

  /** The launcher of the running JVM. */
  public static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }
}
