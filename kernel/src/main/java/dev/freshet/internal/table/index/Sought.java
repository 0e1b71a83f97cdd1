package dev.freshet.internal.table.index;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/** The 96-bit fingerprints that one search is for, as a chained hash table. */
public final class Sought {
  private static final int END = -1;
  private static final int LEAST_BUCKETS = 4096;

  /**
   * One of them, with a number that the searcher has given it.
   *
   * @param partition stands for the files in which it can lie
   */
  public record Print(long high, int low, long tag, long partition) {
    public Print(long high, int low, long tag) {
      this(high, low, tag, 0);
    }
  }

  /** Hears that a row has a sought fingerprint. */
  public interface Hit {
    void found(Print print, int row);
  }

  private final List<Print> prints;
  private final List<Print> probed;
  private final long[] filter;
  private final int[] heads;
  private final int[] next;

  /** Of equal fingerprints, the first stands for all. */
  public Sought(List<Print> given) {
    prints = new ArrayList<>(given.size());
    probed = prints;
    heads = new int[Math.max(LEAST_BUCKETS, Integer.highestOneBit(given.size()))];
    filter = new long[heads.length];
    next = new int[given.size()];
    Arrays.fill(heads, END);
    for (Print print : given) {
      if (placeOf(print.high(), print.low()) == END) {
        int bucket = bucket(print.high());
        filter[bucket] |= bits(print.high());
        next[prints.size()] = heads[bucket];
        heads[bucket] = prints.size();
        prints.add(print);
      }
    }
  }

  private Sought(Sought all, List<Print> probed) {
    this.prints = all.prints;
    this.filter = all.filter;
    this.heads = all.heads;
    this.next = all.next;
    this.probed = probed;
  }

  /** For each partition, the search as it is in the files of that one. */
  public LongFunction<Sought> byPartition() {
    Map<Long, List<Print>> apart = prints.stream().collect(groupingBy(Print::partition));
    return partition -> new Sought(this, apart.getOrDefault(partition, List.of()));
  }

  /** How many differ. */
  public int size() {
    return prints.size();
  }

  /** Its place among those that differ, or a negative number. */
  public int placeOf(Print print) {
    return placeOf(print.high(), print.low());
  }

  /** Those that have to be looked up. */
  List<Print> prints() {
    return probed;
  }

  /** Nearly all rows are not sought, and the filter says so without a miss of the cache. */
  boolean mayHave(long high) {
    long bits = bits(high);
    return (filter[bucket(high)] & bits) == bits;
  }

  void match(long high, int low, int row, Hit hit) {
    int place = placeOf(high, low);
    if (place != END) {
      hit.found(prints.get(place), row);
    }
  }

  private int placeOf(long high, int low) {
    int place = heads[bucket(high)];
    while (place != END && (prints.get(place).high() != high || prints.get(place).low() != low)) {
      place = next[place];
    }
    return place;
  }

  private int bucket(long high) {
    return (int) (high >>> 32) & (heads.length - 1);
  }

  private static long bits(long high) {
    return (1L << (high >>> 57)) | (1L << (high >>> 26));
  }
}
