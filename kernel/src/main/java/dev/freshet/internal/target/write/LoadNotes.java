package dev.freshet.internal.target.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.Pipeline;
import dev.freshet.internal.input.Pin;
import dev.freshet.internal.storage.FileInfo;
import dev.freshet.internal.storage.Storage;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.Json;
import dev.freshet.internal.table.Problems;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * What a first load of several parts has done, so that one which is stopped can go on: the versions
 * that it pinned, and the files of each finished part. A part's note is named by a digest of all
 * that its rows depend on, so a note that is found is right, whoever left it. For one call.
 */
public final class LoadNotes {
  /** The table property that says how much of its input a whole load takes at a time. */
  public static final String PART_BYTES = "freshet.partBytes";

  private static final String PINS = "pins";

  /** The files that one part came to, in the target and in each state. */
  public record Part(List<DataFile> files, Map<String, List<DataFile>> states) {}

  private final Storage storage;
  private final String table;
  private final String prefix;
  private final String query;
  private boolean exist;

  public LoadNotes(Storage storage, Pipeline pipeline) {
    this.storage = storage;
    this.table = pipeline.target().location();
    this.prefix = "first-load-" + digest(pipeline.name()) + "-";
    this.query = pipeline.sql() + pipeline.params();
  }

  /** The versions at which a load of this SQL was stopped. Empty if none was. */
  public Map<String, Pin> pins() {
    Map<String, Pin> pins = new TreeMap<>();
    Optional<JsonNode> note = read(PINS);
    exist |= note.isPresent();
    note.filter(found -> found.path("query").asText().equals(digest(query)))
        .ifPresent(
            found ->
                found
                    .path("inputs")
                    .properties()
                    .forEach(input -> pins.put(input.getKey(), Pin.fromJson(input.getValue()))));
    return pins;
  }

  /**
   * Notes the versions, and gives the notes of the parts.
   *
   * @param basis all else that the files depend on
   */
  public Parts begin(Map<String, Pin> pins, String basis) {
    ObjectNode note = Json.object().put("query", digest(query));
    ObjectNode inputs = note.putObject("inputs");
    pins.forEach(
        (name, pin) -> {
          // An extract cannot be read again as it was.
          if (pin.isTable()) {
            inputs.set(name, pin.toJson());
          }
        });
    exist = true;
    write(PINS, note);
    return new Parts(digest(note + basis));
  }

  /** Lets the next try take the newest versions, in which the cause of a failure may be mended. */
  public void unpin() {
    remove(prefix + PINS);
  }

  /** Removes all notes. Files that no commit names are left to {@code maintain}. */
  public void clear() {
    remove(prefix);
  }

  /** The notes of one load's parts. */
  public final class Parts {
    private final String basis;

    private Parts(String basis) {
      this.basis = basis;
    }

    /** The files that were written for these of the input, if all are still there. */
    public Optional<Part> find(FileSet part) {
      Optional<JsonNode> note = read(nameOf(part)).filter(found -> found.has("files"));
      if (note.isEmpty()) {
        return Optional.empty();
      }
      List<DataFile> files = filesOf(note.get().get("files"));
      Map<String, List<DataFile>> states = new TreeMap<>();
      note.get()
          .path("states")
          .properties()
          .forEach(state -> states.put(state.getKey(), filesOf(state.getValue())));
      return Stream.concat(files.stream(), states.values().stream().flatMap(List::stream))
              .allMatch(LoadNotes.this::isStored)
          ? Optional.of(new Part(files, states))
          : Optional.empty();
    }

    /** From now on a rival may commit these files, so a failure of this run leaves them. */
    public void add(FileSet part, Part written, NewFiles made) {
      made.keep();
      ObjectNode note = Json.object().set("files", toJson(written.files()));
      ObjectNode states = note.putObject("states");
      written.states().forEach((name, files) -> states.set(name, toJson(files)));
      write(nameOf(part), note);
    }

    /** Takes back files that no run can commit, so that they can be discarded. */
    public void reject(List<DataFile> files, NewFiles made) {
      clear();
      made.adopt(files.stream().map(file -> file.location(table)).toList(), 0);
    }

    private String nameOf(FileSet part) {
      return digest(basis + part.files().stream().map(DataFile::id).sorted().toList());
    }
  }

  private boolean isStored(DataFile file) {
    try {
      return storage
          .stat(file.location(table))
          .filter(found -> found.size() == file.size())
          .isPresent();
    } catch (IOException e) {
      throw Problems.storage(file.location(table), e);
    }
  }

  private static ArrayNode toJson(List<DataFile> files) {
    ArrayNode list = Json.array(List.of());
    files.forEach(file -> list.add(file.toJson().put("modificationTime", file.modifiedMillis())));
    return list;
  }

  private static List<DataFile> filesOf(JsonNode list) {
    return list.valueStream().map(DataFile::fromJson).toList();
  }

  private Optional<JsonNode> read(String name) {
    try {
      return Json.parse(new String(storage.read(locationOf(name)), UTF_8));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw Problems.storage(locationOf(name), e);
    }
  }

  private void write(String name, JsonNode note) {
    try {
      storage.replace(locationOf(name), note.toString().getBytes(UTF_8));
    } catch (IOException e) {
      throw Problems.storage(locationOf(name), e);
    }
  }

  /** A failure is logged only, since it must not hide the outcome of the load. */
  private void remove(String start) {
    try {
      for (FileInfo note :
          exist ? storage.list(table + "/" + StateWriter.FOLDER, start) : List.<FileInfo>of()) {
        if (note.name().startsWith(start)) {
          storage.delete(note.location());
        }
      }
    } catch (IOException | FreshetException e) {
      LoggerFactory.getLogger(LoadNotes.class)
          .warn("Could not remove notes from {}; maintain will", table, e);
    }
  }

  private String locationOf(String name) {
    return table + "/" + StateWriter.FOLDER + "/" + prefix + name + ".json";
  }

  private static String digest(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }
}
