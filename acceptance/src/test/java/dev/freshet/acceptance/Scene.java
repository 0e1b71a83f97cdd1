package dev.freshet.acceptance;

import dev.freshet.Extract;
import dev.freshet.Freshet;
import dev.freshet.Pipeline;
import dev.freshet.RunOptions;
import dev.freshet.Source;
import dev.freshet.Target;
import dev.freshet.fixtures.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A user's desk: a source of {@code (id, v)}, a pipeline, and the call that is made next. */
final class Scene {
  static final RunOptions ACCEPT = RunOptions.defaults().acceptChange();

  interface Act {
    void on(Scene scene) throws Exception;
  }

  final Path folder;
  final Path csv;
  final TestTable source;
  final TestTable target;
  final Pipeline.Builder pipeline;
  Freshet freshet;
  Act call = Scene::run;
  boolean goesOn = true;

  /**
   * @param strategy its name
   */
  Scene(Freshet freshet, Path folder, String strategy) {
    this.freshet = freshet;
    this.folder = folder;
    this.csv = folder.resolve("rows.csv");
    this.source = TestTable.at(folder.resolve("source"));
    this.target = TestTable.at(folder.resolve("target"));
    this.pipeline = Pipeline.builder("p").source(delta()).target(into()).key("id");
    switch (strategy) {
      case "append" -> pipeline.strategy(strategy).key().option("on_source_delete", "ignore");
      default -> pipeline.strategy(strategy);
    }
  }

  Source delta() {
    return Source.delta(source.location());
  }

  Target into() {
    return Target.delta(target.location());
  }

  Extract file() {
    return Extract.files(csv.toString());
  }

  /** Gives the source {@code (1, a)} and {@code (2, b)}, and loads nothing. */
  Scene fresh() {
    TestTable.define(source.path(), "id int, v varchar")
        .create(commit -> commit.append("(1, 'a'), (2, 'b')"));
    return this;
  }

  /** Loads that, and then {@code (2, c)}, so that a history has a row that the source has lost. */
  Scene loaded() {
    fresh().run();
    source.update("v = 'c'", "id = 2");
    return run();
  }

  /** The same two loads, from a file. */
  Scene loadedFromFile() throws IOException {
    return reading(file()).deliver("1,a", "2,b").run().deliver("1,a", "2,c").run();
  }

  Scene reading(Extract extract) {
    pipeline.source(Source.of(extract));
    return this;
  }

  Scene deliver(String... lines) throws IOException {
    Files.writeString(csv, "id,v\n" + String.join("\n", lines) + "\n");
    return this;
  }

  Scene sql(String sql) {
    pipeline.sql(sql);
    return this;
  }

  Scene run() {
    return run(RunOptions.defaults());
  }

  Scene run(RunOptions options) {
    freshet.run(pipeline.build(), options);
    return this;
  }

  void accept() {
    run(ACCEPT);
  }

  void rebuild() {
    freshet.rebuild(pipeline.build());
  }

  void rebuildAccepting() {
    freshet.rebuild(pipeline.build(), ACCEPT);
  }

  void newTarget() throws IOException {
    Files.move(target.path(), folder.resolve("earlier"));
    run();
  }

  /** Moves a file or a folder to where {@link #putBack} finds it. */
  void lose(Path path) throws IOException {
    Files.move(path, folder.resolve("backup"));
  }

  Scene putBack(Path path) throws IOException {
    Files.move(folder.resolve("backup"), path);
    return this;
  }

  Path state() {
    return target.path().resolve("_freshet");
  }

  void damageState() throws IOException {
    try (Stream<Path> files = Files.walk(state())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Files.writeString(file, "not what was written");
      }
    }
  }

  /** The target's rows, as in {@code 1a 2b- 2c}, where a minus marks a version that has ended. */
  String rows() {
    String ended = target.columns().toString().contains("_valid_to") ? "_valid_to" : "null";
    List<String> rows = target.rows("concat(id, v, if(" + ended + " is null, '', '-'))");
    return String.join(" ", rows);
  }
}
