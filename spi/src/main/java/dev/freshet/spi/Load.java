package dev.freshet.spi;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The rows that one commit is to account for, and SQL over them. The engine implements this.
 *
 * <p>Names that start with {@code _fr_} never occur in an output, so a strategy can use them for
 * working columns.
 */
public interface Load {
  /** BIGINT: how many copies of the row were added, or if negative removed. Never zero. */
  String COUNT = "_fr_count";

  /** BIGINT: 1 for a pipeline's first load and rising by one. A source commit is one load. */
  String ID = "_fr_load";

  /** TIMESTAMPTZ: the extract's time or the source commit's, rising with {@link #ID}. */
  String TIME = "_fr_time";

  /** BIGINT: the source commit's version. For an extract it is the same as {@link #ID}. */
  String VERSION = "_fr_version";

  /** What the rows stand for. No release will add a case. */
  enum Kind {
    /**
     * Signed changes, summed over the compared columns within each load, so that a row occurs at
     * most once in a load.
     */
    CHANGES,
    /** Rows that exist, each copy with a count of 1. Absent rows were not deleted. */
    PART,
    /** All that {@link Stored#all()} should reflect, each copy with a count of 1. */
    WHOLE
  }

  /** What the rows stand for. */
  Kind kind();

  /**
   * Whether the user asked to recompute, so that what is stored must not be trusted. In a rebuild
   * of everything, each state starts empty.
   */
  boolean isRebuild();

  /** Whether the user has chosen to go on past a conflict between this load and earlier ones. */
  default boolean acceptsChange() {
    return false;
  }

  /**
   * A relation of the output's columns, {@link #COUNT}, {@link #ID}, {@link #TIME} and {@link
   * #VERSION}. Unless the kind is {@link Kind#CHANGES}, each use runs the pipeline's SQL again:
   * read it once, or {@link #materialize} it.
   */
  String rows();

  /** The {@link #ID} of the newest load, also when it has no rows. */
  long id();

  /** The {@link #TIME} of the newest load, also when it has no rows. */
  Instant time();

  /** The target's rows, within what the pipeline owns. */
  Stored target();

  /** A state that the contract declared. */
  Stored state(String name);

  /** Runs the query now and returns a relation of its rows, which spill to disk if need be. */
  String materialize(String query);

  /** The number of rows in a relation. Free for one that the engine materialized. */
  long count(String relation);

  /**
   * The edit that turns stored rows into the wanted ones and leaves equal rows alone. Duplicates
   * count, and aggregated floats are equal within a relative 1e-9.
   *
   * @param stored a relation with {@link Stored#ROW} and the compared columns
   * @param wanted a relation with every column of the table to edit
   * @param compared the columns that decide whether two rows are equal
   */
  Edit difference(String stored, String wanted, List<Column> compared);

  /**
   * The edit that applies {@link Kind#CHANGES} to a target with one row for each unit: the stored
   * row of each unit in {@link #rows} goes, and the added rows come. It reads no stored row, and
   * takes far fewer statements than the same edit made from {@link Stored#find}.
   *
   * <p>It is empty wherever more has to be decided, and the strategy then plans for itself: if a
   * unit gains several rows or copies, if it has a stored row and loses none, or if the unit is not
   * made of output columns.
   *
   * @param deleteWhen a condition over an output row; an added row that meets it is left out
   * @param mayOnlyRemove false to make it empty also if a unit has no added row
   */
  default Optional<Edit> upsert(String deleteWhen, boolean mayOnlyRemove) {
    return Optional.empty();
  }
}
