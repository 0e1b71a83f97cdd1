package dev.freshet.internal.input;

import dev.freshet.Cursor;
import dev.freshet.Extract;
import dev.freshet.Lookup;
import dev.freshet.Pipeline;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.extract.Delivery;
import dev.freshet.internal.input.extract.Extracts;
import dev.freshet.internal.input.extract.Window;
import dev.freshet.internal.input.extract.spec.ExtractSpec;
import dev.freshet.internal.input.increment.CursorMark;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.History;
import dev.freshet.internal.table.Schema;
import dev.freshet.internal.table.Snapshot;
import dev.freshet.internal.table.Tables;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.wording.Journal;
import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Pins the inputs of one call. It fetches each extract once, however often a lost race makes the
 * run start over. Only new files are chosen again, since the winner may have loaded them.
 */
public final class Pinner {
  /** Which versions to pin. */
  public enum At {
    /** The newest. An extract keeps the types that it had. */
    NEWEST,
    /** The newest, without regard to anything that is recorded. */
    AFRESH,
    /** Those that the target reflects. A source that has no versions is read as it is now. */
    RECORDED
  }

  /**
   * What the last run left.
   *
   * @param states the files of each state, the copies of extracts among them
   */
  public record Recorded(Map<String, Pin> pins, Map<String, List<DataFile>> states) {}

  /** An extract that has arrived. */
  public record Fetched(Pin pin, InputRows rows, Increment increment) {
    public Fetched(Pin pin, InputRows rows) {
      this(pin, rows, Increment.WHOLE);
    }
  }

  /** Fetches the source somewhere else, and leaves it in files. */
  public interface RemoteFetcher {
    Fetched fetch(ExtractSpec extract, List<Field> fixedTypes, Optional<Window> window);
  }

  private final Pipeline pipeline;
  private final Tables tables;
  private final NewestTables newest;
  private final Extracts extracts;
  private final Optional<RemoteFetcher> remote;
  private final Scans scans;
  private final Journal journal;
  private final Instant extractTime;
  private final boolean readsInFull;

  /** For an input's columns, the condition of the rows that its files are to lose. */
  private final Function<List<Column>, Optional<String>> erased;

  private final Map<String, Fetched> fetched = new HashMap<>();
  private final List<Delivery> deliveries = new ArrayList<>();

  public Pinner(
      Pipeline pipeline,
      Tables tables,
      Extracts extracts,
      Optional<RemoteFetcher> remote,
      Scans scans,
      Journal journal,
      Instant extractTime,
      boolean readsInFull,
      Function<List<Column>, Optional<String>> erased) {
    this.erased = erased;
    this.readsInFull = readsInFull;
    this.pipeline = pipeline;
    this.tables = tables;
    this.newest = new NewestTables(tables, scans.storage());
    this.extracts = extracts;
    this.remote = remote;
    this.scans = scans;
    this.journal = journal;
    this.extractTime = extractTime;
  }

  /**
   * Starts on the logs of remote inputs, while the caller reads the target's. A lookup is pinned
   * after the source, so that it has what was committed before the source's rows: an early read of
   * it only helps if it has never been read.
   */
  public void startEarly() {
    newest.cancel();
    newest.startEarly(pipeline.source().table().stream().toList());
    newest.startEarly(
        lookupTables().stream()
            .filter(table -> !pipeline.hasSource() || !tables.at(table).isKnown())
            .toList());
  }

  /** Ends the reads that nobody has asked for. */
  public void close() {
    newest.cancel();
  }

  /** Pins every input. With a window, the source is that interval of it as it is now. */
  public Inputs pin(Recorded recorded, At at, Optional<Window> window) {
    if (!pipeline.hasSource()) {
      return withLookups(Map.of(), recorded, at);
    }
    Optional<Pin> earlier = earlier(recorded, Inputs.SOURCE, window.isPresent() ? At.NEWEST : at);
    PinnedInput source;
    if (pipeline.source().table().isEmpty()) {
      source = sourceExtract(earlier, recorded, at, window);
    } else if (window.isEmpty()) {
      source = table(currentSource(earlier), earlier, at);
    } else {
      source = interval(currentSource(Optional.empty()), window.get());
    }
    return withLookups(Map.of(Inputs.SOURCE, source), recorded, at);
  }

  /** Pins the versions of a load that was stopped. Empty if there was none, or they are gone. */
  public Optional<Inputs> pinAgain(Map<String, Pin> pins) {
    try {
      return pins.isEmpty()
          ? Optional.empty()
          : Optional.of(pin(new Recorded(pins, Map.of()), At.RECORDED, Optional.empty()));
    } catch (FreshetException e) {
      if (!e.code().equals(ErrorCode.HISTORY_GONE)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Pins every input, for a run that needs the source's columns and none of its rows. */
  public Inputs pinColumns(Recorded recorded) {
    PinnedInput source =
        pipeline.source().table().isPresent()
            ? table(currentSource(Optional.empty()), Optional.empty(), At.NEWEST)
            : noRows(recorded, null, Increment.WHOLE);
    return withLookups(Map.of(Inputs.SOURCE, source), recorded, At.NEWEST);
  }

  /** Throws if a file that is read in place has changed meanwhile. */
  public void requireUnchanged() {
    deliveries.forEach(delivery -> delivery.unchanged().run());
  }

  /** Throws a clearer failure if such a file has changed, or cannot be read. */
  public void blame(FreshetException failure) {
    requireUnchanged();
    deliveries.forEach(delivery -> delivery.blame().accept(failure));
  }

  private Inputs withLookups(Map<String, PinnedInput> source, Recorded recorded, At at) {
    Map<String, PinnedInput> inputs = new LinkedHashMap<>(source);
    if (new Inputs(scans, source).haveColumns()) {
      if (!source.isEmpty()) {
        newest.startNow(lookupTables());
      }
      if (source.get(Inputs.SOURCE) instanceof PinnedTable table && at == At.NEWEST) {
        earlier(recorded, Inputs.SOURCE, at).ifPresent(table::lookAhead);
      }
      for (Map.Entry<String, Lookup> entry : pipeline.lookups().entrySet()) {
        String name = entry.getKey();
        Lookup lookup = entry.getValue();
        inputs.put(
            name,
            lookup.table().isPresent()
                ? table(
                    current(
                        lookup.table().get(),
                        lookup.partitionTimeZone(),
                        earlier(recorded, name, at)),
                    earlier(recorded, name, at),
                    at)
                : copiedExtract(name, lookup.extract().orElseThrow(), recorded, at));
      }
    }
    return new Inputs(scans, inputs);
  }

  private Snapshot currentSource(Optional<Pin> earlier) {
    return current(
        pipeline.source().table().orElseThrow(), pipeline.source().partitionTimeZone(), earlier);
  }

  private Snapshot current(String location, Optional<ZoneId> partitionZone, Optional<Pin> earlier) {
    return newest.get(location, earlier).writtenIn(partitionZone);
  }

  private List<String> lookupTables() {
    return pipeline.lookups().values().stream()
        .flatMap(lookup -> lookup.table().stream())
        .distinct()
        .toList();
  }

  private PinnedTable table(Snapshot current, Optional<Pin> earlier, At at) {
    if (at != At.RECORDED || earlier.isEmpty()) {
      return new PinnedTable(scans, current, List.of(), Scope.ALL);
    }
    if (!earlier.get().tableId().equals(current.id())) {
      throw History.gone(
              current.location(), History.Cause.TABLE_REPLACED, "another table is now at that path")
          .failure();
    }
    return new PinnedTable(
        scans, current.at(earlier.get().version()).orElseThrow(), List.of(), Scope.ALL);
  }

  private PinnedTable interval(Snapshot snapshot, Window window) {
    Scope within = window.scope(scans.session(), snapshot.schema().columns());
    return new PinnedTable(scans, snapshot, List.of(), scans.trusted(within, snapshot.schema()));
  }

  private PinnedExtract sourceExtract(
      Optional<Pin> earlier, Recorded recorded, At at, Optional<Window> window) {
    ExtractSpec extract = ExtractSpec.behind(pipeline.source().extract().orElseThrow());
    Pin last = earlier.orElse(Pin.NONE);
    Optional<Cursor> cursor = pipeline.source().cursor();
    Fetched source;
    if (extract.isOnlyNew()) {
      source = increments(recorded, last).newFiles(extract, last, at);
    } else if (cursor.isPresent()) {
      source =
          fetched.computeIfAbsent(
              Inputs.SOURCE,
              absent ->
                  increments(recorded, last)
                      .byCursor(cursor.get(), extract, last, at, readsInFull, extractTime));
    } else {
      source = fetch(Inputs.SOURCE, extract, last, window);
    }
    return source.pin().fields().isEmpty()
        ? noRows(recorded, source.pin().cursor(), source.increment())
        : new PinnedExtract(scans, source, extractTime, Optional.empty());
  }

  /** A source without rows may show no columns, and then has those of the last load. */
  private PinnedExtract noRows(
      Recorded recorded, @Nullable CursorMark cursor, Increment increment) {
    Pin last = recorded.pins().getOrDefault(Inputs.SOURCE, Pin.NONE);
    InputRows none =
        InputRows.InFiles.ofExtract(pipeline.target().location(), last.fields(), List.of());
    return new PinnedExtract(
        scans,
        new Fetched(Pin.ofExtract(last.fields(), last.isText()).at(cursor), none, increment),
        extractTime,
        Optional.empty());
  }

  private PinnedExtract copiedExtract(String name, Extract stated, Recorded recorded, At at) {
    ExtractSpec extract = ExtractSpec.behind(stated);
    boolean needsCopy =
        at == At.AFRESH
            && extract.isOnlyNew()
            && increments(recorded, Pin.NONE).needsCopy(name, extract);
    Optional<Pin> earlier =
        earlier(recorded, name, needsCopy ? At.NEWEST : at).filter(pin -> !pin.isTable());
    Pin last = earlier.orElse(Pin.NONE);
    Optional<FileSet> kept =
        earlier.map(
            pin ->
                new FileSet(
                    pipeline.target().location(),
                    Schema.of(pin.storedColumns()),
                    recorded.states().getOrDefault(Inputs.copyOf(name), List.of())));
    if (at == At.RECORDED && kept.isPresent()) {
      InputRows rows = new InputRows.InFiles(kept.get(), Field.of(last.storedColumns()), Scope.ALL);
      return new PinnedExtract(
          scans,
          new Fetched(last, rows, increments(recorded, last).standing(name, extract)),
          extractTime,
          kept);
    }
    Fetched lookup =
        extract.isOnlyNew()
            ? increments(recorded, last).allFiles(name, extract, last, kept)
            : fetch(name, extract, last, Optional.empty());
    List<Column> columns = lookup.pin().storedColumns();
    if (columns.isEmpty()) {
      throw new FreshetException(
          ErrorCode.EXTRACT_INVALID,
          "the input '" + name + "' of " + pipeline + " has no rows and no known columns.",
          "Give it rows, or state its 'columns'.");
    }
    // The SQL sees the types that the copy has, so that it gives the same over either.
    String rows = lookup.pin().asStored(lookup.rows().open(scans).all());
    Increment increment = lookup.increment();
    Optional<String> gone = extract.isOnlyNew() ? erased.apply(columns) : Optional.empty();
    if (gone.isPresent()) {
      rows = "(from " + rows + " where not " + gone.get() + ")";
      increment = new Increment(false, increment.files(), Optional.empty());
    }
    InputRows stored = new InputRows.InSession(rows, Field.of(columns));
    return new PinnedExtract(
        scans, new Fetched(lookup.pin(), stored, increment), extractTime, kept);
  }

  private Fetched fetch(String name, ExtractSpec extract, Pin earlier, Optional<Window> window) {
    return fetched.computeIfAbsent(
        name,
        absent -> {
          // The types of folders' values must be found over all files at once.
          if (remote.isPresent() && name.equals(Inputs.SOURCE) && !extract.hasPathColumns()) {
            journal.begin("extract");
            return remote.get().fetch(extract, earlier.fixedTypes(extract), window);
          }
          Delivery delivery = deliver(extract, earlier, window);
          return new Fetched(
              Pin.ofExtract(delivery.fields(), delivery.isText()),
              new InputRows.InSession(delivery.relation(), delivery.fields()));
        });
  }

  private IncrementReader increments(Recorded recorded, Pin earlier) {
    return new IncrementReader(
        scans,
        journal,
        pipeline.target().location(),
        recorded,
        extract -> deliver(extract, earlier, Optional.empty()));
  }

  private Delivery deliver(ExtractSpec extract, Pin earlier, Optional<Window> window) {
    journal.begin("extract");
    Delivery delivery =
        extracts.fetch(scans.session(), extract, earlier.fixedTypes(extract), window);
    deliveries.add(delivery);
    delivery.warnings().forEach(journal::warn);
    journal.read(delivery.bytesRead());
    return delivery;
  }

  private static Optional<Pin> earlier(Recorded recorded, String name, At at) {
    return at == At.AFRESH ? Optional.empty() : Optional.ofNullable(recorded.pins().get(name));
  }
}
