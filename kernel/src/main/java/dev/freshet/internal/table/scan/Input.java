package dev.freshet.internal.table.scan;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Sizes;
import java.util.List;

/** One table at one version, to be read whole or in part. */
public interface Input {
  /** So many narrow rows are read in less time than it takes to find out which are needed. */
  long TINY_ROWS = 2048;

  List<Field> fields();

  /** A relation of all rows. */
  String all();

  /** A relation of at least the rows that meet any of the bounds, each once. */
  String within(List<Bounds> anyOf);

  /** About how many bytes {@link #within} would read from files. */
  default long bytesWithin(List<Bounds> anyOf) {
    return 0;
  }

  /** About how many rows {@link #within} would give, or the greatest number if that is unknown. */
  default long rowsWithin(List<Bounds> anyOf) {
    return Long.MAX_VALUE;
  }

  /** Whether the bounds leave at most about so many narrow rows, all of one file. */
  default boolean hasAtMost(long rows, List<Bounds> anyOf) {
    return false;
  }

  /** Whether it has at most {@link #TINY_ROWS}. */
  default boolean isTiny() {
    return estimatedRows() <= TINY_ROWS && hasAtMost(TINY_ROWS, List.of(Bounds.ANY));
  }

  default long bytes() {
    return bytesWithin(List.of(Bounds.ANY));
  }

  /** About how many rows lie in files. Zero if DuckDB knows the number by itself. */
  default long estimatedRows() {
    return 0;
  }

  /** A relation of all rows, whose number DuckDB knows when it orders a join. */
  default String sized() {
    return estimatedRows() == 0 ? all() : Sizes.sizedForJoins(all(), fields(), estimatedRows());
  }

  /** Rows that are at hand. */
  static Input of(String relation, List<Field> fields) {
    return new Input() {
      @Override
      public List<Field> fields() {
        return fields;
      }

      @Override
      public String all() {
        return relation;
      }

      @Override
      public String within(List<Bounds> anyOf) {
        return relation;
      }
    };
  }
}
