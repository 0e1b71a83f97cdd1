package dev.freshet.internal.table.scan;

import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.index.IndexLimits;
import dev.freshet.spi.Column;
import dev.freshet.spi.ColumnType.Primitive;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows within bounds that list one column's values, as the key index finds them. They are read
 * by position, and that column is not read at all: each row has the value that it was found by.
 */
public final class KeyedRead {
  /** BIGINT: the place of a row's file in the table's list. */
  public static final String FILE = "_fr_file";

  private static final int MOST_HITS = 100_000;
  private static final int LEAST_ROWS_PER_HIT = 16;
  private static final int LEAST_FILES_WORTH = 5;
  private static final int SAMPLE_ROWS = 8192;
  private static final int SAMPLE_STRIDE = 15;

  private final Scans scans;
  private final FileSet table;
  private final Column key;
  private final String values;
  private final SortedMap<Integer, RoaringBitmap> rows = new TreeMap<>();
  private final StringJoiner hits = new StringJoiner(",");
  private List<Integer> rest = List.of();
  private long count;

  private KeyedRead(Scans scans, FileSet table, Column key, List<String> literals) {
    this.scans = scans;
    this.table = table;
    this.key = key;
    this.values = "[" + String.join(", ", literals) + "]::" + key.type().sql() + "[]";
  }

  /** Asks the index, and builds it if need be. Empty where statistics do as well. */
  public static Optional<KeyedRead> of(Scans scans, FileSet table, List<Bounds> anyOf) {
    if (anyOf.size() != 1 || !scans.prunes()) {
      return Optional.empty();
    }
    Bounds bounds = anyOf.get(0);
    List<ValueSet> listed = bounds.listed(table.schema());
    if (listed.isEmpty()) {
      return Optional.empty();
    }
    IndexLimits limits = scans.index().limits();
    List<Integer> large = new ArrayList<>();
    List<Integer> others = new ArrayList<>();
    for (int place : bounds.places(table).stream().toArray()) {
      DataFile file = table.files().get(place);
      boolean isWorthIt =
          file.stats().records().orElse(0) >= limits.leastRows()
              && !(limits.weighs() && bounds.narrowsByTime(table.schema(), file));
      (isWorthIt ? large : others).add(place);
    }
    long rows = large.stream().mapToLong(place -> ScanSizes.rows(table.files().get(place))).sum();
    if (large.isEmpty() || (limits.weighs() && rows < LEAST_FILES_WORTH * limits.leastRows())) {
      return Optional.empty();
    }
    return listed.stream()
        .filter(set -> !limits.weighs() || mayGain(table, set, rows))
        .sorted(Comparator.comparingInt(set -> -set.ranges().size()))
        .map(set -> search(scans, table, set, large, others, rows))
        .filter(Optional::isPresent)
        .findFirst()
        .flatMap(found -> found);
  }

  /** The places of the files that may have such rows too, and have to be scanned. */
  public List<Integer> rest() {
    return rest;
  }

  /** A relation of the columns, {@link #FILE} and {@link Scans#ROW_NUMBER}. */
  public String rows(List<Column> columns) {
    List<Piece> pieces =
        rows.entrySet().stream()
            .map(
                some ->
                    Piece.only(
                        table.files().get(some.getKey()), some.getValue(), (long) some.getKey()))
            .toList();
    if (pieces.isEmpty() || !columns.contains(key)) {
      return scans.read(table, pieces, columns, List.of(FILE));
    }
    List<Column> stored = allButKey(columns);
    // One text is far cheaper to parse than thousands of constants.
    return Sql.of(
            """
            (select {columns}, _fr_file, _fr_row_number
            from (
              select _fr_hit[1] as _fr_file, _fr_hit[2] as _fr_row_number, ({values})[_fr_hit[3]] as {key}
              from (select string_split(unnest(string_split({hits}, ',')), ' ')::bigint[] as _fr_hit)){stored})""")
        .with("columns", Sql.names(columns))
        .with("values", values)
        .with("key", key.quoted())
        .with("hits", Sql.text(hits.toString()))
        .with(
            "stored",
            stored.isEmpty()
                ? ""
                : " join %s using (_fr_file, _fr_row_number)"
                    .formatted(scans.read(table, pieces, stored, List.of(FILE))))
        .build();
  }

  long count() {
    return count;
  }

  /** About how many bytes {@link #rows} reads. */
  long bytes(List<Column> columns) {
    List<Column> stored = allButKey(columns);
    return rows.entrySet().stream()
        .mapToLong(
            some ->
                ScanSizes.ofGroups(
                    table.schema(), stored, table.files().get(some.getKey()), some.getValue()))
        .sum();
  }

  /** Numbers are cheap to scan, so the index must spare row groups. Times follow the layout. */
  private static boolean mayGain(FileSet table, ValueSet set, long rows) {
    return set.column().type() == Primitive.STRING
        || ((set.column().type() == Primitive.LONG || set.column().type() == Primitive.INTEGER)
            && set.ranges().size() * Scatter.rowsPerValue(table, set.column().name())
                <= (double) rows / ScanSizes.ROWS_PER_GROUP);
  }

  private static Optional<KeyedRead> search(
      Scans scans,
      FileSet table,
      ValueSet set,
      List<Integer> large,
      List<Integer> others,
      long rows) {
    List<String> literals = set.literals().orElse(List.of());
    if (literals.isEmpty()) {
      return Optional.empty();
    }
    boolean weighs = scans.index().limits().weighs();
    KeyedRead read = new KeyedRead(scans, table, set.column(), literals);
    IndexSearch search = new IndexSearch(scans, table, List.of(set.column()), Scope.ALL, large);
    List<Integer> unindexed =
        search.take(literals.size(), files -> weighs ? read.suited(files) : files);
    if (unindexed.size() == large.size()) {
      return Optional.empty();
    }
    scans.masks().fetch(table.table(), large.stream().map(table.files()::get).toList());
    long most = weighs ? Math.min(MOST_HITS, rows / LEAST_ROWS_PER_HIT) : MOST_HITS;
    search.find(
        "(select unnest(%s) as %s, unnest(range(1, %s)) as _fr_place)"
            .formatted(read.values, set.column().quoted(), literals.size() + 1),
        "_fr_place",
        (print, file, row) -> {
          if (++read.count <= most) {
            read.rows.computeIfAbsent(file, none -> new RoaringBitmap()).add(row);
            read.hits.add(file + " " + row + " " + print.tag());
          }
        });
    read.rest =
        IntStream.concat(
                others.stream().mapToInt(file -> file), unindexed.stream().mapToInt(file -> file))
            .sorted()
            .boxed()
            .toList();
    return Optional.of(read).filter(any -> read.count <= most);
  }

  /**
   * The files in which the column has many values, and as a number does not follow the order of the
   * rows: there, statistics find the row groups.
   */
  private List<Integer> suited(List<Integer> files) {
    List<Piece> pieces =
        files.stream()
            .map(file -> Piece.except(table.files().get(file), new RoaringBitmap(), (long) file))
            .toList();
    String sampled = "_fr_row_number < " + SAMPLE_ROWS * SAMPLE_STRIDE;
    boolean isText = key.type() == Primitive.STRING;
    String query =
        Sql.of(
                """
                select _fr_file
                from (
                  select _fr_file, {key} as v, _fr_row_number < {rows} as is_early,
                    {sampled} and _fr_row_number % {stride} = 0 as is_sampled
                  from {all} where {read})
                group by _fr_file
                having 2 * approx_count_distinct(v) filter (is_sampled) >= count(v) filter (is_sampled)
                  and count(v) > 0 and {unordered}
                order by _fr_file""")
            .with("key", key.quoted())
            .with("rows", String.valueOf(SAMPLE_ROWS))
            .with("sampled", sampled)
            .with("stride", String.valueOf(SAMPLE_STRIDE))
            .with("all", scans.read(table, pieces, List.of(key), List.of(FILE)))
            .with("read", isText ? sampled : "true")
            .with(
                "unordered",
                isText
                    ? "true"
                    : "2 * (max(v::double) filter (is_early) - min(v::double) filter (is_early)) > max(v::double) - min(v::double)")
            .build();
    return scans.session().rows(query).stream().map(row -> (int) row.number(0)).toList();
  }

  private List<Column> allButKey(List<Column> columns) {
    return columns.stream().filter(column -> !column.equals(key)).toList();
  }
}
