package dev.freshet.bench.ingest;

import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.bench.files.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** One new file among many loaded ones, against listing them plus the same run among ten. */
final class FilesContest implements Contest {
  private static final int FEW = 10;

  private final Freshet freshet;
  private final Path folder;
  private final long loaded;
  private long next;

  FilesContest(Freshet freshet, Path folder, long loaded) throws IOException {
    this.freshet = freshet;
    this.folder = folder;
    this.loaded = loaded;
    load("few", FEW);
    load("many", loaded);
  }

  @Override
  public String title() {
    return String.format(
        Locale.ROOT, "1 new file among %,d, against a listing and a run among %d", loaded, FEW);
  }

  @Override
  public int turns() {
    return 3;
  }

  @Override
  public Cost baseline() throws Exception {
    Cost listing =
        Cost.of(
            () -> {
              try (Stream<Path> files =
                  Files.find(
                      folder.resolve("many"),
                      1,
                      (path, file) -> file.isRegularFile() && file.size() > 0)) {
                if (files.toList().size() < loaded) {
                  throw new IllegalStateException("the listing is short");
                }
              }
            });
    Path file = deliver("few");
    Cost run = Cost.of(() -> run("few", 1));
    Files.delete(file);
    return listing.plus(run);
  }

  @Override
  public Cost freshet() throws Exception {
    deliver("many");
    return Cost.of(() -> run("many", 1));
  }

  private void load(String landing, long files) throws IOException {
    Trees.make(folder.resolve(landing));
    for (long i = 0; i < files; i++) {
      deliver(landing);
    }
    run(landing, files);
  }

  private Path deliver(String landing) throws IOException {
    next++;
    return Files.writeString(
        folder.resolve(landing).resolve("clicks-" + next + ".jsonl"),
        "{\"id\": " + next + ", \"page\": \"/home\"}\n");
  }

  private void run(String landing, long rows) {
    Pipeline pipeline =
        Pipeline.builder("clicks")
            .source(Source.of(Extract.files(folder.resolve(landing), "*.jsonl").onlyNew()))
            .target(Target.delta(folder.resolve(landing + "-target").toString()))
            .strategy("append")
            .build();
    Contest.require(freshet.run(pipeline), rows, 0);
  }
}
