package dev.freshet.internal.strategy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.Pipeline;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.target.progress.Signature;
import dev.freshet.spi.Sql;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;

/** Digests what a pipeline's rows depend on. Stored fingerprints must stay valid. */
public final class Signatures {
  private static final int SHORT_DIGEST = 12;
  private static final int PART_DIGEST = 6;

  /** What a pipeline file calls the fingerprint's fields. */
  private static final Map<String, String> PATHS =
      Map.of(
          "sql",
          "sql",
          "strategy",
          "strategy",
          "owns",
          "target.owns",
          "key",
          "key",
          "ignore",
          "ignore_columns",
          "zones",
          "partition_time_zone");

  private Signatures() {}

  /**
   * What tells this pipeline from one that would give other rows.
   *
   * @param recorded the signature in the target, which mostly spares a statement
   */
  public static Signature of(Session session, Program program, Signature recorded) {
    Pipeline pipeline = program.pipeline();
    Query query = program.query();
    String fingerprint = digest(fields(pipeline, query.canonical()).toString());
    String spelling = shortDigest(query.spelling());
    String names =
        spelling.equals(recorded.spelling())
            ? recorded.names()
            : shortDigest(query.spellingThatCounts(session));
    boolean hasParts = fingerprint.equals(recorded.fingerprint()) && !recorded.parts().isEmpty();
    return new Signature(
        fingerprint,
        spelling,
        names,
        program.following().unrestated(),
        false,
        hasParts ? recorded.parts() : parts(pipeline));
  }

  /**
   * What has been edited since the signature was recorded, as far as that shows without binding the
   * SQL.
   */
  public static Optional<String> editsSince(Signature recorded, Pipeline pipeline) {
    if (recorded.fingerprint().isEmpty()) {
      return Optional.empty();
    }
    ObjectNode fields = fields(pipeline, Query.canonical(pipeline, pipeline.params()));
    return digest(fields.toString()).equals(recorded.fingerprint())
        ? Optional.empty()
        : Optional.of(recorded.editsInto(parts(pipeline)));
  }

  /**
   * The edit that only changes letter case, if that reaches the rows.
   *
   * @param names gives {@link Query#spellingThatCounts}, and is asked only after such an edit
   */
  public static Optional<String> editOfCase(
      Signature recorded, Pipeline pipeline, Supplier<Optional<String>> names) {
    if (recorded.spelling().isEmpty()
        || recorded.spelling().equals(shortDigest(Query.spelling(pipeline)))) {
      return Optional.empty();
    }
    return names
        .get()
        .filter(now -> !shortDigest(now).equals(recorded.names()))
        .map(any -> recorded.editsInto(parts(pipeline)));
  }

  private static String shortDigest(String text) {
    return digest(text).substring(0, SHORT_DIGEST);
  }

  private static ObjectNode fields(Pipeline pipeline, String sql) {
    ObjectNode parts = Json.object().put("sql", sql).put("strategy", pipeline.strategy());
    parts.set("options", Json.object(texts(pipeline.options())));
    parts.set("owns", Json.object(pipeline.target().slice()));
    parts.set("key", Json.array(folded(pipeline.key())));
    parts.set("ignore", Json.array(folded(pipeline.ignoreColumns())));
    putZone(parts, Inputs.SOURCE, pipeline.source().partitionTimeZone());
    new TreeMap<>(pipeline.lookups())
        .forEach((name, lookup) -> putZone(parts, name, lookup.partitionTimeZone()));
    return parts;
  }

  private static Map<String, String> parts(Pipeline pipeline) {
    Map<String, String> parts = new TreeMap<>();
    // With each parameter standing for its name, a new value is no change of the SQL.
    Map<String, Object> standIns = new TreeMap<>();
    pipeline
        .params()
        .forEach(
            (name, value) -> {
              standIns.put(name, name);
              parts.put("params." + name, (value instanceof String ? "'" : "") + value);
            });
    ObjectNode fields = fields(pipeline, Query.canonical(pipeline, standIns));
    texts(pipeline.options()).forEach((name, value) -> parts.put("options." + name, value));
    PATHS.forEach(
        (field, path) -> {
          if (fields.path(field).isTextual() || !fields.path(field).isEmpty()) {
            parts.put(path, fields.path(field).toString());
          }
        });
    parts.replaceAll((path, value) -> digest(value).substring(0, PART_DIGEST));
    return parts;
  }

  private static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString().replace("-", "");
  }

  /** A file gives values as text and Java gives them typed, and a lone name is a list of one. */
  private static Map<String, String> texts(Map<String, Object> values) {
    Map<String, String> texts = new TreeMap<>();
    values.forEach((name, value) -> texts.put(name, text(value)));
    return texts;
  }

  private static String text(Object value) {
    if (value instanceof List<?> list) {
      return Sql.each(list, String::valueOf);
    }
    return (value instanceof Map<?, ?> map ? new TreeMap<Object, Object>(map) : value).toString();
  }

  private static List<String> folded(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).sorted().toList();
  }

  /** UTC is what holds without the setting, so stating it changes no fingerprint. */
  private static void putZone(ObjectNode parts, String input, Optional<ZoneId> zone) {
    zone.map(ZoneId::normalized)
        .filter(stated -> !stated.equals(ZoneOffset.UTC))
        .ifPresent(stated -> parts.withObjectProperty("zones").put(input, stated.getId()));
  }
}
