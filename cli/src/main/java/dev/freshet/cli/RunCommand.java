package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Follower;
import dev.freshet.Freshet;
import dev.freshet.RunOptions;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

final class RunCommand extends PipelineCommand {
  private final Supplier<Optional<Duration>> every =
      usage.option(
          "--every",
          "TIME",
          Duration.class,
          "Run again in each period, such as 5s, until stopped.");

  private final Supplier<Optional<Integer>> metricsPort =
      usage.option(
          "--metrics-port",
          "N",
          Integer.class,
          "With --every, serve /metrics for Prometheus, and /health.");

  private final Supplier<Optional<String>> metricsHost =
      usage.option(
          "--metrics-host",
          "ADDRESS",
          String.class,
          "The address to serve them on. Default: 127.0.0.1.");

  private final AsOfOption asOf = new AsOfOption(usage);

  private final Supplier<Boolean> acceptChange =
      usage.flag(
          "--accept-change", "Go on past PIPELINE_CHANGED, TARGET_CHANGED or SOURCE_SHRANK.");

  private final Supplier<Boolean> full =
      usage.flag("--full", "Compare the whole extract of a source that has a cursor.");

  private final Supplier<Boolean> rebuildChanged =
      usage.flag(
          "--rebuild-changed",
          "Rebuild each pipeline whose definition or columns changed, and go on.");

  private final Supplier<Optional<Long>> assumedVersion =
      usage.option(
          "--assume-version",
          "V",
          Long.class,
          "Take over a filled target as current up to this source version.");

  RunCommand(Root root) {
    super(root, "Bring the target up to date.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    Duration period = every.get().orElse(null);
    Integer port = metricsPort.get().orElse(null);
    if (rebuildChanged.get() && (acceptChange.get() || assumedVersion.get().isPresent())) {
      throw Arguments.misuse(
          "--rebuild-changed recomputes the rows that --accept-change and --assume-version keep.",
          "Leave one out.");
    }
    if ((port != null && period == null) || (metricsHost.get().isPresent() && port == null)) {
      throw Arguments.misuse(
          "metrics are served only with both --every and --metrics-port.",
          "Give both, or read a single run's figures from --json.");
    }
    if (period != null && port != null) {
      if (ModuleLayer.boot().findModule("jdk.httpserver").isEmpty()) {
        throw Arguments.misuse(
            "this Java runtime lacks the module jdk.httpserver, which serves metrics.",
            "Use a runtime that has it, or leave out --metrics-port.");
      }
      try (Metrics metrics = new Metrics(freshet, chain)) {
        String host = metricsHost.get().orElse("127.0.0.1");
        int served = metrics.serve(host, port);
        root()
            .terminal()
            .tell("Serving /metrics and /health on " + host + ", port " + served + ".");
        printer.passReportsTo(metrics::count);
        return follow(freshet, chain, period, printer);
      }
    }
    if (period != null) {
      return follow(freshet, chain, period, printer);
    }
    if (assumedVersion.get().isPresent()) {
      only(chain, "--assume-version");
    }
    return runEach(
        freshet, chain, pipeline -> freshet.run(pipeline, asOf.addTo(options(), chain, pipeline)));
  }

  private RunOptions options() {
    RunOptions options =
        acceptChange.get() ? RunOptions.defaults().acceptChange() : RunOptions.defaults();
    options = rebuildChanged.get() ? options.rebuildChanged() : options;
    options = full.get() ? options.full() : options;
    return assumedVersion.get().map(options::assumeVersion).orElse(options);
  }

  private ExitStatus follow(Freshet freshet, Chain chain, Duration period, Printer printer) {
    if (asOf.isGiven() || full.get() || acceptChange.get() || assumedVersion.get().isPresent()) {
      throw Arguments.misuse(
          "--as-of, --full, --accept-change and --assume-version are for one run, not for --every.",
          "Run once with the option, then start --every without it.");
    }
    if (rebuildChanged.get()) {
      // Files are read once, so only the first round can meet an edit.
      ExitStatus first =
          runEach(
              freshet,
              chain,
              pipeline -> freshet.run(pipeline, RunOptions.defaults().rebuildChanged()));
      if (first == ExitStatus.BAD_USAGE) {
        return first;
      }
    }
    Thread waiting = Thread.currentThread();
    AtomicBoolean isMistaken = new AtomicBoolean();
    // Files are read once, so waiting cannot mend a mistake in one.
    printer.follow(
        report -> {
          if (report.error().map(ExitStatus::of).orElse(ExitStatus.DONE) == ExitStatus.BAD_USAGE
              && !isMistaken.getAndSet(true)) {
            waiting.interrupt();
          }
        });
    try (Follower follower = freshet.follow(chain, period)) {
      follower.await();
    } catch (InterruptedException e) {
      root().terminal().tell("Stopped.");
    }
    return isMistaken.get() ? ExitStatus.BAD_USAGE : ExitStatus.DONE;
  }
}
