package dev.freshet.internal.run;

import java.util.Optional;

/** Decides what an attempt loads. */
interface Job {
  /** Empty if the target is up to date. */
  Optional<Batch> prepare(Attempt attempt);
}
