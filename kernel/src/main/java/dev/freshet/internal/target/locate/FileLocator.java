package dev.freshet.internal.target.locate;

import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.IndexSearch;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Rules files out by partition and statistics, then asks the key index, and reads the unit's
 * columns of the rest.
 */
public final class FileLocator implements Locator {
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
      return Optional.of(scan(stored, units, Bounds.ANY, stored.candidates(Bounds.ANY), unit));
    }
    Bounds bounds =
        Bounds.of(
            session,
            units,
            unit.stream().map(column -> Bounds.Bound.equal(column, column.quoted())).toList());
    List<Integer> unread = stored.candidates(bounds);
    List<String> queries = new ArrayList<>();
    if (!unread.isEmpty() && !unit.isEmpty()) {
      scans.masks().fetch(table.table(), unread.stream().map(table.files()::get).toList());
      IndexSearch search = new IndexSearch(scans, table, unit, stored.owned(), unread);
      Optional<String> hinted =
          search.hasAll() ? Optional.empty() : whereHinted(stored, units, bounds, unread);
      if (hinted.isPresent()) {
        return hinted;
      }
      unread = search.take(session.count(units));
      IndexProbe.matches(search, units).ifPresent(queries::add);
    }
    if (!unread.isEmpty()) {
      queries.add(scan(stored, units, bounds, unread, unit));
    }
    return queries.stream().reduce((first, second) -> first + " union all " + second);
  }

  @Override
  public String all(StoredRows stored) {
    return stored.scanScope(stored.columns());
  }

  /** The matches, if all units are found where the hints point. */
  private Optional<String> whereHinted(
      StoredRows stored, String units, Bounds bounds, List<Integer> candidates) {
    Session session = scans.session();
    FileSet table = stored.table();
    long wanted = session.count(units);
    return hints
        .narrowest(
            session, table.with(candidates.stream().map(table.files()::get).toList()), wanted)
        .map(
            hint -> {
              Bounds both = bounds.and(hint.bounds());
              List<Column> read =
                  Stream.concat(stored.unit().stream(), Stream.of(hint.column()))
                      .distinct()
                      .toList();
              return session.materialize(scan(stored, units, both, stored.candidates(both), read));
            })
        .filter(found -> session.count(found) == wanted)
        .map(found -> "select * from " + found);
  }

  private String scan(
      StoredRows stored, String units, Bounds bounds, List<Integer> files, List<Column> read) {
    Session session = scans.session();
    FileSet some = stored.table().with(files.stream().map(stored.table().files()::get).toList());
    String rows =
        "(from %s where %s)"
            .formatted(stored.scan(files, read, stored.owned()), bounds.condition(some, read));
    boolean isLarger = some.liveRows().orElse(Long.MAX_VALUE) > session.count(units);
    return Sql.of(
            "select _fr_sought.*, _fr_stored._fr_row from {stored} _fr_stored join {units} _fr_sought on {same}")
        .with(
            "stored",
            isLarger ? Session.sized(rows, read.size() + 1, 10 * session.count(units)) : rows)
        .with("units", units)
        .with(
            "same",
            stored.unit().stream()
                .map(column -> same(column, bounds))
                .collect(joining(" and ", "true and ", stored.unit().isEmpty() ? "true" : "")))
        .build();
  }

  /** Plain equality lets DuckDB filter the scan by the sought values, and is much the faster. */
  private static String same(Column column, Bounds bounds) {
    return "_fr_stored."
        + column.quoted()
        + (bounds.excludesNull(column) ? " = " : " is not distinct from ")
        + "_fr_sought."
        + column.quoted();
  }
}
