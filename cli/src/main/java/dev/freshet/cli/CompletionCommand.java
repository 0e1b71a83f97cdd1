package dev.freshet.cli;

import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(name = "completion", description = "Print the completion script for bash and zsh.")
final class CompletionCommand extends FreshetCommand {
  @Override
  ExitStatus execute(Printer printer) {
    root().terminal().print(AutoComplete.bash("freshet", Main.parser(root(), List.of())));
    return ExitStatus.DONE;
  }
}
