package dev.freshet.internal.locate;

import java.util.Arrays;

/** A chained hash table from 96-bit fingerprints of units to the row numbers of one file. */
final class FileIndex {
  private static final int END = -1;

  private final long[] filter;
  private final int[] heads;
  private final int[] next;
  private final long[] highs;
  private final int[] lows;

  FileIndex(int rows) {
    heads = new int[Integer.highestOneBit(Math.max(rows, 1)) * 2];
    filter = new long[Math.max(1, heads.length / 4)];
    next = new int[rows];
    highs = new long[rows];
    lows = new int[rows];
    Arrays.fill(heads, END);
  }

  static long bytesFor(long rows) {
    return 200 + 28 * rows;
  }

  long bytes() {
    return bytesFor(next.length);
  }

  /** False if the file has no such row, so that its statistics were wrong. */
  boolean add(int row, long high, int low) {
    if (row >= next.length) {
      return false;
    }
    int bucket = (int) high & (heads.length - 1);
    filter[(int) (high >>> 32) & (filter.length - 1)] |= bits(high);
    highs[row] = high;
    lows[row] = low;
    next[row] = heads[bucket];
    heads[bucket] = row;
    return true;
  }

  /**
   * Reports each row that has one of the fingerprints. Nearly all are absent, and a small filter
   * says so without a miss of the cache.
   */
  void search(long[] soughtHighs, int[] soughtLows, Hit hit) {
    for (int i = 0; i < soughtHighs.length; i++) {
      long high = soughtHighs[i];
      long bits = bits(high);
      if ((filter[(int) (high >>> 32) & (filter.length - 1)] & bits) == bits) {
        for (int row = heads[(int) high & (heads.length - 1)]; row != END; row = next[row]) {
          if (highs[row] == high && lows[row] == soughtLows[i]) {
            hit.found(i, row);
          }
        }
      }
    }
  }

  /** Hears of a sought fingerprint, by its place, in a row. */
  interface Hit {
    void found(int sought, int row);
  }

  private static long bits(long high) {
    return (1L << (high >>> 57)) | (1L << (high >>> 26));
  }
}
