package dev.freshet.spark;

import dev.freshet.internal.duck.Database;
import dev.freshet.internal.duck.Settings;
import dev.freshet.internal.engine.Engine;
import dev.freshet.internal.engine.Plugins;
import dev.freshet.internal.storage.Storages;
import dev.freshet.internal.table.index.IndexLimits;
import java.time.Clock;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.Utils;

/**
 * An executor's engines. Each task has one to itself, so that its limits are its own, and later
 * tasks find it warm.
 */
final class Engines {
  private static final Deque<Idle> IDLE = new ConcurrentLinkedDeque<>();

  private record Idle(TaskSettings settings, Engine engine) {}

  private Engines() {}

  /** An engine until the current task ends. */
  static Engine borrow(TaskSettings settings) {
    Idle idle = IDLE.poll();
    if (idle != null && !idle.settings().equals(settings)) {
      idle.engine().close();
      idle = null;
    }
    Idle lent = idle == null ? new Idle(settings, open(settings)) : idle;
    TaskContext.get()
        .addTaskCompletionListener((TaskCompletionListener) context -> IDLE.push(lent));
    return lent.engine();
  }

  private static Engine open(TaskSettings settings) {
    // Spark's local folders are where an executor is meant to spill, and Spark removes them.
    String folder = Utils.getLocalDir(SparkEnv.get().conf());
    return new Engine(
        new Database(new Settings(settings.memoryBytes(), settings.threads(), folder)),
        Storages.open(settings.storage(), folder),
        Plugins.load(null, List.of()),
        Clock.systemUTC(),
        List.of(),
        IndexLimits.within(0));
  }
}
