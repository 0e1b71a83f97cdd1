package dev.freshet.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.Freshet;
import dev.freshet.cli.print.Terminal;
import dev.freshet.cli.start.Preload;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line's entry point. */
public final class Main {
  private static final Map<String, Function<Root, FreshetCommand>> COMMANDS = commands();

  private Main() {}

  /** Runs a command and exits with its status. */
  public static void main(String[] args) {
    // Delta Kernel names log files in the default locale's digits.
    Locale.setDefault(Locale.Category.FORMAT, Locale.ROOT);
    // Set before any logger is made. Other libraries say nothing that a coded error does not.
    boolean verbose = List.of(args).contains("--verbose");
    System.getProperties()
        .putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
    System.getProperties()
        .putIfAbsent("org.slf4j.simpleLogger.log.dev.freshet", verbose ? "debug" : "warn");
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.showDateTime", "true");
    System.getProperties()
        .putIfAbsent("org.slf4j.simpleLogger.dateTimeFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXX");
    if (!verbose) {
      // Google's connector logs through the JDK. A class that configures nothing leaves no handler.
      System.getProperties().putIfAbsent("java.util.logging.config.class", "java.lang.Object");
    }
    // Picocli would look up classes for these by name.
    System.getProperties().putIfAbsent("picocli.disable.closures", "true");
    System.getProperties().putIfAbsent("picocli.converters.excludes", "java.(sql|time).*");
    Preload.begin();
    System.exit(run(args, builder -> {}));
  }

  /**
   * Runs a command as the process's main work: on its standard streams, and stopped by signals.
   *
   * @param adjust changes the engine's settings last, such as to attach a cluster
   * @return the exit status
   */
  public static int run(String[] args, Consumer<Freshet.Builder> adjust) {
    new Signals().install();
    // The launcher can ask whether standard error is a terminal, which Java cannot.
    boolean isInteractive = Boolean.getBoolean("freshet.terminal.err");
    return run(
        args,
        new Terminal(
            stream(FileDescriptor.out),
            stream(FileDescriptor.err),
            isInteractive,
            System::nanoTime),
        adjust);
  }

  /** As {@link #run(String[], Consumer)}, for a caller that has streams of its own. */
  public static int run(
      String[] args, OutputStream out, OutputStream err, Consumer<Freshet.Builder> adjust) {
    return run(args, new Terminal(out, err, false, System::nanoTime), adjust);
  }

  private static int run(String[] args, Terminal terminal, Consumer<Freshet.Builder> adjust) {
    Root root = new Root(terminal, adjust);
    CommandLine line = parser(root, List.of(args));
    line.setOut(new PrintWriter(terminal.rows(), true, UTF_8));
    line.setParameterExceptionHandler(
        (mistake, given) ->
            new Printer(terminal, List.of(given).contains("--json"), false)
                .failed(null, usage(mistake))
                .code());
    if (args.length > 0 && args[0].equals("help")) {
      return line.execute(
          Stream.concat(Stream.of(args).skip(1), Stream.of("--help")).toArray(String[]::new));
    }
    return line.execute(args);
  }

  /** Setting up a command takes time, so the others are left out once one is named. */
  static CommandLine parser(Root root, List<String> args) {
    CommandLine line = new CommandLine(root.spec);
    boolean isNamed = !args.isEmpty() && COMMANDS.containsKey(args.get(0));
    COMMANDS.forEach(
        (name, command) -> {
          if (!isNamed || name.equals(args.get(0))) {
            line.addSubcommand(name, command.apply(root).spec);
          }
        });

    return line.setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, Arguments::duration)
        .registerConverter(Instant.class, Arguments::time);
  }

  private static Map<String, Function<Root, FreshetCommand>> commands() {
    Map<String, Function<Root, FreshetCommand>> commands = new LinkedHashMap<>();
    commands.put("run", RunCommand::new);
    commands.put("plan", PlanCommand::new);
    commands.put("status", StatusCommand::new);
    commands.put("graph", GraphCommand::new);
    commands.put("verify", VerifyCommand::new);
    commands.put("backfill", BackfillCommand::new);
    commands.put("rebuild", RebuildCommand::new);
    commands.put("maintain", MaintainCommand::new);
    commands.put("erase", EraseCommand::new);
    commands.put("rename", RenameCommand::new);
    commands.put("retire", RetireCommand::new);
    commands.put("changes", ChangesCommand::new);
    commands.put("query", QueryCommand::new);
    commands.put("quarantined", QuarantinedCommand::new);

    commands.put("demo", DemoCommand::new);
    commands.put("strategies", StrategiesCommand::new);
    commands.put("completion", CompletionCommand::new);
    return commands;
  }

  private static FreshetException usage(ParameterException mistake) {
    List<String> near =
        mistake instanceof UnmatchedArgumentException unknown
            ? unknown.getSuggestions()
            : List.of();
    String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
    return new FreshetException(
        ErrorCode.INVALID_ARGUMENT,
        String.valueOf(mistake.getMessage()).replaceFirst("^Error: ", "") + ".",
        (near.isEmpty() ? "" : "Did you mean '" + near.get(0) + "'? ")
            + "See '"
            + command
            + " --help'.");
  }

  private static OutputStream stream(FileDescriptor descriptor) {
    return new BufferedOutputStream(new FileOutputStream(descriptor), 1 << 16);
  }
}
