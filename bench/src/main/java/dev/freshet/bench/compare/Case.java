package dev.freshet.bench.compare;

import java.util.Locale;

/** The cases that can be run one by one. */
enum Case {
  TAIL,
  SCATTERED,
  BULK,
  FIRST_LOAD,
  LOOKBACK,
  HISTORY,
  SMALL_FILES,
  SOAK,
  COLD,
  S3,
  CLUSTER;

  /** The name on the command line and in the results. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
