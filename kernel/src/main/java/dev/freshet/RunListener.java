package dev.freshet;

/**
 * Hears of each run, chunk, backfill and rebuild. Called on the thread that does the work, except
 * {@link #progressed}. An exception from a listener is logged and does not affect the run.
 */
public interface RunListener {
  /** A run begins. */
  default void started(Pipeline pipeline) {}

  /**
   * Long work goes on. May be called from a timer thread.
   *
   * @param stage what is being done, for people to read
   * @param done the share of the stage that is done, from 0 to 1, or negative if unknown
   */
  default void progressed(Pipeline pipeline, String stage, double done) {}

  /** A run or a chunk has ended, with any outcome. */
  default void finished(RunReport report) {}
}
