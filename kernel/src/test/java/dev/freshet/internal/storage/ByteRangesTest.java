package dev.freshet.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ByteRangesTest {
  @Test
  void agreesWithABitSet() {
    Random random = new Random(7);
    ByteRanges ranges = ByteRanges.NONE;
    BitSet bits = new BitSet();
    for (int step = 0; step < 2_000; step++) {
      ByteRanges other = ByteRanges.NONE;
      boolean add = random.nextBoolean();
      for (int i = 0; i < 3; i++) {
        int start = random.nextInt(200);
        int end = start + random.nextInt(30);
        other = other.plus(ByteRanges.of(start, end));
        bits.set(start, end, add);
      }
      ranges = add ? ranges.plus(other) : ranges.minus(other);
      BitSet held = new BitSet();
      ranges.requests(0, 7).forEach(range -> held.set((int) range.start(), (int) range.end()));
      assertThat(held).isEqualTo(bits);
      assertThat(ranges.bytes()).isEqualTo(bits.cardinality());
    }
  }

  @Test
  void bridgesSmallGapsAndCutsLongRanges() {
    ByteRanges ranges =
        ByteRanges.of(0, 10).plus(ByteRanges.of(12, 30)).plus(ByteRanges.of(40, 45));
    assertThat(ranges.requests(2, 20))
        .containsExactly(
            new ByteRanges.Range(0, 20),
            new ByteRanges.Range(20, 30),
            new ByteRanges.Range(40, 45));
  }
}
