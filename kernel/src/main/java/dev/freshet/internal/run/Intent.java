package dev.freshet.internal.run;

/** What an attempt is for, which decides what it checks and which versions it pins. */
enum Intent {
  /** Bring the target up to date. */
  RUN,
  /** Recompute, trusting nothing that is stored. */
  REBUILD,
  /** Recompute a part of the rows, at the recorded versions. */
  REBUILD_PART,
  /** Compare at the recorded versions. */
  VERIFY;

  boolean readsRecordedVersions() {
    return this == REBUILD_PART || this == VERIFY;
  }

  boolean rebuilds() {
    return this == REBUILD || this == REBUILD_PART;
  }
}
