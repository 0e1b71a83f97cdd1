package dev.freshet.internal.storage;

import static java.util.stream.Collectors.toMap;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The user's storage settings, checked. Values never appear in errors, as some are secrets. */
final class StorageSettings {
  private static final String HADOOP = "hadoop.";
  private static final List<String> NAMES =
      List.of(
          "s3.endpoint",
          "s3.region",
          "s3.path_style",
          "s3.access_key",
          "s3.secret_key",
          "s3.session_token",
          "s3.encryption",
          "s3.kms_key",
          "s3.requester_pays",
          "cache.size",
          "index.size",
          "atomic_rename");
  private static final Pattern SIZE = Pattern.compile("([0-9]{1,6}(?:\\.[0-9]+)?) ?([KMGT])(I?)B?");
  private static final long DEFAULT_CACHE_BYTES = 4_000_000_000L;
  private static final long DEFAULT_INDEX_BYTES = 8_000_000_000L;

  private final Map<String, String> values;

  StorageSettings(Map<String, String> values) {
    this.values = Map.copyOf(values);
    for (String name : values.keySet()) {
      if (!NAMES.contains(name) && !name.startsWith(HADOOP)) {
        throw invalid(
            name,
            "is unknown",
            "Valid: " + String.join(", ", NAMES) + ", and any Hadoop setting after 'hadoop.'.");
      }
    }
    if (text("s3.access_key").isPresent() != text("s3.secret_key").isPresent()) {
      throw invalid(
          "s3.access_key",
          "goes with 's3.secret_key'",
          "Set both, or neither to use the standard AWS credentials.");
    }
    // Read now, so that a mistake shows when the instance opens and not at its first remote file.
    endpoint();
    pathStyle();
    cacheBytes();
    indexBytes();
    paysForRequests();
  }

  Optional<String> text(String name) {
    return Optional.ofNullable(values.get(name))
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  Optional<URI> endpoint() {
    return text("s3.endpoint").map(StorageSettings::url);
  }

  Optional<Boolean> pathStyle() {
    return flag("s3.path_style");
  }

  boolean paysForRequests() {
    return flag("s3.requester_pays").orElse(false);
  }

  private Optional<Boolean> flag(String name) {
    return text(name)
        .map(
            value ->
                switch (value.toLowerCase(Locale.ROOT)) {
                  case "true" -> true;
                  case "false" -> false;
                  default -> throw invalid(name, "is neither true nor false", "Give one of them.");
                });
  }

  long cacheBytes() {
    return bytes("cache.size", DEFAULT_CACHE_BYTES);
  }

  long indexBytes() {
    return bytes("index.size", DEFAULT_INDEX_BYTES);
  }

  /** Whether the user vouches that this Hadoop scheme's rename is atomic and never overwrites. */
  boolean renamesAtomically(String scheme) {
    return text("atomic_rename").stream()
        .flatMap(list -> Arrays.stream(list.split(",")))
        .anyMatch(item -> item.strip().equalsIgnoreCase(scheme));
  }

  Map<String, String> hadoop() {
    return values.entrySet().stream()
        .filter(setting -> setting.getKey().startsWith(HADOOP))
        .collect(
            toMap(setting -> setting.getKey().substring(HADOOP.length()), Map.Entry::getValue));
  }

  private static URI url(String text) {
    FreshetException invalid =
        invalid(
            "s3.endpoint",
            "is not an http or https URL",
            "Give one such as https://s3.example.com:9000.");
    try {
      URI url = new URI(text);
      if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("(?i)https?")) {
        throw invalid;
      }
      return url;
    } catch (URISyntaxException e) {
      throw invalid;
    }
  }

  private long bytes(String name, long otherwise) {
    if (text(name).isEmpty()) {
      return otherwise;
    }
    Matcher parts = SIZE.matcher(text(name).get().toUpperCase(Locale.ROOT));
    if (!parts.matches()) {
      throw invalid(name, "is not a size", "Give one such as 500MB or 20GB.");
    }
    double unit =
        Math.pow(parts.group(3).isEmpty() ? 1000 : 1024, 1 + "KMGT".indexOf(parts.group(2)));
    return (long) (Double.parseDouble(parts.group(1)) * unit);
  }

  private static FreshetException invalid(String name, String problem, String remedy) {
    return new FreshetException(
        ErrorCode.INVALID_ARGUMENT, "the storage setting '" + name + "' " + problem + ".", remedy);
  }
}
