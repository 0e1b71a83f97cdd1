package dev.freshet.bench.jmh;

import java.io.IOException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** The command behind {@code bench/run jmh}. It takes JMH's own arguments. */
public final class Suites {
  private Suites() {}

  public static void main(String[] args)
      throws CommandLineOptionException, IOException, RunnerException {
    CommandLineOptions given = new CommandLineOptions(args);
    if (given.shouldHelp()) {
      given.showHelp();
      return;
    }
    Runner runner =
        new Runner(
            new OptionsBuilder()
                .parent(given)
                .addProfiler(Stages.class)
                .shouldFailOnError(true)
                .build());
    if (given.shouldList()) {
      runner.list();
    } else {
      runner.run();
    }
  }
}
