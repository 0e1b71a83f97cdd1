package dev.freshet.internal.input;

import static java.util.Objects.requireNonNull;

import dev.freshet.Warning;
import dev.freshet.internal.duck.Digests;
import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.increment.LoadedFiles;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scatter;
import dev.freshet.spi.Column;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * All inputs of a run, pinned, by the names that the SQL knows them by. They are equals, except
 * that the commits or extracts of {@link #SOURCE}, if there is one, put the loads in order.
 */
public record Inputs(Scans scans, Map<String, PinnedInput> byName) {
  public static final String SOURCE = "source";

  /** The name of the state that holds an extract's copy. */
  public static String copyOf(String input) {
    return "lookup:" + input;
  }

  public PinnedInput get(String name) {
    return requireNonNull(byName.get(name), name);
  }

  public boolean hasSource() {
    return byName.containsKey(SOURCE);
  }

  public PinnedInput source() {
    return get(SOURCE);
  }

  /** The source, if there is one and it is a table. */
  public Optional<PinnedTable> sourceTable() {
    return byName.get(SOURCE) instanceof PinnedTable table ? Optional.of(table) : Optional.empty();
  }

  /** How many rows the source has, or without one all inputs together. */
  public long leadingRows() {
    return hasSource()
        ? source().rows().count(scans)
        : byName.values().stream().mapToLong(input -> input.rows().count(scans)).sum();
  }

  /** False until an extract has shown its columns, since no SQL can be bound before that. */
  public boolean haveColumns() {
    return byName.values().stream().noneMatch(input -> input.fields().isEmpty());
  }

  public Map<String, List<Field>> fields() {
    return each((name, input) -> input.fields());
  }

  /** The same inputs, with only the columns that the SQL uses of each. */
  public Inputs using(Function<String, List<Field>> used) {
    return new Inputs(scans, each((name, input) -> input.using(used.apply(name))));
  }

  /** Whether a table's rows that agree in some columns can be found only by reading most of it. */
  public boolean isScattered(String name, Set<String> columns) {
    return get(name) instanceof PinnedTable table
        && (!scans.index().limits().weighs()
            || columns.stream()
                .allMatch(column -> Scatter.isWide(table.snapshot().files(), column)));
  }

  /** An input's rows, to be read whole or in part. */
  public Input open(String name) {
    return get(name).rows().open(scans);
  }

  /**
   * What has become of each input. One that has no recorded pin is new, and applies to new rows.
   *
   * @param onlyCopied whether the SQL at most copies a column of an input
   * @param outlivesSource as in {@link ColumnDrift}
   */
  public Map<String, Movement> since(
      Map<String, Pin> recorded,
      Function<String, Movement.Detail> detail,
      BiPredicate<String, String> onlyCopied,
      Predicate<String> outlivesSource) {
    return each(
        (name, input) -> {
          Pin pin = recorded.get(name);
          ColumnDrift drift =
              new ColumnDrift(name, column -> onlyCopied.test(name, column), outlivesSource);
          return pin == null
              ? Movement.Moved.unread()
              : input.since(pin, detail.apply(name), drift);
        });
  }

  /** A warning for each of some tables whose partition values are taken for UTC unasked. */
  public List<Warning> assumedZones(Predicate<String> among) {
    List<Warning> warnings = new ArrayList<>();
    for (Map.Entry<String, PinnedInput> input : byName.entrySet()) {
      if (input.getValue() instanceof PinnedTable table && among.test(input.getKey())) {
        table.snapshot().assumedZone(table.used()).ifPresent(warnings::add);
      }
    }
    return warnings;
  }

  /**
   * Throws if an input is pinned at a version whose files have been removed as no longer needed.
   */
  public void requireUnexpired() {
    for (PinnedInput input : byName.values()) {
      if (input instanceof PinnedTable table && table.hasExpired()) {
        throw new FreshetException(
            ErrorCode.HISTORY_GONE,
            "version %s of %s, which the target reflects, has expired: some of its files were removed."
                .formatted(table.snapshot().version(), table.snapshot().location()),
            "Run the pipeline first, which brings it to the newest version.");
      }
    }
  }

  /** All but the source. */
  public Inputs lookups() {
    Map<String, PinnedInput> others = new LinkedHashMap<>(byName);
    others.remove(SOURCE);
    return new Inputs(scans, others);
  }

  public Map<String, Pin> pins() {
    return new TreeMap<>(each((name, input) -> input.pin()));
  }

  /**
   * The files of each lookup's copy and of each record of loaded files, by the name of its state.
   * Writes those that are new.
   */
  public Map<String, List<DataFile>> keepCopies(PinnedInput.CopyWriter writer) {
    Map<String, List<DataFile>> states = new TreeMap<>();
    for (Map.Entry<String, PinnedInput> input : lookups().byName.entrySet()) {
      if (input.getValue() instanceof PinnedExtract extract) {
        states.put(copyOf(input.getKey()), extract.copy(writer).files());
      }
    }
    for (Map.Entry<String, PinnedInput> input : byName.entrySet()) {
      if (input.getValue() instanceof PinnedExtract extract) {
        extract
            .loadedFiles(writer)
            .ifPresent(files -> states.put(LoadedFiles.STATE + input.getKey(), files.files()));
      }
    }
    return states;
  }

  /** Stands for the columns and rows of all extracts, in whatever order the rows come. */
  public String digestOfExtracts() {
    StringBuilder all = new StringBuilder();
    new TreeMap<>(byName)
        .forEach(
            (name, input) -> {
              if (input instanceof PinnedExtract) {
                List<Column> columns = input.pin().storedColumns();
                String query =
                    "select concat(count(*), ' ', sum((_fr_digest >> 64)::ubigint), ' ', sum((_fr_digest & 18446744073709551615::uhugeint)::ubigint)) from (select %s as _fr_digest from %s)"
                        .formatted(
                            Digests.ofRow(columns, Equality.ofBytes(columns)), open(name).all());
                all.append(name).append(columns).append(scans.session().rows(query).get(0).text(0));
              }
            });
    return all.toString();
  }

  /** How the source stands to its earlier extracts. */
  public Increment sourceIncrement() {
    return byName.get(SOURCE) instanceof PinnedExtract extract
        ? extract.increment()
        : Increment.WHOLE;
  }

  /** Every input, for other processes to read. */
  public Map<String, InputRows.InFiles> inFiles(PinnedInput.CopyWriter writer) {
    return each((name, input) -> input.inFiles(writer));
  }

  private <T> Map<String, T> each(BiFunction<String, PinnedInput, T> action) {
    Map<String, T> results = new LinkedHashMap<>();
    byName.forEach((name, input) -> results.put(name, action.apply(name, input)));
    return results;
  }
}
