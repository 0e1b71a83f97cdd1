package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunReport;
import dev.freshet.Warning;
import dev.freshet.spi.FreshetException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A command on pipelines, in the order of their dependencies. */
abstract class PipelineCommand extends FreshetCommand {
  private final Supplier<List<Path>> files =
      usage.arguments(
          "FILE", Path.class, "Pipeline files, folders of them, or dbt's manifest.json.");

  final Project project = new Project(usage);

  PipelineCommand(Root root, String description) {
    super(root, description);
  }

  abstract ExitStatus execute(Freshet freshet, Chain chain, Printer printer);

  @Override
  final ExitStatus execute(Printer printer) {
    Chain chain = project.read(files.get(), printer);
    for (Path file : files.get()) {
      for (Path folder : subfoldersWithPipelines(file)) {
        if (files.get().stream()
            .noneMatch(
                named ->
                    named
                        .toAbsolutePath()
                        .normalize()
                        .equals(folder.toAbsolutePath().normalize()))) {
          printer.warn(
              file.toString(),
              new Warning(
                  "SUBFOLDER_SKIPPED",
                  "The YAML files in "
                      + folder
                      + " are left out: only those directly in the folder are pipelines."));
        }
      }
    }
    try (Freshet freshet = root().open(printer)) {
      return execute(freshet, chain, printer);
    }
  }

  private static List<Path> subfoldersWithPipelines(Path file) {
    try (Stream<Path> paths =
        Files.find(file, 2, (path, attributes) -> path.toString().matches("(?is).*\\.ya?ml"))) {
      return paths
          .map(file::relativize)
          .filter(path -> path.getNameCount() == 2 && !path.toString().startsWith("."))
          .map(path -> file.resolve(path.getName(0)))
          .distinct()
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException e) {
      // A subfolder that cannot be listed must not stop the pipelines beside it.
      return List.of();
    }
  }

  /** For work that does not depend on other pipelines' outcome: a failure stops only its own. */
  static ExitStatus forEach(Chain chain, Printer printer, Function<Pipeline, ExitStatus> work) {
    ExitStatus status = ExitStatus.DONE;
    for (Pipeline pipeline : chain.pipelines()) {
      try {
        status = status.and(work.apply(pipeline));
      } catch (FreshetException e) {
        status = status.and(printer.failed(pipeline, e));
      }
    }
    return status;
  }

  /** For work that writes: a failure also skips what depends on it. */
  static ExitStatus runEach(Freshet freshet, Chain chain, Function<Pipeline, RunReport> work) {
    return freshet.runEach(chain, work).stream()
        .flatMap(report -> report.error().stream())
        .map(ExitStatus::of)
        .reduce(ExitStatus.DONE, ExitStatus::and);
  }

  static Pipeline only(Chain chain, String option) {
    if (chain.pipelines().size() > 1) {
      throw Arguments.misuse(
          option + " is for one pipeline, and there are several.", "Pick one with --select.");
    }
    return chain.pipelines().get(0);
  }
}
