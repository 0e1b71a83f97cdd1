package dev.freshet.internal.run;

import dev.freshet.Extract;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.internal.delta.Log;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.extract.Delivery;
import dev.freshet.internal.extract.Window;
import dev.freshet.internal.scan.Scans;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One call's session, report and extracts. They outlast its attempts, so that a lost race fetches
 * nothing twice.
 */
final class Run implements AutoCloseable {
  private final Engine engine;
  private final Pipeline pipeline;
  private final RunOptions options;
  private final Intent intent;
  private final boolean writes;
  private final Report report;
  private final Instant startedAt;
  private final Scans scans;
  private final Map<String, Delivery> deliveries = new HashMap<>();
  private volatile String stage = "pin";
  private volatile int step;
  private volatile int steps = 1;
  private long stageStart = System.nanoTime();

  Run(
      Engine engine,
      Pipeline pipeline,
      RunOptions options,
      Intent intent,
      boolean writes,
      Report report) {
    this.engine = engine;
    this.pipeline = pipeline;
    this.options = options;
    this.intent = intent;
    this.writes = writes;
    this.report = report;
    this.startedAt = engine.clock().instant();
    this.scans = engine.scans(engine.database().open());
    session()
        .reportProgressTo(
            done ->
                engine.tell(
                    listener ->
                        listener.progressed(
                            pipeline,
                            stage,
                            done < 0 && steps == 1 ? -1 : (step + Math.max(done, 0)) / steps)));
  }

  Engine engine() {
    return engine;
  }

  Pipeline pipeline() {
    return pipeline;
  }

  RunOptions options() {
    return options;
  }

  Intent intent() {
    return intent;
  }

  /** False for a dry run and for verify. */
  boolean writes() {
    return writes;
  }

  Report report() {
    return report;
  }

  Scans scans() {
    return scans;
  }

  Session session() {
    return scans.session();
  }

  Log log() {
    return engine.log();
  }

  String target() {
    return pipeline.target().location();
  }

  /** The time that the user gave, or else when the run began. */
  Instant extractTime() {
    return options.extractTime().orElse(startedAt).truncatedTo(ChronoUnit.MICROS);
  }

  /** Fetches an input once. */
  Delivery fetch(String input, Extract extract, List<Field> fixedTypes, Optional<Window> window) {
    return deliveries.computeIfAbsent(
        input,
        name -> {
          begin("extract");
          Delivery delivery = engine.extracts().fetch(session(), extract, fixedTypes, window);
          delivery.warnings().forEach(report::warn);
          report.addBytes(delivery.bytesRead(), 0);
          return delivery;
        });
  }

  /** Throws if a file that is read in place has changed meanwhile. */
  void requireExtractsUnchanged() {
    deliveries.values().forEach(delivery -> delivery.unchanged().run());
  }

  /** Ends one stage and begins another. */
  void begin(String next) {
    long now = System.nanoTime();
    report.addStage(stage, Duration.ofNanos(now - stageStart));
    stage = next;
    stageStart = now;
    advance(0, 1);
  }

  void advance(int done, int all) {
    step = done;
    steps = all;
  }

  @Override
  public void close() {
    begin(stage);
    report.addBytes(session().bytesRead(), 0);
    session().close();
  }
}
