package dev.freshet.internal.target.locate;

import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Stored;
import java.util.BitSet;
import java.util.SortedMap;
import java.util.TreeMap;
import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/** Collects values of {@link Stored#ROW}, one by one or a block of neighbours at a time. */
final class Positions {
  static final int BLOCK_ROWS = 1 << 16;

  /** SQL for the first position of a row's block. */
  static final String BLOCK = "_fr_row & " + -BLOCK_ROWS;

  /** An aggregate of a block's rows. DuckDB fills each byte from its top bit, and Java does not. */
  static final String BITS =
      "bitstring_agg(xor(_fr_row & %1$s, 7)::integer, 0, %1$s)::blob".formatted(BLOCK_ROWS - 1);

  private final RoaringBitmap[] byFile;

  Positions(int files) {
    byFile = new RoaringBitmap[files];
  }

  void add(long position) {
    rowsOf(position).add((int) position);
  }

  /** Adds what {@link #BLOCK} and {@link #BITS} gave, and tells how many rows that is. */
  long add(long block, byte[] bits) {
    RoaringBitmap rows = BitSetUtil.bitmapOf(BitSet.valueOf(bits).toLongArray());
    rowsOf(block).or(RoaringBitmap.addOffset(rows, Integer.toUnsignedLong((int) block)));
    return rows.getLongCardinality();
  }

  /** The row numbers, by the file's place. */
  SortedMap<Integer, RoaringBitmap> byPlace() {
    SortedMap<Integer, RoaringBitmap> rows = new TreeMap<>();
    for (int file = 0; file < byFile.length; file++) {
      if (byFile[file] != null) {
        rows.put(file, byFile[file]);
      }
    }
    return rows;
  }

  private RoaringBitmap rowsOf(long position) {
    int file = (int) (position >> 32);
    if (file < 0 || file >= byFile.length) {
      throw new FreshetException(
          ErrorCode.PLUGIN_INVALID,
          "the strategy named the row " + position + ", which is not stored.",
          "Report this to the strategy's author.");
    }
    if (byFile[file] == null) {
      byFile[file] = new RoaringBitmap();
    }
    return byFile[file];
  }
}
