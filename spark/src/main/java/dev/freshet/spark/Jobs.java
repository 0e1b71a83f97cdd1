package dev.freshet.spark;

import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeoutException;
import org.apache.spark.JobExecutionStatus;
import org.apache.spark.SparkJobInfo;
import org.apache.spark.SparkStatusTracker;
import org.apache.spark.api.java.JavaSparkContext;

/** Stops jobs. Spark reports a job as failed while its other tasks are still writing. */
final class Jobs {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);
  private static final Duration PAUSE = Duration.ofMillis(10);

  private Jobs() {}

  /** Cancels the jobs with this tag, and waits for their tasks to end. */
  static void stop(JavaSparkContext context, String tag) {
    context.cancelJobsWithTag(tag);
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    SparkStatusTracker tracker = context.sc().statusTracker();
    try {
      // The tracker learns of jobs and tasks through this bus.
      context.sc().listenerBus().waitUntilEmpty(LONGEST_WAIT.toMillis());
      while (isAtWork(tracker, tag) && System.nanoTime() - deadline < 0) {
        Thread.sleep(PAUSE.toMillis());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (TimeoutException e) {
      // The job's own failure is what the caller must hear, and no late task can commit.
    }
  }

  private static boolean isAtWork(SparkStatusTracker tracker, String tag) {
    return Arrays.stream(tracker.getJobIdsForTag(tag))
        .mapToObj(tracker::getJobInfo)
        .anyMatch(job -> job.isDefined() && isAtWork(tracker, job.get()));
  }

  private static boolean isAtWork(SparkStatusTracker tracker, SparkJobInfo job) {
    return job.status() == JobExecutionStatus.RUNNING
        || Arrays.stream(job.stageIds())
            .mapToObj(tracker::getStageInfo)
            .anyMatch(stage -> stage.isDefined() && stage.get().numActiveTasks() > 0);
  }
}
