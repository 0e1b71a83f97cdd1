package dev.freshet.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A location is an absolute local path or {@code scheme://authority/path}, as plain text: never
 * percent-encoded, and with no slash at its end.
 */
public final class Locations {
  private static final Pattern URL =
      Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]+):(?://([^/]*)|(?=/))(.*)", Pattern.DOTALL);
  private static final HexFormat HEX = HexFormat.of().withUpperCase();

  private Locations() {}

  /** The location of a user's path or URL. A relative path starts at the working directory. */
  public static String normalize(String path) {
    return resolve(of(Path.of("").toAbsolutePath()), path);
  }

  /** The location of a user's path or URL. A relative path starts at the folder. */
  public static String resolve(String folder, String path) {
    if (path.isBlank() || path.indexOf(0) >= 0) {
      throw new FreshetException(
          ErrorCode.INVALID_ARGUMENT, "a path is empty or holds a NUL.", "Give a path or a URL.");
    }
    Matcher url = URL.matcher(path);
    boolean isFileUrl = url.matches() && url.group(1).equalsIgnoreCase("file");
    return absolute(folder, isFileUrl ? decode(path) : path);
  }

  /** The location of a file that a Delta log names by a relative or absolute URI. */
  public static String fromLog(String table, String uri) {
    String path = decode(uri);
    boolean plain = path.indexOf(':') < 0 && !path.startsWith("/") && !path.contains("./");
    return plain ? table + "/" + path : absolute(table, path);
  }

  public static boolean isLocal(String location) {
    return location.startsWith("/");
  }

  public static String name(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  public static String parent(String location) {
    return location.substring(0, Math.max(1, location.lastIndexOf('/')));
  }

  /** Goes through a URI, which keeps the bytes of a name whatever the JVM's locale. */
  public static Path toPath(String local) {
    return isAscii(local)
        ? Path.of(local)
        : Path.of(java.net.URI.create("file://" + encode(local)));
  }

  /** The inverse of {@link #toPath}. */
  public static String of(Path path) {
    String text = path.toAbsolutePath().toString();
    return tidy(isAscii(text) ? text : decode(path.toUri().getRawPath()));
  }

  public static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }

  /** Percent-encodes a path for a URI. */
  public static String encode(String path) {
    StringBuilder uri = new StringBuilder();
    for (byte b : path.getBytes(UTF_8)) {
      if (b > 0 && (Character.isLetterOrDigit(b) || "/-_.~=".indexOf(b) >= 0)) {
        uri.append((char) b);
      } else {
        uri.append('%').append(HEX.toHexDigits(b));
      }
    }
    return uri.toString();
  }

  /** Undoes percent-encoding. Unlike in a form, a plus is a plus. */
  public static String decode(String uri) {
    if (uri.indexOf('%') < 0) {
      return uri;
    }
    byte[] bytes = uri.getBytes(UTF_8);
    ByteArrayOutputStream plain = new ByteArrayOutputStream(bytes.length);
    int i = 0;
    while (i < bytes.length) {
      if (bytes[i] == '%'
          && i + 2 < bytes.length
          && HexFormat.isHexDigit(bytes[i + 1])
          && HexFormat.isHexDigit(bytes[i + 2])) {
        plain.write(
            HexFormat.fromHexDigit(bytes[i + 1]) * 16 + HexFormat.fromHexDigit(bytes[i + 2]));
        i += 3;
      } else {
        plain.write(bytes[i++]);
      }
    }
    return plain.toString(UTF_8);
  }

  private static String absolute(String folder, String path) {
    Matcher url = URL.matcher(path);
    if (!url.matches()) {
      return path.startsWith("/") ? tidy(path) : absolute("/", folder + "/" + path);
    }
    String scheme = url.group(1).toLowerCase(Locale.ROOT);
    String rest = tidy(url.group(3));
    if (scheme.equals("file")) {
      return rest;
    }
    String authority = url.group(2) == null ? "" : url.group(2);
    return scheme + "://" + authority + (rest.equals("/") ? "" : rest);
  }

  private static String tidy(String path) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.addLast(name);
      }
    }
    return "/" + String.join("/", names);
  }
}
