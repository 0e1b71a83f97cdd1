package dev.freshet.cli;

import dev.freshet.Chain;
import dev.freshet.Pipeline;
import dev.freshet.cli.print.Words;
import dev.freshet.dbt.DbtProject;
import dev.freshet.spi.FreshetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** The options that say how files are read, and which pipelines a command is about. */
final class Project {
  private final Supplier<Map<String, String>> params;
  private final Supplier<Optional<String>> lake;
  private final Supplier<List<String>> selected;
  private final Map<Pipeline, Path> manifestOf = new HashMap<>();

  Project(Usage usage) {
    params = usage.pairs("--param", "NAME=VALUE", "Set a parameter. Repeatable.");
    lake =
        usage.option(
            "--lake",
            "DIR",
            String.class,
            "For a manifest: the path or URL of the tables, each at SCHEMA/NAME.");
    selected =
        usage.repeated(
            "--select",
            "NAME",
            String.class,
            "Only this pipeline; +NAME adds what feeds it, NAME+ what it feeds. Repeatable.");
  }

  Chain read(List<Path> files, Printer printer) {
    List<Path> manifests =
        files.stream().filter(this::isManifest).map(Path::normalize).distinct().toList();
    List<Path> others = files.stream().filter(file -> !isManifest(file)).toList();
    if (lake.get().isPresent() && manifests.isEmpty()) {
      throw Arguments.misuse(
          "--lake is for a dbt manifest, and no FILE is one.",
          "Name the project's target/manifest.json, or leave --lake out.");
    }
    List<Pipeline> pipelines = new ArrayList<>();
    List<FreshetException> failures = new ArrayList<>();
    for (Path manifest : manifests) {
      try {
        pipelines.addAll(pipelinesOf(manifest, printer));
      } catch (FreshetException e) {
        failures.add(e);
      }
    }
    try {
      pipelines.addAll(Chain.read(others, params.get()).pipelines());
    } catch (FreshetException e) {
      failures.add(e);
    }
    if (!failures.isEmpty()) {
      failures.forEach(failure -> printer.failed(null, failure));
      throw failures.get(0);
    }
    Chain chain = Chain.of(pipelines);
    return selected.get().isEmpty() ? chain : chain.select(selected.get());
  }

  /** What to put after a command's name to have it act on this pipeline alone. */
  String argumentsFor(Pipeline pipeline) {
    Path manifest = manifestOf.get(pipeline);
    if (manifest != null) {
      return "%s --lake %s --select %s"
          .formatted(
              Words.shell(manifest.toString()),
              Words.shell(lake.get().orElseThrow()),
              Words.shell(pipeline.name()));
    }
    String file = pipeline.origin("name").orElseThrow().replaceFirst(" line [0-9]+$", "");
    StringBuilder arguments = new StringBuilder(Words.shell(file));
    params
        .get()
        .forEach(
            (name, value) -> {
              if (pipeline.params().containsKey(name)) {
                arguments.append(" --param ").append(Words.shell(name + "=" + value));
              }
            });
    return arguments.toString();
  }

  private List<Pipeline> pipelinesOf(Path manifest, Printer printer) {
    if (lake.get().isEmpty()) {
      throw Arguments.misuse(
          manifest + " is a dbt manifest, which does not say where the tables are.",
          "Add --lake with the path or URL under which each table is SCHEMA/NAME.");
    }
    DbtProject project = DbtProject.read(manifest, lake.get().orElseThrow());
    project.warnings().forEach(warning -> printer.warn(manifest.toString(), warning));
    project.chain().pipelines().forEach(pipeline -> manifestOf.put(pipeline, manifest));
    return project.chain().pipelines();
  }

  /** JSON is YAML too, so without --lake a file of another name is a pipeline. */
  private boolean isManifest(Path file) {
    return !Files.isDirectory(file)
        && (lake.get().isEmpty()
            ? file.endsWith("manifest.json")
            : file.toString().endsWith(".json"));
  }
}
