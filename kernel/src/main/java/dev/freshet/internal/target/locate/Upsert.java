package dev.freshet.internal.target.locate;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.index.Sought;
import dev.freshet.internal.table.index.Sought.Print;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.spi.Column;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/**
 * The search behind {@link Load#upsert}. Few rows are counted here by their units' fingerprints,
 * and many in SQL. Either way the stored rows' positions come straight to Java.
 *
 * @param rows signed rows that are cheap to read again
 * @param count how many they are
 * @param typed columns that they surely have with just these types
 * @param bounds on their units, as soon as the search knows them; cancelled if it ends before
 */
public record Upsert(
    Session session,
    String rows,
    long count,
    List<Column> typed,
    String deleteWhen,
    boolean mayOnlyRemove,
    CompletableFuture<Bounds> bounds) {
  private static final long MOST_ROWS_ON_HEAP = 100_000;

  // What a unit's rows do, as bits of a number below DEEDS.
  private static final int LOSES = 1;
  private static final int GAINS = 2;
  private static final int UPDATES = 4;
  private static final int DEEDS = 8;

  /**
   * What a search has found.
   *
   * @param updated how many units get a new row in place of a stored one
   * @param indexer takes a file of just the rows that come, in their order
   * @param pairs the places of the rows whose unit has one of each sign, if they are known
   */
  public record Located(
      long updated, Consumer<DataFile> indexer, Optional<Supplier<RoaringBitmap>> pairs) {}

  public boolean isLarge() {
    return count() > MOST_ROWS_ON_HEAP;
  }

  /** A query of the rows that come. */
  public String additions() {
    return kept("_fr_count > 0");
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
    try {
      Optional<Locator.Prints> prints =
          isLarge()
              ? Optional.empty()
              : locator.prints(stored, rows, count, tag(), bounds::complete);
      return prints.isPresent() ? onHeap(prints.get(), going) : inSql(stored, locator, going);
    } finally {
      bounds.cancel(false);
    }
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
    Sought units = new Sought(prints.given());
    int[] losses = new int[units.size()];
    byte[] deeds = new byte[units.size()];
    for (Print row : prints.given()) {
      int unit = units.placeOf(row);
      if (row.tag() < 0) {
        losses[unit]++;
      } else if (row.tag() > 1 || deeds[unit] != 0) {
        return Optional.empty();
      } else {
        deeds[unit] = (byte) (row.tag() > 0 ? GAINS | UPDATES : GAINS);
      }
    }
    for (byte does : deeds) {
      if (does == 0 && !mayOnlyRemove) {
        return Optional.empty();
      }
    }
    long updated = 0;
    for (Print row : prints.stored()) {
      int unit = units.placeOf(row);
      if (unit < 0 || losses[unit] == 0) {
        return Optional.empty();
      }
      going.accept(row.tag());
      updated += (deeds[unit] & UPDATES) == 0 ? 0 : 1;
      deeds[unit] &= GAINS;
    }
    Supplier<RoaringBitmap> pairs =
        () -> {
          RoaringBitmap places = new RoaringBitmap();
          for (int place = 0; place < prints.given().size(); place++) {
            int unit = units.placeOf(prints.given().get(place));
            if (losses[unit] == 1 && deeds[unit] != 0) {
              places.add(place);
            }
          }
          return places;
        };
    return Optional.of(
        new Located(
            updated,
            prints.indexer(),
            Optional.of(pairs).filter(any -> prints.isInOrder() && !deletes())));
  }

  private Optional<Located> inSql(StoredRows stored, Locator locator, LongConsumer going) {
    String units =
        session.materialize(
            Sql.of(
                    """
        select {unit}, bit_or((case when _fr_count < 0 then {loses} when {tag} > 0 then {both} else {gains} end)::tinyint) as _fr_does
        from {rows} group by {unit}""")
                .with("unit", Sql.names(stored.unit()))
                .with("loses", String.valueOf(LOSES))
                .with("both", String.valueOf(GAINS | UPDATES))
                .with("gains", String.valueOf(GAINS))
                .with("tag", tag())
                .with("rows", rows)
                .build());
    // To sum the copies of each unit would take longer than to compare the totals.
    long gaining = session.count(units + " where _fr_does & " + GAINS + " > 0");
    long copies =
        session.number("select coalesce(sum(greatest(_fr_count, 0)), 0)::bigint from " + rows);
    if (copies > gaining || (!mayOnlyRemove && gaining < session.count(units))) {
      return Optional.empty();
    }
    bounds.complete(Bounds.ANY);
    long[] staying = {0};
    long[] updated = {0};
    Optional<String> found = stored.isEmpty() ? Optional.empty() : locator.matches(stored, units);
    if (found.isPresent()) {
      // The driver hands values over one by one, so each row is packed into one.
      session.forEachLongs(
          "select %s * _fr_row + _fr_does from (%s)".formatted(DEEDS, found.get()),
          row -> {
            going.accept(row[0] / DEEDS);
            staying[0] += (row[0] & LOSES) == 0 ? 1 : 0;
            updated[0] += (row[0] & UPDATES) == 0 ? 0 : 1;
          });
    }
    session.drop(units);
    return staying[0] > 0
        ? Optional.empty()
        : Optional.of(new Located(updated[0], file -> {}, Optional.empty()));
  }
}
