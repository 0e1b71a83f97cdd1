package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.ErasureReport;
import dev.freshet.Freshet;
import dev.freshet.cli.print.JsonLine;
import dev.freshet.cli.print.Words;
import java.time.temporal.ChronoUnit;
import java.util.function.Supplier;

final class EraseCommand extends PipelineCommand {
  private final Supplier<String> where =
      usage.required(
          "--where", "SQL", String.class, "The rows, as a condition over the target's columns.");

  private final Supplier<Boolean> dryRun =
      usage.flag("--dry-run", "Count the rows, and change nothing.");

  EraseCommand(Root root) {
    super(root, "Remove rows from the target, its history and its state.");
  }

  @Override
  ExitStatus execute(Freshet freshet, Chain chain, Printer printer) {
    for (ErasureReport report :
        dryRun.get()
            ? freshet.planErasure(chain, where.get())
            : freshet.erase(chain, where.get())) {
      printer.result(() -> json(report), () -> text(report));
      report.warnings().forEach(warning -> printer.warn(report.pipeline(), warning));
    }
    return ExitStatus.DONE;
  }

  private JsonLine json(ErasureReport report) {
    return new JsonLine()
        .with("pipeline", report.pipeline())
        .with("dry_run", dryRun.get())
        .with("target_version", report.targetVersion())
        .with("rows", new JsonLine().with("erased", report.rowsErased()))
        .with("traces_expire", report.tracesExpire())
        .with("warnings", report.warnings());
  }

  private String text(ErasureReport report) {
    String rows = report.pipeline() + ": " + Words.count(report.rowsErased(), "row");
    if (dryRun.get()) {
      return rows + " would be erased";
    }
    return rows
        + " erased as version "
        + report.targetVersion().orElseThrow()
        + report
            .tracesExpire()
            .map(
                time ->
                    "; the old files go with the first 'maintain' after "
                        + time.plusSeconds(1).truncatedTo(ChronoUnit.SECONDS))
            .orElse("");
  }
}
