package dev.freshet.internal.run;

import dev.freshet.Warning;
import dev.freshet.internal.delta.Snapshot;

/**
 * Keeps the target fast after a commit. The run has succeeded by now, so a failure here is only a
 * warning.
 */
final class Aftercare {
  private static final long CHECKPOINT_INTERVAL = 50;

  private Aftercare() {}

  static void follow(Run run) {
    run.begin("upkeep");
    try {
      Snapshot target = run.log().latest(run.target());
      String stated = target.metadata().properties().getOrDefault("delta.checkpointInterval", "");
      if (run.log().commitsSinceCheckpoint(target)
          >= (stated.matches("[1-9]\\d{0,8}") ? Long.parseLong(stated) : CHECKPOINT_INTERVAL)) {
        run.log().checkpoint(target);
      }
    } catch (RuntimeException e) {
      run.report()
          .warn(
              new Warning(
                  "UPKEEP_FAILED",
                  "The run was committed, but tidying up after it failed: " + e.getMessage()));
    }
  }
}
