package dev.freshet.bench.workload;

/** The forms of the enriched target. */
public enum Layout {
  /** As a first load leaves it, with deletion vectors. */
  PLAIN,
  /** With its change feed on. */
  CHANGE_FEED,
  /** Without deletion vectors, which delta-rs cannot write beside. */
  NO_VECTORS,
  /** Written by another engine in files of 400 rows, and then taken over. */
  SMALL_FILES
}
