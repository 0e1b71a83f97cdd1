package dev.freshet.internal.target.locate;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.index.Sought;
import dev.freshet.internal.table.index.Sought.Print;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.spi.Column;
import dev.freshet.spi.Load;
import dev.freshet.spi.Sql;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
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

  // On the heap they are counted, as digits of one number.
  private static final long LOSS = 1;
  private static final long GAIN = 1L << 20;
  private static final long ADDITION = 1L << 40;

  /** With more stored rows for each unit, a bit for each takes more room than a position. */
  private static final long MOST_ROWS_AS_BITS = 64;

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
   * Adds the position of each stored row that goes.
   *
   * @return empty if an upsert will not do
   */
  Optional<Located> locate(StoredRows stored, Locator locator, Positions going) {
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

  /** What a row does. One that is left out is a gain and no addition. */
  private String tag() {
    return "case when _fr_count < 0 then %s when _fr_count > 1 then %s%s else %s end::bigint"
        .formatted(
            LOSS,
            2 * GAIN,
            deletes() ? " when " + deleteWhen + " then " + GAIN : "",
            GAIN + ADDITION);
  }

  private boolean deletes() {
    return !deleteWhen.equals("false");
  }

  private Optional<Located> onHeap(Locator.Prints prints, Positions going) {
    Sought units = new Sought(prints.given());
    long[] totals = new long[units.size()];
    for (Print row : prints.given()) {
      totals[units.placeOf(row)] += row.tag();
    }
    for (long total : totals) {
      long gains = total % ADDITION / GAIN;
      if (gains > 1 || (gains == 0 && !mayOnlyRemove)) {
        return Optional.empty();
      }
    }
    BitSet updated = new BitSet();
    for (Print row : prints.stored()) {
      int unit = units.placeOf(row);
      if (unit < 0 || totals[unit] % GAIN == 0) {
        return Optional.empty();
      }
      going.add(row.tag());
      if (totals[unit] >= ADDITION) {
        updated.set(unit);
      }
    }
    Supplier<RoaringBitmap> pairs =
        () -> {
          RoaringBitmap places = new RoaringBitmap();
          for (int place = 0; place < prints.given().size(); place++) {
            if (totals[units.placeOf(prints.given().get(place))] == LOSS + GAIN + ADDITION) {
              places.add(place);
            }
          }
          return places;
        };
    Consumer<DataFile> indexer =
        file -> {
          if (prints.isInOrder()) {
            prints
                .indexer()
                .accept(
                    file, prints.given().stream().filter(row -> row.tag() >= ADDITION).toList());
          }
        };
    return Optional.of(
        new Located(
            updated.cardinality(),
            indexer,
            Optional.of(pairs).filter(any -> prints.isInOrder() && !deletes())));
  }

  private Optional<Located> inSql(StoredRows stored, Locator locator, Positions going) {
    String units =
        session.materialize(
            Sql.of(
                    """
        select {unit}, bit_or((case when _fr_count < 0 then {loses} when {deleted} then {gains} else {both} end)::tinyint) as _fr_does
        from {rows} group by {unit}""")
                .with("unit", Sql.names(stored.unit()))
                .with("loses", String.valueOf(LOSES))
                .with("both", String.valueOf(GAINS | UPDATES))
                .with("gains", String.valueOf(GAINS))
                .with("deleted", deleteWhen)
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
    long[] rowsByDeeds = new long[DEEDS];
    Optional<String> found = stored.isEmpty() ? Optional.empty() : locator.matches(stored, units);
    if (found.isPresent() && areDense(stored, session.count(units))) {
      session.forEach(
          "select _fr_does::bigint, %s, %s from (%s) group by 1, 2"
              .formatted(Positions.BLOCK, Positions.BITS, found.get()),
          row ->
              rowsByDeeds[(int) row.number(0)] +=
                  going.add(row.number(1), (byte[]) requireNonNull(row.get(2))));
    } else if (found.isPresent()) {
      // The driver hands values over one by one, so each row is packed into one.
      session.forEachLongs(
          "select %s * _fr_row + _fr_does from (%s)".formatted(DEEDS, found.get()),
          row -> {
            going.add(row[0] / DEEDS);
            rowsByDeeds[(int) (row[0] % DEEDS)]++;
          });
    }
    session.drop(units);
    return rowsByDeeds[GAINS] + rowsByDeeds[GAINS | UPDATES] > 0
        ? Optional.empty()
        : Optional.of(
            new Located(rowsByDeeds[LOSES | GAINS | UPDATES], file -> {}, Optional.empty()));
  }

  private static boolean areDense(StoredRows stored, long units) {
    FileSet probed = stored.table().at(stored.probed().stream().boxed().toList());
    long rows =
        probed.files().stream()
            .mapToLong(
                file -> file.stats().records().orElse(Integer.MAX_VALUE) + Positions.BLOCK_ROWS)
            .sum();
    return rows > 0 && rows <= MOST_ROWS_AS_BITS * units;
  }
}
