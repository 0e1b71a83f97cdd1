package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.MaintenanceReport;
import dev.freshet.cli.print.Maintenances;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "maintain",
    description = "Compact, purge deletion vectors, and remove expired files.")
final class MaintainCommand extends PipelineCommand {
  @Option(names = "--dry-run", description = "Show what would be done, and change nothing.")
  boolean dryRun;

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    return forEach(
        chain,
        printer,
        pipeline -> {
          MaintenanceReport report =
              dryRun ? freshet.planMaintenance(pipeline) : freshet.maintain(pipeline);
          printer.result(() -> Maintenances.json(report), () -> Maintenances.text(report));
          return ExitStatus.DONE;
        });
  }
}
