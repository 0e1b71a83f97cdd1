package dev.freshet.internal.duck;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.duckdb.DuckDBReadableVector;

/**
 * Finds the hashes that a statement computes more than once. That takes a fraction of a GROUP BY,
 * and no statement of its own.
 */
public final class Repeats {
  /** The most that are kept, so that they take a small part of the heap. */
  public static final long MOST = Math.min(4 << 20, Runtime.getRuntime().maxMemory() / 128);

  private static final int BUCKETS = 64;
  private static final long MOST_ON_ONE_THREAD = 200_000;
  private static final long FREE = -1;

  private final long id;
  private final long[][] buckets = new long[BUCKETS][16];
  private final int[] sizes = new int[BUCKETS];
  private long noted;

  Repeats(long id) {
    this.id = id;
  }

  /** SQL that notes a value of {@code hash()} and gives a BIGINT. It belongs in a select list. */
  public String noting(String hash, String result) {
    return Taps.call(Taps.NUMBERS, id, asFound(hash), result);
  }

  /** SQL for a value of {@code hash()} as {@link #among} gives it. */
  public static String asFound(String hash) {
    return "(" + hash + " >> 1)::bigint";
  }

  /**
   * Each hash as often as it came again. Empty if that is unknown, because they were too many or
   * not one for each row. It can be asked once.
   */
  public synchronized Optional<long[]> among(long rows) {
    IntStream all = IntStream.range(0, BUCKETS);
    Optional<long[]> again =
        noted == rows && noted <= MOST
            ? Optional.of(
                (noted > MOST_ON_ONE_THREAD ? all.parallel() : all)
                    .mapToObj(bucket -> findIn(buckets[bucket], sizes[bucket]))
                    .flatMapToLong(LongStream.Builder::build)
                    .toArray())
            : Optional.empty();
    Arrays.fill(buckets, new long[0]);
    noted = Long.MAX_VALUE / 2;
    return again;
  }

  synchronized void add(DuckDBReadableVector hashes, long count) {
    noted += count;
    for (long row = 0; noted <= MOST && row < count; row++) {
      long hash = hashes.getLong(row);
      int bucket = (int) (hash >>> 40) & (BUCKETS - 1);
      if (sizes[bucket] == buckets[bucket].length) {
        buckets[bucket] = Arrays.copyOf(buckets[bucket], 2 * sizes[bucket]);
      }
      buckets[bucket][sizes[bucket]++] = hash;
    }
  }

  /** One bucket's table stays in the processor's cache. */
  private static LongStream.Builder findIn(long[] hashes, int size) {
    LongStream.Builder again = LongStream.builder();
    long[] table = new long[4 * Integer.highestOneBit(size)];
    Arrays.fill(table, FREE);
    for (int at = 0; at < size; at++) {
      long hash = hashes[at];
      int slot = (int) hash & (table.length - 1);
      while (table[slot] != FREE && table[slot] != hash) {
        slot = (slot + 1) & (table.length - 1);
      }
      if (table[slot] == hash) {
        again.add(hash);
      }
      table[slot] = hash;
    }
    return again;
  }
}
