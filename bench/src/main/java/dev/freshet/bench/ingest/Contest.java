package dev.freshet.bench.ingest;

import dev.freshet.RunReport;

/** Freshet's work and a baseline, which take turns. Each leaves its preparation out of its cost. */
interface Contest extends AutoCloseable {
  /** What is compared with what. */
  String title();

  Cost baseline() throws Exception;

  Cost freshet() throws Exception;

  /** How many turns to take for each that is asked for. Short work needs more to warm up. */
  default int turns() {
    return 1;
  }

  @Override
  default void close() {}

  /** A run that did other work than was meant measures nothing. */
  static void require(RunReport report, long inserted, long updated) {
    if (report.rowsInserted() != inserted || report.rowsUpdated() != updated) {
      throw new IllegalStateException(
          "expected %s rows inserted and %s updated, but got %s and %s"
              .formatted(inserted, updated, report.rowsInserted(), report.rowsUpdated()));
    }
  }
}
