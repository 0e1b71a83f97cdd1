package dev.freshet.cli;

import static java.util.stream.Collectors.joining;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Verification;
import dev.freshet.cli.print.Verifications;
import dev.freshet.cli.print.Words;
import picocli.CommandLine.Command;

@Command(name = "verify", description = "Recompute in full at the recorded versions, and compare.")
final class VerifyCommand extends PipelineCommand {
  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    return forEach(
        chain,
        printer,
        pipeline -> {
          Verification result = freshet.verify(pipeline);
          printer.result(
              () -> Verifications.json(result),
              () -> Verifications.text(result, Words.zone(pipeline), rebuildCommand(pipeline)));
          return result.matches() ? ExitStatus.DONE : ExitStatus.DIFFERS;
        });
  }

  private String rebuildCommand(Pipeline pipeline) {
    String file = pipeline.origin("name").orElseThrow().replaceFirst(" line [0-9]+$", "");
    return "freshet rebuild "
        + Words.shell(file)
        + params.entrySet().stream()
            .filter(param -> pipeline.params().containsKey(param.getKey()))
            .map(param -> " --param " + Words.shell(param.getKey() + "=" + param.getValue()))
            .collect(joining());
  }
}
