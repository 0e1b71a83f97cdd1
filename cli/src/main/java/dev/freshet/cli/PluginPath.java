package dev.freshet.cli;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** The class loader behind {@code --plugins}. */
final class PluginPath {
  private PluginPath() {}

  /** Each path is a jar, a folder of jars, or a folder of classes with a META-INF. */
  static ClassLoader loader(List<Path> paths) {
    List<URL> urls = new ArrayList<>();
    for (Path path : paths) {
      try {
        for (Path entry : entries(path)) {
          if (!Files.isDirectory(entry)) {
            // A class loader would pass over a damaged jar in silence.
            new ZipFile(entry.toFile()).close();
          }
          urls.add(entry.toUri().toURL());
        }
      } catch (IOException e) {
        throw new FreshetException(
            ErrorCode.PLUGIN_INVALID,
            "plugins cannot be loaded from "
                + path
                + ": "
                + (e instanceof NoSuchFileException ? "there is no jar there" : e.getMessage())
                + ".",
            "Give --plugins a jar, or a folder of jars.",
            e);
      }
    }
    return new URLClassLoader(urls.toArray(URL[]::new), PluginPath.class.getClassLoader());
  }

  private static List<Path> entries(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> files = Files.list(path)) {
      Stream<Path> classes =
          Files.isDirectory(path.resolve("META-INF")) ? Stream.of(path) : Stream.empty();
      List<Path> entries =
          Stream.concat(classes, files.filter(file -> file.toString().endsWith(".jar")).sorted())
              .toList();
      if (entries.isEmpty()) {
        throw new NoSuchFileException(path.toString());
      }
      return entries;
    }
  }
}
