package dev.freshet.cli;

import dev.freshet.cli.print.Terminal;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine;

final class CompletionCommand extends FreshetCommand {
  CompletionCommand(Root root) {
    super(root, "Print the completion script for bash and zsh.");
  }

  @Override
  ExitStatus execute(Printer printer) {
    Terminal terminal = root().terminal();
    CommandLine everyCommand = Main.parser(new Root(terminal, builder -> {}), List.of());
    terminal.print(AutoComplete.bash("freshet", everyCommand));
    return ExitStatus.DONE;
  }
}
