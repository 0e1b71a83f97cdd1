package dev.freshet.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.freshet.Freshet;
import dev.freshet.RunListener;
import dev.freshet.cli.print.Terminal;
import dev.freshet.cli.start.Preload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** The settings that all commands share. They may come before or after the command's name. */
@Command(
    name = "freshet",
    description = "Keeps Delta tables up to date, at a cost that follows the size of the change.",
    versionProvider = Root.Version.class,
    synopsisSubcommandLabel = "COMMAND",
    abbreviateSynopsis = true,
    footer =
        "%nExit status: 0 done; 1 failed; 2 bad usage or a bad pipeline file; 3 differences or too much lag; 75 failed, and trying again later may help.")
final class Root implements Runnable {
  @Option(
      names = "--json",
      scope = ScopeType.INHERIT,
      description = "Print one JSON object per line.")
  boolean json;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      scope = ScopeType.INHERIT,
      description =
          "The SQL engine's memory; larger work spills to disk. Default: 2GB, or less in a small container.")
  @Nullable String memory;

  @Option(
      names = "--threads",
      paramLabel = "N",
      scope = ScopeType.INHERIT,
      description = "Worker threads. Default: one per processor.")
  @Nullable Integer threads;

  @Option(
      names = "--jobs",
      paramLabel = "N",
      scope = ScopeType.INHERIT,
      description = "How many independent pipelines may run at once. Default: 1.")
  @Nullable Integer jobs;

  @Option(
      names = "--temp-dir",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      description = "The folder for spill and working files.")
  @Nullable Path tempDir;

  @Option(
      names = "--plugins",
      paramLabel = "JAR_OR_DIR",
      scope = ScopeType.INHERIT,
      description = "Load strategies, JDBC drivers and Hadoop connectors from here. Repeatable.")
  List<Path> plugins = new ArrayList<>();

  @Option(
      names = "--s3-endpoint",
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      description = "The address of an S3-compatible store.")
  @Nullable String s3Endpoint;

  @Option(
      names = "--storage",
      paramLabel = "NAME=VALUE",
      scope = ScopeType.INHERIT,
      description = "A storage setting. Repeatable.")
  Map<String, String> storage = new LinkedHashMap<>();

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Show libraries' logs, and stack traces.")
  boolean verbose;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  @Spec @Nullable CommandSpec spec;

  private final Terminal terminal;
  private final Consumer<Freshet.Builder> adjust;

  Root(Terminal terminal, Consumer<Freshet.Builder> adjust) {
    this.terminal = terminal;
    this.adjust = adjust;
  }

  @Override
  public void run() {
    throw new ParameterException(requireNonNull(spec).commandLine(), "no command was given");
  }

  Terminal terminal() {
    return terminal;
  }

  Freshet open(RunListener listener) {
    Freshet.Builder builder = Freshet.builder().listener(listener);
    if (memory != null) {
      builder.memory(memory);
    }
    if (threads != null) {
      builder.threads(threads);
    }
    if (jobs != null) {
      builder.jobs(jobs);
    }
    if (tempDir != null) {
      builder.tempDir(tempDir);
    }
    if (!plugins.isEmpty()) {
      builder.plugins(PluginPath.loader(plugins));
    }
    storage.forEach(builder::storage);
    if (s3Endpoint != null) {
      builder.storage("s3.endpoint", s3Endpoint);
    }
    adjust.accept(builder);
    Preload.awaitDriver();
    return builder.open();
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "freshet "
            + requireNonNullElse(
                Root.class.getPackage().getImplementationVersion(), "(not packaged)")
      };
    }
  }
}
