package dev.freshet.internal.table.index;

/**
 * When an index is worth having.
 *
 * @param leastRows a file with fewer is read about as fast as an index file is opened
 * @param segmentRows a file with more is indexed in parts, which bounds the heap that it takes
 * @param diskBytes the most that one target's index files take
 * @param weighs false to use an index or stored groups wherever they can be used, as tests on tiny
 *     tables must
 */
public record IndexLimits(long leastRows, int segmentRows, long diskBytes, boolean weighs) {
  /** A segment is ten of DuckDB's row groups. */
  public static IndexLimits within(long diskBytes) {
    return new IndexLimits(20_000, 1_228_800, diskBytes, true);
  }
}
