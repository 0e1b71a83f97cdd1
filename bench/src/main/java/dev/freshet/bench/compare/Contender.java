package dev.freshet.bench.compare;

import dev.freshet.bench.workload.Lake;
import dev.freshet.fixtures.TestTable;

/** An engine, in a process of its own, that keeps the enriched target up to date. */
interface Contender extends AutoCloseable {
  String name();

  ProcessHandle process();

  /** Does what a long-lived process would have done before a change arrives. Not timed. */
  void open(Lake lake);

  /** Does its share of the newest change that is not timed. */
  default void getReady(Lake lake) {}

  /** The target's rows, as a DuckDB relation. */
  default String rows(Lake lake) {
    return TestTable.at(lake.target()).relation();
  }

  /** Applies the source's commits after a version: change read, join, merge and commit. */
  void catchUp(Lake lake, long after);

  @Override
  void close();
}
