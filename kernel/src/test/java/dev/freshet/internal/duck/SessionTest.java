package dev.freshet.internal.duck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.spi.ErrorCode;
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
  void reportsAFailureInTheMiddleOfAStream() {
    assertThatThrownBy(() -> SESSION.forEachLongs(FAILS_LATE, row -> {}))
        .hasMessage("ROW_NOT_OWNED: row 3000000\nMend it.");
    assertThatThrownBy(() -> SESSION.forEach(FAILS_LATE, row -> {}))
        .hasMessage("ROW_NOT_OWNED: row 3000000\nMend it.");
    assertThatThrownBy(() -> SESSION.materialize(FAILS_LATE))
        .hasMessage("ROW_NOT_OWNED: row 3000000\nMend it.");
  }
}
