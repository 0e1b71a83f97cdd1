package dev.freshet.internal.table.index;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * A hash table from fingerprints to row numbers, with the same bytes on the heap and in a file.
 *
 * <pre>
 * for each bucket   int32 where its entries start, int32 their checksum
 *                   int32 where the last bucket ends
 * for each row      int64 and int32 its fingerprint, int32 its number
 * </pre>
 *
 * So one key takes two short reads. A checksum also covers the bucket's number and a seed that
 * stands for what is indexed, so that bytes from another place or another file never pass.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
public final class Segment {
  private static final int SLOT = 8;
  private static final int END = 4;
  private static final int ENTRY = 16;

  /** Reads exactly so many bytes of a stored segment. */
  interface Source {
    byte[] read(int offset, int length) throws IOException;
  }

  /** Collects rows in any order. */
  public static final class Builder {
    private final ByteBuffer entries;

    public Builder(int rows) {
      entries = wrap(new byte[rows * ENTRY]);
    }

    /** False if it has all the rows that it was made for. */
    public boolean add(int row, long high, int low) {
      if (!entries.hasRemaining()) {
        return false;
      }
      entries.putLong(high).putInt(low).putInt(row);
      return true;
    }

    Segment build(int seed) {
      int buckets = buckets(entries.capacity() / ENTRY);
      int[] free = new int[buckets + 1];
      for (int at = 0; at < entries.position(); at += ENTRY) {
        free[bucket(entries.getLong(at), buckets) + 1] += ENTRY;
      }
      free[0] = buckets * SLOT + END;
      ByteBuffer table = wrap(new byte[free[0] + entries.position()]).putInt(0, free[0]);
      for (int bucket = 1; bucket <= buckets; bucket++) {
        free[bucket] += free[bucket - 1];
        table.putInt(bucket * SLOT, free[bucket]);
      }
      for (int at = 0; at < entries.position(); at += ENTRY) {
        long high = entries.getLong(at);
        int bucket = bucket(high, buckets);
        table
            .putLong(free[bucket], high)
            .putLong(free[bucket] + Long.BYTES, entries.getLong(at + Long.BYTES));
        free[bucket] += ENTRY;
      }
      for (int bucket = 0; bucket < buckets; bucket++) {
        int start = table.getInt(bucket * SLOT);
        table.putInt(
            bucket * SLOT + END, checksum(seed, bucket, table.array(), start, free[bucket]));
      }
      return new Segment(table, buckets);
    }
  }

  private record Found(Sought.Print print, int row) {}

  private final ByteBuffer table;
  private final int buckets;

  private Segment(ByteBuffer table, int buckets) {
    this.table = table;
    this.buckets = buckets;
  }

  /** A stored segment that was made for so many rows. Throws if any of it is damaged. */
  static Segment checked(byte[] stored, int rows, int seed) throws IOException {
    ByteBuffer table = wrap(stored);
    int buckets = buckets(rows);
    require(stored.length >= buckets * SLOT + END && table.getInt(0) == buckets * SLOT + END);
    require(table.getInt(buckets * SLOT) == stored.length);
    for (int bucket = 0; bucket < buckets; bucket++) {
      int start = table.getInt(bucket * SLOT);
      int end = table.getInt((bucket + 1) * SLOT);
      requireEntries(start, end, stored.length);
      require(table.getInt(bucket * SLOT + END) == checksum(seed, bucket, stored, start, end));
    }
    return new Segment(table, buckets);
  }

  /** Reads only the buckets of the sought. If one is damaged it throws, and reports no hit. */
  static void search(Source stored, int rows, int seed, Sought sought, Sought.Hit hit)
      throws IOException {
    int buckets = buckets(rows);
    List<Found> found = new ArrayList<>();
    for (Sought.Print print : sought.prints()) {
      int bucket = bucket(print.high(), buckets);
      ByteBuffer slot = wrap(stored.read(bucket * SLOT, SLOT + END));
      int start = slot.getInt(0);
      int end = slot.getInt(SLOT);
      requireEntries(start, end, bytesFor(rows));
      byte[] entries = stored.read(start, end - start);
      require(slot.getInt(END) == checksum(seed, bucket, entries, 0, entries.length));
      match(wrap(entries), 0, entries.length, print, (any, row) -> found.add(new Found(any, row)));
    }
    found.forEach(one -> hit.found(one.print(), one.row()));
  }

  /** A small one is walked in order, which takes fewer steps. */
  void search(Sought sought, Sought.Hit hit) {
    if (table.capacity() / ENTRY > 4L * sought.prints().size()) {
      for (Sought.Print print : sought.prints()) {
        int slot = bucket(print.high(), buckets) * SLOT;
        match(table, table.getInt(slot), table.getInt(slot + SLOT), print, hit);
      }
      return;
    }
    for (int at = table.getInt(0); at < table.capacity(); at += ENTRY) {
      long high = table.getLong(at);
      if (sought.mayHave(high)) {
        sought.match(high, lowAt(table, at), rowAt(table, at), hit);
      }
    }
  }

  /** Adds its rows to a larger one's, numbered from the first on. Gives the next free number. */
  int addTo(Builder larger, int first) {
    int last = 0;
    for (int at = table.getInt(0); at < table.capacity(); at += ENTRY) {
      larger.add(first + rowAt(table, at), table.getLong(at), lowAt(table, at));
      last = Math.max(last, rowAt(table, at));
    }
    return Math.addExact(first, last + 1);
  }

  byte[] bytes() {
    return table.array();
  }

  static long bytesFor(int rows) {
    return (long) buckets(rows) * SLOT + END + (long) rows * ENTRY;
  }

  private static void match(
      ByteBuffer entries, int start, int end, Sought.Print print, Sought.Hit hit) {
    for (int at = start; at < end; at += ENTRY) {
      if (entries.getLong(at) == print.high() && lowAt(entries, at) == print.low()) {
        hit.found(print, rowAt(entries, at));
      }
    }
  }

  private static int lowAt(ByteBuffer entries, int at) {
    return entries.getInt(at + Long.BYTES);
  }

  private static int rowAt(ByteBuffer entries, int at) {
    return entries.getInt(at + Long.BYTES + Integer.BYTES);
  }

  /** Four to eight rows share a bucket. */
  private static int buckets(int rows) {
    return Integer.highestOneBit(Math.max(1, rows / 4));
  }

  private static int bucket(long high, int buckets) {
    return (int) high & (buckets - 1);
  }

  private static int checksum(int seed, int bucket, byte[] entries, int start, int end) {
    CRC32C crc = new CRC32C();
    crc.update(entries, start, end - start);
    return (int) crc.getValue() ^ (seed + bucket * 0x9e3779b1);
  }

  private static void requireEntries(int start, int end, long size) throws IOException {
    require(0 < start && start <= end && end <= size && (end - start) % ENTRY == 0);
  }

  private static void require(boolean isSound) throws IOException {
    if (!isSound) {
      throw new IOException("it is damaged");
    }
  }

  private static ByteBuffer wrap(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
