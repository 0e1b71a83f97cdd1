package dev.freshet.cli;

import dev.freshet.Freshet;
import dev.freshet.cli.print.Strategies;
import picocli.CommandLine.Command;

@Command(name = "strategies", description = "List the strategies and their options.")
final class StrategiesCommand extends FreshetCommand {
  @Override
  ExitStatus execute(Printer printer) {
    try (Freshet freshet = root().open(printer)) {
      freshet
          .strategies()
          .forEach(
              strategy ->
                  printer.result(() -> Strategies.json(strategy), () -> Strategies.text(strategy)));
    }
    return ExitStatus.DONE;
  }
}
