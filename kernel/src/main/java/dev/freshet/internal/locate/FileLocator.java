package dev.freshet.internal.locate;

import dev.freshet.internal.delta.FileSet;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.scan.Bounds;
import dev.freshet.internal.scan.Scans;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Rules files out by partition and statistics, then asks the key index, and reads the unit's
 * columns of the rest.
 */
public final class FileLocator implements Locator {
  private final Scans scans;
  private final KeyIndex index;

  public FileLocator(Scans scans, KeyIndex index) {
    this.scans = scans;
    this.index = index;
  }

  @Override
  public Optional<String> matches(StoredRows stored, String units) {
    Session session = scans.session();
    List<Column> unit = stored.unit();
    FileSet table = stored.table();
    Bounds bounds =
        Bounds.of(
            session,
            units,
            unit.stream().map(column -> Bounds.Bound.equal(column, column.quoted())).toList());
    List<Integer> unread = stored.candidates(bounds);
    List<String> queries = new ArrayList<>();
    if (!unread.isEmpty() && !unit.isEmpty()) {
      IndexProbe probe = new IndexProbe(scans, index, table, unit, stored.owned());
      unread = probe.take(unread, session.count(units));
      probe.matches(units).ifPresent(queries::add);
    }
    if (!unread.isEmpty()) {
      queries.add(
          Sql.of(
                  """
          select _fr_sought.*, _fr_stored._fr_row
          from (select * from {stored} where {bounds}) _fr_stored
          join {units} _fr_sought on {same}""")
              .with("stored", stored.scan(unread, unit, stored.owned()))
              .with("bounds", bounds.condition(table.schema(), unit))
              .with("units", units)
              .with("same", Sql.same("_fr_stored", "_fr_sought", unit))
              .build());
    }
    return queries.stream().reduce((first, second) -> first + " union all " + second);
  }

  @Override
  public String all(StoredRows stored) {
    return stored.scanScope(stored.columns());
  }
}
