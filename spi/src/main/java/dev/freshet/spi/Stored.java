package dev.freshet.spi;

import java.util.List;

/**
 * Lazy access to the target or to a state, as it was before the load. The engine implements this.
 */
public interface Stored {
  /** BIGINT: identifies a stored row during one load. */
  String ROW = "_fr_row";

  /** True if there are surely no rows. Reads no data. */
  boolean isEmpty();

  /**
   * A relation of all columns and {@link #ROW}, for every row that the load is about: what the
   * pipeline owns, narrowed to the interval, the groups or the part being loaded. Each use scans.
   */
  String all();

  /**
   * Locates rows by unit, reading nothing but the unit's columns, anywhere in what the pipeline
   * owns. A null equals a null.
   *
   * @param units a relation that has the unit's columns, with each unit once
   * @return a materialized relation with each row of {@code units}, whole, and {@link #ROW}: once
   *     for each stored row of that unit, and not at all if there is none
   */
  String find(String units);

  /**
   * Fetches rows that were located.
   *
   * @param located a relation that has {@link #ROW}
   * @return a materialized relation of all columns and {@link #ROW}
   */
  String read(String located);

  /** As {@link #read(String)}, where only these columns and {@link #ROW} are needed. */
  default String read(String located, List<Column> columns) {
    return read(located);
  }
}
