package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Verification;
import dev.freshet.cli.print.Verifications;
import dev.freshet.cli.print.Words;

final class VerifyCommand extends PipelineCommand {
  VerifyCommand(Root root) {
    super(root, "Recompute in full at the recorded versions, and compare.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    return forEach(
        chain,
        printer,
        pipeline -> {
          Verification result = freshet.verify(pipeline);
          printer.result(
              () -> Verifications.json(result),
              () ->
                  Verifications.text(
                      result,
                      Words.zone(pipeline),
                      "freshet rebuild " + project.argumentsFor(pipeline)));
          return result.matches() ? ExitStatus.DONE : ExitStatus.DIFFERS;
        });
  }
}
