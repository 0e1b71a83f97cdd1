package dev.freshet.internal.input.extract.files;

import dev.freshet.internal.input.extract.spec.ExtractErrors;
import dev.freshet.internal.input.extract.spec.Origin;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Locations;
import dev.freshet.internal.storage.SideBySide;
import dev.freshet.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Finds the files that a pattern names. */
public final class Globs {
  private static final Pattern DATA =
      Pattern.compile("(?i).*\\.(parquet|csv|tsv|jsonl?|ndjson)(\\.\\w+)?");
  private static final Pattern NOT_ASCII = Pattern.compile("\\P{ASCII}+");

  private Globs() {}

  /** At least one file, in the order of their names. */
  public static List<FileInfo> expand(Storage storage, Origin.Glob glob) {
    List<FileInfo> files = matching(storage, glob);
    if (files.isEmpty()) {
      throw ExtractErrors.invalid(
          "no file matches " + glob.pattern() + ".",
          "Check the path, and that the extract has arrived. For the files in a folder, end with /*.");
    }
    return files;
  }

  /** The files, if any, in the order of their names. */
  public static List<FileInfo> matching(Storage storage, Origin.Glob glob) {
    String pattern = glob.pattern();
    int literalLength = glob.literalLength();
    try {
      // Names such as g[1] are ordinary, so brackets are special only if nothing has that name.
      int from = pattern.length();
      while (from >= literalLength) {
        List<FileInfo> files = match(storage, pattern, literalLength, from);
        if (!files.isEmpty()) {
          return files;
        }
        from = Math.max(pattern.lastIndexOf('[', from - 1), pattern.lastIndexOf('{', from - 1));
      }
    } catch (IOException e) {
      throw ExtractErrors.unreadable(pattern, e);
    }
    return List.of();
  }

  /** Whether a path below a folder is a marker or a working file, such as {@code _SUCCESS}. */
  public static boolean isHidden(String relative) {
    if (!relative.startsWith(".")
        && !relative.contains("/.")
        && !relative.startsWith("_")
        && !relative.contains("/_")) {
      return false;
    }
    return Arrays.stream(relative.split("/", -1))
        .anyMatch(
            name ->
                name.startsWith(".") || (name.startsWith("_") && !DATA.matcher(name).matches()));
  }

  private static List<FileInfo> match(
      Storage storage, String pattern, int literalLength, int bracketsFrom) throws IOException {
    int wild = literalLength;
    while (wild < pattern.length()
        && (wild < bracketsFrom ? "*?" : "*?[{").indexOf(pattern.charAt(wild)) < 0) {
      wild++;
    }
    if (wild == pattern.length()) {
      return storage.stat(pattern).stream().toList();
    }
    int start = pattern.lastIndexOf('/', wild) + 1;
    String folder = pattern.substring(0, Math.max(1, start - 1));
    String rest = pattern.substring(start);
    int split = Math.max(start, bracketsFrom);
    // To the matcher a backslash escapes, only '!' negates, and '**/' stands for at least one
    // folder.
    String glob =
        pattern.substring(start, split).replaceAll("[\\\\\\[{]", "\\\\$0")
            + pattern.substring(split).replace("\\", "\\\\").replace("[^", "[!");
    PathMatcher matcher;
    try {
      matcher =
          FileSystems.getDefault()
              .getPathMatcher("glob:" + nameable(glob.replace("**/", "{**/,}")));
    } catch (PatternSyntaxException e) {
      return List.of();
    }
    boolean deep = rest.contains("/") || rest.contains("**");
    boolean wantsHidden = isHidden(rest);
    return SideBySide.stream(deep ? storage.walk(folder) : storage.list(folder, ""))
        .filter(file -> matcher.matches(Path.of(nameable(file.location().substring(start)))))
        .filter(file -> wantsHidden || !isHidden(file.location().substring(start)))
        .sorted(Comparator.comparing(FileInfo::location))
        .toList();
  }

  /** Under a locale that is not UTF-8, only ASCII can be a {@link Path}. */
  private static String nameable(String text) {
    return Locations.isAscii(text) || "UTF-8".equals(System.getProperty("sun.jnu.encoding"))
        ? text
        : NOT_ASCII.matcher(text).replaceAll(match -> Locations.encode(match.group()));
  }
}
