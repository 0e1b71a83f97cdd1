package dev.freshet.internal.target.locate;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.SchemaField;
import dev.freshet.internal.table.index.FileHit;
import dev.freshet.internal.table.index.Sought.Print;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.FewKeys;
import dev.freshet.internal.table.scan.IndexSearch;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scatter;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import dev.freshet.spi.Stored;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Rules files out by partition and statistics, then asks the key index, and reads the unit's
 * columns of the rest.
 */
public final class FileLocator implements Locator {
  private static final int MOST_FILES_OF_A_TINY_TABLE = 12;
  private static final long MOST_BYTES_OF_A_TINY_TABLE = 64 << 10;

  /** Only files with a hit need theirs, but so many come in the time of one or two. */
  private static final int MOST_MASKS_GUESSED = 32;

  private record Narrowed(
      Bounds bounds, List<Integer> candidates, IndexSearch search, boolean areIndexed) {}

  private final Scans scans;
  private final Hints hints;

  public FileLocator(Scans scans, Hints hints) {
    this.hints = hints;
    this.scans = scans;
  }

  @Override
  public Optional<String> matches(StoredRows stored, String units) {
    Session session = scans.session();
    List<Column> unit = stored.unit();
    FileSet table = stored.table();
    if (!scans.prunes()) {
      return Optional.of(
          new UnitScan(stored, units, session.count(units), Bounds.ANY)
              .in(stored.candidates(Bounds.ANY), unit));
    }
    if (isTiny(stored)) {
      return Optional.of(
          new UnitScan(stored, units, Long.MAX_VALUE, Bounds.ANY)
              .in(stored.candidates(Bounds.ANY), unit));
    }
    Bounds bounds =
        Bounds.areFew(session, units)
            ? boundsOf(stored, units, unit)
            : boundsOf(stored, units, telling(stored)).and(nullsOfRandomTexts(stored, units));
    List<Integer> unread = stored.candidates(bounds);
    List<String> queries = new ArrayList<>();
    if (!unread.isEmpty() && !unit.isEmpty()) {
      guessMasks(table, unread);
      IndexSearch search = new IndexSearch(scans, table, unit, stored.owned(), unread);
      Optional<String> hinted =
          search.hasAll() ? Optional.empty() : whereHinted(stored, units, bounds, unread);
      if (hinted.isPresent()) {
        return hinted;
      }
      unread = search.take(session.count(units));
      indexed(search, units).ifPresent(queries::add);
    }
    if (!unread.isEmpty()) {
      queries.add(new UnitScan(stored, units, session.count(units), bounds).in(unread, unit));
    }
    return queries.stream().reduce((first, second) -> first + " union all " + second);
  }

  @Override
  public Optional<Prints> prints(
      StoredRows stored, String rows, long count, String tag, Consumer<Bounds> bounded) {
    if (!scans.prunes()) {
      return Optional.empty();
    }
    List<Column> unit = stored.unit();
    String units = "(select distinct " + Sql.names(unit) + " from " + rows + ")";
    List<Column> telling = telling(stored);
    Optional<FewKeys> few = FewKeys.of(scans, rows, unit, telling, tag);
    Bounds known = few.map(FewKeys::bounds).orElseGet(() -> boundsOf(stored, rows, telling));
    bounded.accept(known);
    Narrowed first = narrowed(stored, known);
    // What the index lacks may have to be read, which all bounds make cheaper.
    Narrowed files =
        first.areIndexed() || telling.equals(unit)
            ? first
            : narrowed(
                stored,
                few.isPresent()
                    ? boundsOf(stored, rows, unit)
                    : known.and(nullsOfRandomTexts(stored, rows)));
    Bounds bounds = files.bounds();
    IndexSearch search = files.search();
    if (files.candidates().size() <= MOST_MASKS_GUESSED) {
      guessMasks(stored.table(), files.candidates());
    }
    Optional<String> read =
        files.areIndexed()
            ? Optional.empty()
            : whereHinted(stored, units, bounds, files.candidates());
    List<Integer> unread = read.isPresent() ? List.of() : search.take(count);
    if (!unread.isEmpty()) {
      read = Optional.of(new UnitScan(stored, units, count, bounds).in(unread, unit));
    }
    List<Print> found = new ArrayList<>();
    FileHit hit =
        (print, file, row) ->
            found.add(new Print(print.high(), print.low(), StoredRows.position(file, row)));
    boolean isInOrder = few.isPresent() && search.find(few.get(), hit);
    if (isInOrder) {
      scans.index().onCompaction(search::extendTo);
    }
    String byUnit =
        "(select %1$s, sum(%2$s) as _fr_tag from %3$s group by %1$s)"
            .formatted(Sql.names(unit), tag, rows);
    List<Print> given =
        isInOrder ? few.orElseThrow().prints() : search.printsOf(byUnit, "_fr_tag", hit);
    if (read.isPresent()) {
      scans
          .session()
          .forEachLongs(
              "select %s, %s, _fr_row from (%s)".formatted(search.high(), search.low(), read.get()),
              count,
              row -> found.add(new Print(row[0], (int) row[1], row[2])));
    }
    return Optional.of(new Prints(given, isInOrder, found, search::adopt));
  }

  @Override
  public String all(StoredRows stored) {
    return stored.scanScope(stored.columns());
  }

  /** Where rows are sought by all their values, bounds and digests cost more than a small read. */
  private boolean isTiny(StoredRows stored) {
    return scans.index().limits().weighs()
        && stored.unit().containsAll(stored.table().schema().columns())
        && stored.table().files().size() <= MOST_FILES_OF_A_TINY_TABLE
        && stored.table().bytes() <= MOST_BYTES_OF_A_TINY_TABLE;
  }

  private Narrowed narrowed(StoredRows stored, Bounds bounds) {
    List<Integer> candidates = stored.candidates(bounds);
    IndexSearch search =
        new IndexSearch(scans, stored.table(), stored.unit(), stored.owned(), candidates);
    return new Narrowed(bounds, candidates, search, search.hasAll());
  }

  /** A hit counts only if it is not masked, and each mask would else be fetched at its first. */
  private void guessMasks(FileSet table, List<Integer> places) {
    scans.masks().fetch(table.table(), table.at(places).files());
  }

  /** The unit's columns whose range may rule out a file. */
  private static List<Column> telling(StoredRows stored) {
    return stored.unit().stream()
        .filter(column -> !Scatter.isRandomText(stored.table(), column.name()))
        .toList();
  }

  /** Many values of a random text span all its range, so only its nulls are worth a look. */
  private Bounds nullsOfRandomTexts(StoredRows stored, String rows) {
    List<Column> telling = telling(stored);
    List<Column> random =
        stored.unit().stream().filter(column -> !telling.contains(column)).toList();
    return Bounds.ofNulls(scans.session(), rows, random);
  }

  /** Partitions are mostly few, so that one statement can name them all. */
  private Bounds boundsOf(StoredRows stored, String rows, List<Column> columns) {
    Session session = scans.session();
    boolean arePartitions =
        !Bounds.areFew(session, rows)
            && columns.stream()
                .allMatch(
                    column ->
                        stored
                            .table()
                            .schema()
                            .find(column.name())
                            .filter(SchemaField::isPartition)
                            .isPresent());
    return Bounds.of(
        session,
        arePartitions ? "(select distinct " + Sql.names(columns) + " from " + rows + ")" : rows,
        Bounds.Bound.equal(columns));
  }

  /** The matches in the files that the index has taken on, if there are any. */
  private Optional<String> indexed(IndexSearch search, String units) {
    List<long[]> hits = new ArrayList<>();
    search.find(
        units,
        "0",
        (print, file, row) ->
            hits.add(
                new long[] {
                  print.high(), Integer.toUnsignedLong(print.low()), StoredRows.position(file, row)
                }));
    if (hits.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        Sql.of(
                """
        select _fr_sought.*, _fr_hit._fr_row from {units} _fr_sought
        join {hits} _fr_hit on _fr_high = {high} and _fr_low = {low}""")
            .with("units", units)
            .with(
                "hits",
                scans
                    .session()
                    .relationOf(List.of("_fr_high", "_fr_low", Stored.ROW), hits.size(), hits))
            .with("high", search.high())
            .with("low", search.low())
            .build());
  }

  /** The matches, if all units are found where the hints point. */
  private Optional<String> whereHinted(
      StoredRows stored, String units, Bounds bounds, List<Integer> candidates) {
    Session session = scans.session();
    FileSet table = stored.table();
    long wanted = session.count(units);
    return hints
        .narrowest(session, table.at(candidates), wanted)
        .map(
            hint -> {
              Bounds both = bounds.and(hint.bounds());
              List<Column> read =
                  Stream.concat(stored.unit().stream(), Stream.of(hint.column()))
                      .distinct()
                      .toList();
              return session.materialize(
                  new UnitScan(stored, units, wanted, both).in(stored.candidates(both), read));
            })
        .filter(found -> session.count(found) == wanted)
        .map(found -> "select * from " + found);
  }
}
