package dev.freshet.bench.files;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What Linux tells of a process. */
public final class Proc {
  private Proc() {}

  /** One of the process's files under {@code /proc}, or nothing if the process has ended. */
  public static String read(ProcessHandle process, String file) {
    try {
      return Files.readString(Path.of("/proc", String.valueOf(process.pid()), file));
    } catch (IOException e) {
      if (!Files.isDirectory(Path.of("/proc/self"))) {
        throw new UncheckedIOException("The benchmarks need Linux's /proc.", e);
      }
      return "";
    }
  }

  /** The number after a label in such a file, or zero. */
  public static long number(ProcessHandle process, String file, String label) {
    Matcher found = Pattern.compile(label + "\\s*(\\d+)").matcher(read(process, file));
    return found.find() ? Long.parseLong(found.group(1)) : 0;
  }
}
