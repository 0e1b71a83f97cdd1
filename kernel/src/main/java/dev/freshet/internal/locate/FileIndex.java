package dev.freshet.internal.locate;

import java.util.Arrays;
import java.util.function.IntConsumer;

/** A chained hash table from 96-bit fingerprints of units to the row numbers of one file. */
final class FileIndex {
  private static final int END = -1;

  private final int[] heads;
  private final int[] next;
  private final long[] highs;
  private final int[] lows;

  FileIndex(int rows) {
    heads = new int[Integer.highestOneBit(Math.max(rows, 1)) * 2];
    next = new int[rows];
    highs = new long[rows];
    lows = new int[rows];
    Arrays.fill(heads, END);
  }

  static long bytesFor(long rows) {
    return 200 + 24 * rows;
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
    highs[row] = high;
    lows[row] = low;
    next[row] = heads[bucket];
    heads[bucket] = row;
    return true;
  }

  void forEachRow(long high, int low, IntConsumer action) {
    for (int row = heads[(int) high & (heads.length - 1)]; row != END; row = next[row]) {
      if (highs[row] == high && lows[row] == low) {
        action.accept(row);
      }
    }
  }
}
