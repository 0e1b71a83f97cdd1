package dev.freshet.internal.table.index;

import java.util.Arrays;
import java.util.List;

/** The 96-bit fingerprints that one search is for, as a chained hash table. */
public final class Sought {
  private static final int END = -1;
  private static final int LEAST_BUCKETS = 4096;

  /** One of them, with a number that the searcher has given it. */
  public record Print(long high, int low, long tag) {}

  /** Hears that a row has a sought fingerprint. */
  public interface Hit {
    void found(Print print, int row);
  }

  private final List<Print> prints;
  private final long[] filter;
  private final int[] heads;
  private final int[] next;

  public Sought(List<Print> prints) {
    this.prints = prints;
    heads = new int[Math.max(LEAST_BUCKETS, Integer.highestOneBit(prints.size()))];
    filter = new long[heads.length];
    next = new int[prints.size()];
    Arrays.fill(heads, END);
    for (int place = 0; place < next.length; place++) {
      long high = prints.get(place).high();
      int bucket = bucket(high);
      filter[bucket] |= bits(high);
      next[place] = heads[bucket];
      heads[bucket] = place;
    }
  }

  List<Print> prints() {
    return prints;
  }

  /** Nearly all rows are not sought, and the filter says so without a miss of the cache. */
  boolean mayHave(long high) {
    long bits = bits(high);
    return (filter[bucket(high)] & bits) == bits;
  }

  void match(long high, int low, int row, Hit hit) {
    for (int place = heads[bucket(high)]; place != END; place = next[place]) {
      Print print = prints.get(place);
      if (print.high() == high && print.low() == low) {
        hit.found(print, row);
      }
    }
  }

  private int bucket(long high) {
    return (int) (high >>> 32) & (heads.length - 1);
  }

  private static long bits(long high) {
    return (1L << (high >>> 57)) | (1L << (high >>> 26));
  }
}
