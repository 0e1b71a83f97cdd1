package dev.freshet.cli;

import dev.freshet.Freshet;
import dev.freshet.cli.print.Strategies;

final class StrategiesCommand extends FreshetCommand {
  StrategiesCommand(Root root) {
    super(root, "List the strategies and their options.");
  }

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
