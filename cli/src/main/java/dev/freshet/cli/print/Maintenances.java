package dev.freshet.cli.print;

import dev.freshet.MaintenanceReport;

/** The report of {@code maintain}. */
public final class Maintenances {
  private Maintenances() {}

  public static JsonLine json(MaintenanceReport report) {
    return new JsonLine()
        .with("pipeline", report.pipeline())
        .with("dry_run", report.isDryRun())
        .with("target_version", report.targetVersion())
        .with(
            "files",
            new JsonLine()
                .with("rewritten", report.filesRewritten())
                .with("added", report.filesAdded())
                .with("removed", report.expired().size()))
        .with("rows", new JsonLine().with("purged", report.rowsPurged()))
        .with("bytes", new JsonLine().with("freed", report.bytesFreed()))
        .with(
            "expired",
            report.expired().stream()
                .map(
                    file ->
                        new JsonLine()
                            .with("location", file.location())
                            .with("kind", file.kind())
                            .with("bytes", file.bytes()))
                .toList())
        .with("millis", new JsonLine().with("total", report.elapsed().toMillis()));
  }

  public static String text(MaintenanceReport report) {
    boolean dry = report.isDryRun();
    if (report.filesRewritten() == 0 && report.expired().isEmpty()) {
      return report.pipeline() + ": nothing to compact or remove";
    }
    StringBuilder text = new StringBuilder(report.pipeline() + ":");
    if (report.filesRewritten() > 0) {
      text.append(
          "\n  %s %s into %s, without %s"
              .formatted(
                  dry ? "would rewrite" : "rewrote",
                  Words.count(report.filesRewritten(), "file"),
                  Words.number(report.filesAdded()),
                  Words.count(report.rowsPurged(), "deleted row")));
    }
    if (!report.expired().isEmpty()) {
      text.append(
          "\n  %s %s (%s)"
              .formatted(
                  dry ? "would remove" : "removed",
                  Words.count(report.expired().size(), "expired file"),
                  Words.bytes(report.bytesFreed())));
    }
    if (dry) {
      report
          .expired()
          .forEach(
              file ->
                  text.append(
                      "\n    %-15s %s".formatted(Words.name(file.kind()), file.location())));
    }
    return text.toString();
  }
}
