package dev.freshet.internal.duck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Sql;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class SessionTest {
  private static final Database DATABASE =
      new Database(new Settings(500_000_000, 2, System.getProperty("java.io.tmpdir")));
  private static final Session SESSION = DATABASE.open();
  private static final String FAILS_LATE =
      "select if(range = 3000000, %s, range)::bigint from range(4000000)"
          .formatted(Failures.raise(ErrorCode.ROW_NOT_OWNED, "'row ' || range", "Mend it."));

  @AfterAll
  static void close() {
    DATABASE.close();
  }

  @Test
  void knowsTheSizeOfWhatItMaterialized() {
    assertThat(SESSION.count(SESSION.materialize("from range(5)"))).isEqualTo(5);
    assertThat(SESSION.count(SESSION.materialize("from range(0)"))).isZero();
  }

  @Test
  void sideWorkReadsALargeSharedTableWhichGoesWithItsSession() {
    String table;
    try (Session own = DATABASE.open()) {
      own.startSmall();
      table = own.sharing(() -> own.materialize("from range(30000)"));
      own.expect(1_000_000, 0);
      try (SideWork<Long> work = own.beside(side -> side.count(table))) {
        assertThat(work.get()).isEqualTo(30_000);
      }
    }
    assertThatThrownBy(() -> SESSION.count(table)).hasMessageContaining("does not exist");
  }

  @Test
  void sideWorkPassesItsFailureOnAndStopsWhenClosed() {
    try (SideWork<List<Row>> work = SESSION.beside(side -> side.rows(FAILS_LATE))) {
      assertThatThrownBy(work::get).hasMessageStartingWith("ROW_NOT_OWNED");
    }
    SideWork<Long> endless =
        SESSION.beside(side -> side.number("select max(hash(range)) from range(1000000000000000)"));
    endless.close();
    assertThatThrownBy(endless::get).hasMessageStartingWith("INTERRUPTED");
  }

  @Test
  void masksRowsByFileAndPosition() {
    String masked =
        SESSION.masked(
            List.of(RoaringBitmap.bitmapOf(1), RoaringBitmap.bitmapOf(0, 2)), "(f << 32) + r");
    assertThat(
            SESSION
                .rows("select f * 10 + r from range(2) a(f), range(3) b(r) where " + masked)
                .stream()
                .map(row -> row.number(0)))
        .containsExactlyInAnyOrder(1L, 10L, 12L);
  }

  @Test
  void masksPositionsInAnyOrder() {
    String masked =
        SESSION.masked(
            List.of(
                RoaringBitmap.bitmapOf(7, 70_000),
                new RoaringBitmap(),
                RoaringBitmap.bitmapOf(0, 8, 9)),
            "(f << 32) + r");
    String shuffled =
        SESSION.materialize("from range(3) a(f), range(80000) b(r) order by r // 500, hash(f, r)");

    assertThat(
            SESSION.rows("select f || ':' || r from " + shuffled + " where " + masked).stream()
                .map(row -> row.text(0)))
        .containsExactlyInAnyOrder("0:7", "0:70000", "2:0", "2:8", "2:9");
  }

  @Test
  void aJoinHashesTheTableAndNotTheRelationThatOutweighsIt() {
    String file = Sql.text(SESSION.newFolder() + "/rows.parquet");
    SESSION.execute("copy (select range as id from range(100000)) to " + file);
    String scan =
        "read_parquet("
            + file
            + ", schema = map {'id': {name: 'id', type: 'BIGINT', default_value: null}})";
    String sought = SESSION.materialize("select range * 7 as id from range(5000)");
    String join =
        "from "
            + Sizes.sized(scan, 1, 10 * SESSION.count(sought))
            + " join "
            + sought
            + " using (id)";

    assertThat(SESSION.count("(" + join + ")")).isEqualTo(5000);
    // The hashed side of a join is its second.
    assertThat(SESSION.rows("explain (format json) " + join).get(0).text(1))
        .containsSubsequence("HASH_JOIN", "READ_PARQUET", sought);
  }

  @Test
  void reportsAFailureInTheMiddleOfAStream() {
    assertThatThrownBy(() -> SESSION.forEachLongs(FAILS_LATE, row -> {}))
        .hasMessage("ROW_NOT_OWNED: row 3000000\nMend it.");
    assertThatThrownBy(() -> SESSION.forEach(FAILS_LATE, row -> {}))
        .hasMessage("ROW_NOT_OWNED: row 3000000\nMend it.");
    assertThatThrownBy(() -> SESSION.materialize(FAILS_LATE))
        .hasMessage("ROW_NOT_OWNED: row 3000000\nMend it.");
  }
}
