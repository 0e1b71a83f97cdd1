package dev.freshet.internal.target.locate;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.TappedRows;
import dev.freshet.internal.table.index.Sought.Print;
import dev.freshet.spi.Column;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/**
 * The search behind {@link Load#upsert}. Few rows are counted here by their units' fingerprints,
 * and many in SQL. Either way the stored rows' positions come straight to Java.
 *
 * @param rows signed rows that are cheap to read again
 */
public record Upsert(Session session, String rows, String deleteWhen, boolean mayOnlyRemove) {
  private static final long MOST_ROWS_ON_HEAP = 100_000;

  /**
   * What a search has found.
   *
   * @param updated how many units get a new row in place of a stored one
   * @param pairs the places of the rows whose unit has one of each sign, if they are known
   */
  public record Located(
      long updated, Locator.Additions additions, Optional<Supplier<RoaringBitmap>> pairs) {}

  private record Unit(long high, int low) {
    // A record's own would be linked at run time, which a short process feels.
    @Override
    public boolean equals(Object other) {
      return other instanceof Unit unit && unit.high == high && unit.low == low;
    }

    @Override
    public int hashCode() {
      return low;
    }
  }

  /** What the rows do to one unit. */
  private static final class Tally {
    long losses;
    long gains;
    boolean updates;
  }

  /** Of the rows of both signs. */
  public long count() {
    return session.count(rows);
  }

  public boolean isLarge() {
    return count() > MOST_ROWS_ON_HEAP;
  }

  /** A query of the rows that come. */
  String additions() {
    return kept("_fr_count > 0");
  }

  /**
   * The same, which computes some SQL of the value zero for each row of {@link #both}. Empty unless
   * they are few.
   */
  public Optional<String> additionsComputing(Supplier<String> zero) {
    return deletes() || count() > TappedRows.MOST
        ? Optional.empty()
        : Optional.of(kept("_fr_count + " + zero.get() + " > 0"));
  }

  /**
   * A query of those and of the rows that are said to go, which need not be just what is stored.
   */
  public String both() {
    return kept("true");
  }

  /** A relation of {@link #both} with the type that a change feed gives each row. */
  public String asChanges(Located located, List<Column> unit, List<Column> columns) {
    Optional<String> byPlace =
        located
            .pairs()
            .filter(any -> columns.stream().map(Column::name).noneMatch("rowid"::equalsIgnoreCase))
            .map(pairs -> session.masked(List.of(pairs.get()), "rowid"));
    // A unit gains one row at most, so the sum is 3 only for one row of each sign.
    String bySum = "sum(case when _fr_count > 0 then 1 else 2 end) over (partition by %s) = 3";
    return Sql.of(
            """
        (select *, case
           when {paired} then case when _fr_count > 0 then 'update_postimage' else 'update_preimage' end
           when _fr_count > 0 then 'insert' else 'delete' end as _change_type
         {both})""")
        .with("paired", byPlace.orElseGet(() -> bySum.formatted(Sql.names(unit))))
        .with("both", both())
        .build();
  }

  private String kept(String condition) {
    return "from %s where %s%s"
        .formatted(rows, condition, deletes() ? " and (" + deleteWhen + ") is not true" : "");
  }

  /**
   * Reports the position of each stored row that goes, once or more.
   *
   * @return empty if an upsert will not do
   */
  Optional<Located> locate(StoredRows stored, Locator locator, LongConsumer going) {
    Optional<Locator.Prints> prints =
        isLarge() ? Optional.empty() : locator.prints(stored, rows, count(), tag());
    return prints.isPresent() ? onHeap(prints.get(), going) : inSql(stored, locator, going);
  }

  /** The row's count, or zero for one added copy that is left out. */
  private String tag() {
    return deletes()
        ? "case when _fr_count <> 1 then _fr_count when %s then 0 else 1 end".formatted(deleteWhen)
        : Load.COUNT;
  }

  private boolean deletes() {
    return !deleteWhen.equals("false");
  }

  private Optional<Located> onHeap(Locator.Prints prints, LongConsumer going) {
    Map<Unit, Tally> units = new HashMap<>();
    for (Print row : prints.given()) {
      Tally tally = units.computeIfAbsent(new Unit(row.high(), row.low()), unit -> new Tally());
      tally.losses += row.tag() < 0 ? 1 : 0;
      tally.gains += row.tag() < 0 ? 0 : Math.max(1, row.tag());
      tally.updates |= row.tag() > 0;
    }
    for (Tally tally : units.values()) {
      if (tally.gains > 1 || (tally.gains == 0 && !mayOnlyRemove)) {
        return Optional.empty();
      }
    }
    long updated = 0;
    for (Print row : prints.stored()) {
      Tally tally = units.get(new Unit(row.high(), row.low()));
      if (tally == null || tally.losses == 0) {
        return Optional.empty();
      }
      going.accept(row.tag());
      updated += tally.updates ? 1 : 0;
      tally.updates = false;
    }
    Supplier<RoaringBitmap> pairs = () -> pairs(prints.given(), units);
    return Optional.of(
        new Located(
            updated,
            prints.additions(),
            Optional.of(pairs).filter(any -> prints.isInOrder() && !deletes())));
  }

  private static RoaringBitmap pairs(List<Print> rows, Map<Unit, Tally> units) {
    RoaringBitmap places = new RoaringBitmap();
    for (int place = 0; place < rows.size(); place++) {
      Tally tally = units.get(new Unit(rows.get(place).high(), rows.get(place).low()));
      if (tally != null && tally.losses == 1 && tally.gains == 1) {
        places.add(place);
      }
    }
    return places;
  }

  private Optional<Located> inSql(StoredRows stored, Locator locator, LongConsumer going) {
    String units =
        session.materialize(
            Sql.of(
                    """
        select {unit}, min(_fr_count) < 0 as _fr_loses,
          sum(greatest(_fr_count, 0))::bigint as _fr_gains, max({tag}) > 0 as _fr_updates
        from {rows} group by {unit}""")
                .with("unit", Sql.names(stored.unit()))
                .with("tag", tag())
                .with("rows", rows)
                .build());
    if (session.count(units + " where _fr_gains " + (mayOnlyRemove ? "> 1" : "<> 1")) > 0) {
      return Optional.empty();
    }
    long[] staying = {0};
    long[] updated = {0};
    Optional<String> found = stored.isEmpty() ? Optional.empty() : locator.matches(stored, units);
    if (found.isPresent()) {
      // The driver hands values over one by one, so each row is packed into one.
      session.forEachLongs(
          "select 4 * _fr_row + 2 * _fr_loses::int + _fr_updates::int from (" + found.get() + ")",
          row -> {
            going.accept(row[0] >> 2);
            staying[0] += (row[0] & 2) == 0 ? 1 : 0;
            updated[0] += row[0] & 1;
          });
    }
    session.drop(units);
    return staying[0] > 0
        ? Optional.empty()
        : Optional.of(new Located(updated[0], Locator.Additions.UNKNOWN, Optional.empty()));
  }
}
