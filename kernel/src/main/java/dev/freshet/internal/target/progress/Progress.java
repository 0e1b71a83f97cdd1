package dev.freshet.internal.target.progress;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Pin;
import dev.freshet.internal.input.increment.LoadedFiles;
import dev.freshet.internal.input.intervals.Ledger;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.delta.DeletionVectors;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.StreamSupport;

/**
 * The record in a target's property {@code freshet.progress.<name>}.
 *
 * @param written the target version that holds it
 * @param columns those that the pipeline writes
 * @param states the files of each state, and of each copy of a lookup
 * @param clock the time that the SQL was given, if it is an input
 */
public record Progress(
    String targetId,
    long written,
    Signature signature,
    List<String> columns,
    Claim claim,
    Position position,
    Map<String, Pin> lookups,
    Map<String, List<DataFile>> states,
    Optional<Instant> clock,
    CheckMarks checks) {
  public static final String PREFIX = "freshet.progress.";

  /** Starts the name of each state of a view's nodes. It is listed even if it has no files. */
  public static final String VIEW_STATE = "view:";

  private static final int FORMAT = 2;

  /**
   * The pipeline's record, unless there is none or it was copied from another table, as a clone's
   * is.
   */
  public static Optional<Progress> of(Snapshot target, String pipeline) {
    return Optional.ofNullable(target.metadata().properties().get(PREFIX + pipeline))
        .map(text -> parse(text, PREFIX + pipeline + " of " + target.location()))
        .filter(progress -> progress.targetId.equals(target.id()));
  }

  /** All records of a target, by pipeline. */
  public static Map<String, Progress> all(Snapshot target) {
    Map<String, Progress> records = new TreeMap<>();
    target.metadata().properties().keySet().stream()
        .filter(key -> key.startsWith(PREFIX))
        .map(key -> key.substring(PREFIX.length()))
        .forEach(name -> of(target, name).ifPresent(progress -> records.put(name, progress)));
    return records;
  }

  /** Reads a record. The place names it in an error. */
  public static Progress parse(String text, String place) {
    JsonNode json = Json.parse(text).orElseGet(Json::object);
    if (json.path("format").asInt() > FORMAT) {
      throw new FreshetException(
          ErrorCode.PROGRESS_UNREADABLE,
          "the property %s has format %s, and this Freshet reads format %s."
              .formatted(place, json.get("format"), FORMAT),
          "Upgrade Freshet.");
    }
    try {
      Json.number(json, "format");
      Map<String, Pin> lookups = new TreeMap<>();
      json.required("lookups")
          .properties()
          .forEach(lookup -> lookups.put(lookup.getKey(), Pin.fromJson(lookup.getValue())));
      Map<String, List<DataFile>> states = new TreeMap<>();
      json.required("states")
          .properties()
          .forEach(
              state ->
                  states.put(
                      state.getKey(),
                      StreamSupport.stream(state.getValue().spliterator(), false)
                          .map(DataFile::fromJson)
                          .toList()));
      Position position =
          new Position(
              Pin.fromJson(json.required("source")),
              Json.number(json, "load"),
              Instant.parse(json.required("time").asText()),
              Json.number(json, "rows"),
              json.has("intervals") ? Ledger.fromJson(json.get("intervals")) : Ledger.EMPTY);
      return new Progress(
          json.required("target").asText(),
          Json.number(json, "written"),
          Signature.in(json),
          Json.list(json.required("columns")),
          Claim.fromJson(json.required("owns")),
          position,
          lookups,
          states,
          Optional.ofNullable(json.get("clock")).map(time -> Instant.parse(time.asText())),
          CheckMarks.in(json));
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new FreshetException(
          ErrorCode.PROGRESS_UNREADABLE,
          "the property " + place + " is damaged: " + e.getMessage(),
          "Restore the table to a version before it was edited, or unset the property and run 'rebuild', with --accept-change if the table is a history.",
          e);
    }
  }

  public String toJson() {
    ObjectNode json =
        Json.object().put("format", format()).put("target", targetId).put("written", written);
    signature.writeTo(json);
    json.set("columns", Json.array(columns));
    json.set("owns", claim.toJson());
    json.set("source", position.source().toJson());
    json.put("load", position.loadId())
        .put("time", position.time().toString())
        .put("rows", position.rows());
    ObjectNode pins = json.putObject("lookups");
    lookups.forEach((name, pin) -> pins.set(name, pin.toJson()));
    clock.ifPresent(time -> json.put("clock", time.toString()));
    checks.writeTo(json);
    ObjectNode files = json.putObject("states");
    states.keySet().stream().filter(name -> name.startsWith(VIEW_STATE)).forEach(files::putArray);
    states.forEach(
        (name, state) ->
            state.forEach(
                file ->
                    files
                        .withArrayProperty(name)
                        .add(file.withCountOnly().toJson().without("partitionValues"))));
    if (!position.ledger().equals(Ledger.EMPTY)) {
      json.set("intervals", position.ledger().toJson());
    }
    return json.toString();
  }

  /** The record of a pipeline whose source has not shown any columns yet. */
  public static Progress blank(String targetId) {
    Claim nothing = new Claim(Map.of(), "", Instant.MIN, Instant.MAX, false);
    return new Progress(
        targetId,
        -1,
        Signature.NONE,
        List.of(),
        nothing,
        Position.START,
        Map.of(),
        Map.of(),
        Optional.empty(),
        CheckMarks.NONE);
  }

  /** The pin of every input, by its name. */
  public Map<String, Pin> pins() {
    Map<String, Pin> pins = new TreeMap<>(lookups);
    pins.put(Inputs.SOURCE, position.source());
    return pins;
  }

  public Progress at(Position other) {
    return new Progress(
        targetId, written, signature, columns, claim, other, lookups, states, clock, checks);
  }

  /** The record after an erasure, with what is left of the states. */
  public Progress erased(Map<String, List<DataFile>> left, CheckMarks marks, boolean departs) {
    return new Progress(
        targetId,
        written,
        signature.departing(departs || signature.departs()),
        columns,
        claim,
        position,
        lookups,
        left,
        clock,
        marks);
  }

  public Progress writtenIn(long version) {
    return new Progress(
        targetId, version, signature, columns, claim, position, lookups, states, clock, checks);
  }

  /** The location of every file of state that the record names. */
  public Set<String> stateFiles(String table) {
    Set<String> locations = new TreeSet<>();
    states.values().stream()
        .flatMap(List::stream)
        .forEach(
            file -> {
              locations.add(file.location(table));
              Optional.ofNullable(file.deletionVector())
                  .flatMap(mask -> DeletionVectors.location(table, mask))
                  .ifPresent(locations::add);
            });
    return locations;
  }

  /** The oldest that can hold the record, so that older builds can go on wherever they are able. */
  private int format() {
    boolean hasNoSource = !columns.isEmpty() && position.source().equals(Pin.NONE);
    boolean hasViewState = states.keySet().stream().anyMatch(name -> name.startsWith(VIEW_STATE));
    boolean follows =
        position.source().cursor() != null
            || states.keySet().stream().anyMatch(name -> name.startsWith(LoadedFiles.STATE));
    return follows
            || hasNoSource
            || hasViewState
            || clock.isPresent()
            || checks.waiting().isPresent()
        ? FORMAT
        : 1;
  }
}
