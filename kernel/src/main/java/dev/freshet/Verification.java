package dev.freshet;

import java.util.List;

/** The target compared with a full recompute. Freshet implements this and may add methods. */
public interface Verification {
  /** The pipeline's name. */
  String pipeline();

  /** True if no difference was found and no rule is broken. */
  default boolean matches() {
    return missingRows() == 0 && extraRows() == 0 && brokenRules().isEmpty();
  }

  /** The number of rows that the recompute gave. */
  long expectedRows();

  /** Rows of the recompute that the target lacks. */
  long missingRows();

  /** Rows of the target that the recompute lacks. */
  long extraRows();

  /** Up to ten missing rows, for people to read. */
  List<String> missingSample();

  /** Up to ten extra rows, for people to read. */
  List<String> extraSample();

  /** Rules of the strategy that the target breaks, for people to read. */
  List<String> brokenRules();

  /** The finished intervals that differ from the source. */
  List<Interval> differingIntervals();

  /** What could not be checked, for people to read. */
  List<String> unchecked();
}
