package dev.freshet.internal.duck;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.internal.sql.Analyses;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RepeatsTest {
  @Test
  void findsEachValueAsOftenAsItComesAgain() {
    assertThat(among("range", 300_000, 300_000).orElseThrow()).isEmpty();
    assertThat(among("range % 299993", 300_000, 300_000).orElseThrow()).hasSize(7);
    assertThat(among("null", 5000, 5000).orElseThrow()).hasSize(4999);
    assertThat(among("range", 0, 0).orElseThrow()).isEmpty();
  }

  @Test
  void knowsNothingOfRowsThatItHasNotSeenOrCannotHold() {
    assertThat(among("range", 10, 11)).isEmpty();
    assertThat(among("range", Repeats.MOST + 1, Repeats.MOST + 1)).isEmpty();
  }

  private static Optional<long[]> among(String value, long noted, long rows) {
    try (Session session = Analyses.DATABASE.open()) {
      Repeats repeats = session.tapping().newRepeats();
      session.rows(
          "select max(%s) from range(%s)"
              .formatted(repeats.noting("hash(" + value + ")", "0"), noted));
      return repeats.among(rows);
    }
  }
}
