package dev.freshet.bench.workload;

/** The kinds of commit that the transfers table gets. */
public enum Change {
  /** 284 inserts and 122 updates in the newest day, at any scale. */
  TAIL(0),
  /** One row in 800 is updated, evenly over all files. */
  SCATTERED(800),
  /** One row in 10 is updated, evenly over all files. */
  BULK(10);

  static final int TAIL_INSERTS = 284;
  static final int TAIL_UPDATES = 122;

  final int stride;

  Change(int stride) {
    this.stride = stride;
  }
}
