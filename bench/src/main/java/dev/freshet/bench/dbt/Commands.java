package dev.freshet.bench.dbt;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Other programs, whose output is shown only if they fail. */
final class Commands {
  private Commands() {}

  static void run(List<String> line, Path folder) throws IOException, InterruptedException {
    Path log = folder.resolve("output.log");
    Process process =
        new ProcessBuilder(line)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      if (process.waitFor() != 0) {
        throw new IOException(String.join(" ", line) + " failed:\n" + Files.readString(log));
      }
    } finally {
      process.destroy();
    }
  }
}
