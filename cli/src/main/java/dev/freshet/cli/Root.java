package dev.freshet.cli;

import static java.util.Objects.requireNonNullElse;

import dev.freshet.Freshet;
import dev.freshet.RunListener;
import dev.freshet.cli.print.Terminal;
import dev.freshet.cli.start.Preload;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The settings that all commands share. They may come before or after the command's name. */
final class Root implements Runnable {
  final CommandSpec spec = CommandSpec.wrapWithoutInspection(this).name("freshet");
  private final Usage usage = new Usage(spec, ScopeType.INHERIT);

  final Supplier<Boolean> json = usage.flag("--json", "Print one JSON object per line.");

  private final Supplier<Optional<String>> memory =
      usage.option(
          "--memory",
          "SIZE",
          String.class,
          "The SQL engine's memory; larger work spills to disk. Default: 2GB, or less in a small container.");

  private final Supplier<Optional<Integer>> threads =
      usage.option("--threads", "N", Integer.class, "Worker threads. Default: one per processor.");

  private final Supplier<Optional<Integer>> jobs =
      usage.option(
          "--jobs",
          "N",
          Integer.class,
          "How many independent pipelines may run at once. Default: 1.");

  private final Supplier<Optional<Path>> tempDir =
      usage.option("--temp-dir", "DIR", Path.class, "The folder for spill and working files.");

  private final Supplier<List<Path>> plugins =
      usage.repeated(
          "--plugins",
          "JAR_OR_DIR",
          Path.class,
          "Load strategies, JDBC drivers and Hadoop connectors from here. Repeatable.");

  private final Supplier<Optional<String>> s3Endpoint =
      usage.option("--s3-endpoint", "URL", String.class, "The address of an S3-compatible store.");

  private final Supplier<Map<String, String>> storage =
      usage.pairs("--storage", "NAME=VALUE", "A storage setting. Repeatable.");

  final Supplier<Boolean> verbose =
      usage.flag("--verbose", "Show libraries' logs, and stack traces.");

  private final Terminal terminal;
  private final Consumer<Freshet.Builder> adjust;

  Root(Terminal terminal, Consumer<Freshet.Builder> adjust) {
    this.terminal = terminal;
    this.adjust = adjust;
    spec.addOption(
            OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .scopeType(ScopeType.INHERIT)
                .description("Show this help.")
                .build())
        .addOption(
            OptionSpec.builder("-V", "--version")
                .versionHelp(true)
                .description("Show the version.")
                .build())
        .versionProvider(Root::version)
        .usageMessage()
        .description(
            "Keeps Delta tables up to date, at a cost that follows the size of the change.")
        .synopsisSubcommandLabel("COMMAND")
        .abbreviateSynopsis(true)
        .footer(
            "%nExit status: 0 done; 1 failed; 2 bad usage or a bad pipeline file; 3 differences or too much lag; 75 failed, and trying again later may help.");
  }

  @Override
  public void run() {
    throw new ParameterException(spec.commandLine(), "no command was given");
  }

  Terminal terminal() {
    return terminal;
  }

  Freshet open(RunListener listener) {
    Freshet.Builder builder = Freshet.builder().listener(listener);
    memory.get().ifPresent(builder::memory);
    threads.get().ifPresent(builder::threads);
    jobs.get().ifPresent(builder::jobs);
    tempDir.get().ifPresent(builder::tempDir);
    if (!plugins.get().isEmpty()) {
      builder.plugins(PluginPath.loader(plugins.get()));
    }
    storage.get().forEach(builder::storage);
    s3Endpoint.get().ifPresent(url -> builder.storage("s3.endpoint", url));
    adjust.accept(builder);
    Preload.awaitDriver();
    return builder.open();
  }

  private static String[] version() {
    String version = Root.class.getPackage().getImplementationVersion();
    return new String[] {"freshet " + requireNonNullElse(version, "(not packaged)")};
  }
}
