package dev.freshet.acceptance.random;

import dev.freshet.Freshet;
import dev.freshet.acceptance.random.History.Run;
import dev.freshet.acceptance.random.History.Step;
import dev.freshet.acceptance.random.History.Write;
import dev.freshet.acceptance.random.Watch.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plays one history under several pipelines, which share its tables. */
final class Trial {
  static final String UNJUDGED = "dropped as DuckDB itself failed";
  static final String INDEXED = "targets with an index of several tables";

  /** What all trials share. */
  record Bench(Freshet freshet, Judge judge, Tally tally, Path folder) {}

  /**
   * A fault, with the history up to the run that showed it.
   *
   * @param runs how many runs had been made by then
   * @param script what was done, as Java, if the pipeline was alone in its trial
   */
  record Failure(Subject subject, History history, Fault fault, int runs, String script) {}

  private final Bench bench;
  private final History history;
  private final Path folder;
  private final int runsPerVerify;
  private final List<String> script = new ArrayList<>();
  private final Map<String, ModelTable> tables = new HashMap<>();
  private final Map<String, Integer> judgedVersions = new HashMap<>();
  private final Map<Watch, Subject> watched = new LinkedHashMap<>();
  private final List<Failure> failures = new ArrayList<>();

  private Trial(Bench bench, History history, Path folder, int runsPerVerify) {
    this.bench = bench;
    this.history = history;
    this.folder = folder;
    this.runsPerVerify = runsPerVerify;
  }

  /**
   * Each pipeline goes on until its first fault. It is verified every so many runs, or 0: never.
   */
  static List<Failure> play(Bench bench, History history, List<Subject> subjects, int runsPerVerify)
      throws IOException, SQLException {
    Path folder = Files.createTempDirectory(bench.folder(), "trial");
    try {
      return new Trial(bench, history, folder, runsPerVerify).play(subjects);
    } finally {
      try (Stream<Path> paths = Files.walk(folder)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }

  private List<Failure> play(List<Subject> subjects) throws SQLException {
    for (Subject subject : subjects) {
      for (String name : subject.tables()) {
        ModelTable.Layout layout = history.layouts().get(History.TABLES.indexOf(name));
        tables.computeIfAbsent(name, absent -> new ModelTable(name, folder, layout, script));
      }
      script.add(subject.asJava(folder, folder));
      watched.put(new Watch(bench, subject, folder, "target" + watched.size(), script), subject);
    }
    int round = 0;
    for (int i = 0; i < history.steps().size() && !watched.isEmpty(); i++) {
      Step step = history.steps().get(i);
      if (step instanceof Write write && tables.containsKey(write.table())) {
        bench.tally().timed("write inputs", () -> write(write));
      } else if (step instanceof Run run) {
        bench.tally().timed("judge", this::loadJudge);
        runAll(run, round++, history.with(history.steps().subList(0, i + 1)));
      }
    }
    IntStream.range(0, subjects.size())
        .filter(target -> indexedTables("target" + target + "_0") > 1)
        .forEach(target -> bench.tally().count(INDEXED));
    return failures;
  }

  /** The second part of an index file's name stands for its table. */
  private long indexedTables(String target) {
    String[] names = folder.resolve(target + "/_freshet/index").toFile().list();
    return Stream.ofNullable(names)
        .flatMap(Stream::of)
        .flatMap(name -> Stream.of(name.split("-", -1)).skip(1).limit(1))
        .distinct()
        .count();
  }

  private Void write(Write write) {
    tables.get(write.table()).commit(write.edits());
    return null;
  }

  private Void loadJudge() throws SQLException {
    for (Map.Entry<String, ModelTable> entry : tables.entrySet()) {
      ModelTable table = entry.getValue();
      Integer judged = judgedVersions.put(entry.getKey(), table.version());
      if (judged == null || judged != table.version()) {
        bench.judge().load(entry.getKey(), table.definition(), table.tuples());
      }
    }
    return null;
  }

  private void runAll(Run run, int round, History soFar) throws SQLException {
    int turn = round;
    for (Watch watch : List.copyOf(watched.keySet())) {
      Subject subject = watched.get(watch);
      Answer answer;
      try {
        answer =
            bench.tally().timed("judge", () -> bench.judge().answer(subject.query(), run.asOf()));
      } catch (SQLException e) {
        // DuckDB may move a cast ahead of its filter. Then there is no answer to hold a run
        // against.
        bench.tally().count(UNJUDGED);
        watched.remove(watch);
        continue;
      }
      long commits = subject.tables().stream().mapToLong(name -> tables.get(name).version()).sum();
      boolean verifies = runsPerVerify > 0 && ++turn % runsPerVerify == 0;
      Optional<Fault> fault = watch.run(answer, run.asOf(), commits, verifies);
      if (fault.isPresent()) {
        watched.remove(watch);
        String java = String.join("\n", script);
        failures.add(new Failure(subject, soFar, fault.get(), bench.tally().runs(), java));
      }
    }
  }
}
