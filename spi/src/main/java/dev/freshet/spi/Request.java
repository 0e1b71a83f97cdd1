package dev.freshet.spi;

import java.util.List;
import java.util.Optional;

/** The pipeline that a strategy is asked to serve. The engine implements this. */
public interface Request {
  /** How the pipeline gets its rows. Later releases may add cases. */
  enum Origin {
    /** A Delta table, or inputs without a source: a snapshot first, then signed changes. */
    DELTA,
    /** Extracts that each hold the whole table. */
    EXTRACT,
    /** Extracts whose absent rows were not deleted. */
    PARTIAL_EXTRACT,
    /** Extracts that are each whole for one interval and scope value. */
    INTERVALS
  }

  /** The pipeline's name. */
  String pipeline();

  /** How the pipeline gets its rows. */
  Origin origin();

  /** The columns of the SQL's output, with the names and types that the target stores. */
  List<Column> output();

  /** The output less {@code ignore_columns}: what decides whether two rows are the same. */
  List<Column> compared();

  /**
   * The output columns that the SQL no longer gives and an evolving target keeps. They are null in
   * every load, and not among {@link #compared()}.
   */
  default List<Column> dropped() {
    return List.of();
  }

  /** The key columns, spelled as in {@link #output()}. Empty if the pipeline has no key. */
  List<Column> key();

  /** The column that intervals cut on, if the pipeline has intervals. */
  Optional<Column> intervalColumn();

  /** Whether the SQL over a union of source rows equals the union of the SQL over each. */
  boolean isRowWise();

  /** The option's value, else its default, else empty. */
  <T> Optional<T> option(Option<T> option);

  /**
   * The output column of that name, in any case.
   *
   * @param field the pipeline field that named it, for the error
   * @throws FreshetException {@code COLUMN_NOT_FOUND}
   */
  Column column(String name, String field);

  /**
   * Checks a user's condition over an output row.
   *
   * @param field the pipeline field that holds it, for the error
   * @return the condition as SQL that is never null
   * @throws FreshetException {@code SQL_INVALID}
   */
  String condition(String sql, String field);
}
