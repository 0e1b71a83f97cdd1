package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.MaintenanceReport;
import dev.freshet.cli.print.Maintenances;
import java.util.function.Supplier;

final class MaintainCommand extends PipelineCommand {
  private final Supplier<Boolean> dryRun =
      usage.flag("--dry-run", "Show what would be done, and change nothing.");

  MaintainCommand(Root root) {
    super(root, "Compact, purge deletion vectors, and remove expired files.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    return forEach(
        chain,
        printer,
        pipeline -> {
          MaintenanceReport report =
              dryRun.get() ? freshet.planMaintenance(pipeline) : freshet.maintain(pipeline);
          printer.result(() -> Maintenances.json(report), () -> Maintenances.text(report));
          return ExitStatus.DONE;
        });
  }
}
