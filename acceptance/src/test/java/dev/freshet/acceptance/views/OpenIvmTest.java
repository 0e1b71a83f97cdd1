package dev.freshet.acceptance.views;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Chain;
import dev.freshet.Freshet;
import dev.freshet.Refresh;
import dev.freshet.RunReport;
import dev.freshet.StorageHook;
import dev.freshet.acceptance.views.Judge.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Keeps the queries of OpenIVM's benchmark current through rounds of changes to all tables.
 *
 * <ul>
 *   <li>{@code freshet.openivm}: the folder of a checkout of {@code ila/openivm}.
 *   <li>{@code freshet.openivm.queries}: TPC-C queries by number, such as {@code 1-100,250}.
 *   <li>{@code freshet.openivm.rounds}, 3, and {@code freshet.openivm.seed}, 1.
 *   <li>{@code freshet.openivm.eager}: use the key index and stored groups as if the tables were
 *       large.
 * </ul>
 *
 * <p>Each query's outcome is written to {@code target/openivm-tpcc.tsv} or {@code -tpcdi.tsv}.
 */
@EnabledIfSystemProperty(named = "freshet.openivm", matches = ".+")
class OpenIvmTest {
  private static final int ROUNDS = Integer.getInteger("freshet.openivm.rounds", 3);
  private static final long SEED = Long.getLong("freshet.openivm.seed", 1);
  private static final String QUERIES = "freshet.openivm.queries";
  private static final double LEAST_INCREMENTAL = 0.95;

  @TempDir Path lake;
  @AutoClose private final Judge judge = new Judge();

  // The tables are tiny, so the processors do more for several views than for one.
  @AutoClose private final Freshet freshet = open(Freshet.builder().threads(1));

  private static Freshet open(Freshet.Builder builder) {
    boolean isEager = Boolean.getBoolean("freshet.openivm.eager");
    return (isEager ? StorageHook.indexAll(builder, 1000) : builder).open();
  }

  @Test
  void tpccQueriesStayExact() throws IOException {
    SeededTables tables = new SeededTables("tpcc.txt", lake, SEED);
    IntPredicate selected = Selection.of(QUERIES);
    List<Trial> trials = new ArrayList<>();
    for (Map.Entry<String, String> query : queries("tpcc", "query_").entrySet()) {
      if (selected.test(Integer.parseInt(query.getKey()))) {
        trials.add(trial("query_" + query.getKey(), query.getValue(), tables.names()));
      }
    }

    for (int next = 0; next <= ROUNDS; next++) {
      int round = next;
      tables.advance(round, judge);
      trials.parallelStream()
          .forEach(trial -> trial.play(round, judge, () -> trial.view().run(freshet)));
      report("tpcc", round, trials);
    }

    assertThat(trials).isNotEmpty();
    assertThat(trials.stream().filter(Trial::isWrong).limit(10)).as("the first wrong").isEmpty();
    if (System.getProperty(QUERIES) == null) {
      assertThat((double) count(trials, Trial::isIncremental) / trials.size())
          .as("the share that is incremental")
          .isGreaterThanOrEqualTo(LEAST_INCREMENTAL);
    }
  }

  @Test
  void tpcdiModelsStayExactAsAChain() throws IOException {
    SeededTables tables = new SeededTables("tpcdi.txt", lake, SEED);
    List<Trial> trials = models(tables.names());

    tables.advance(0, judge);
    for (Trial trial : trials) {
      trial.play(0, judge, () -> trial.view().run(freshet));
      judge.put(trial.view().name(), trial.view().sql());
    }
    report("tpcdi", 0, trials);
    Chain chain = Chain.of(trials.stream().map(trial -> trial.view().pipeline()).toList());
    for (int round = 1; round <= ROUNDS; round++) {
      tables.advance(round, judge);
      Map<String, RunReport> reports = new HashMap<>();
      freshet.run(chain).forEach(report -> reports.put(report.pipeline(), report));
      for (Trial trial : trials) {
        trial.play(round, judge, () -> reports.get(trial.view().name()));
        // Later models are judged from the judge's own rows, and not from this target's.
        judge.put(trial.view().name(), trial.view().sql());
      }
      report("tpcdi", round, trials);
    }

    assertThat(trials).isNotEmpty();
    assertThat(trials.stream().filter(trial -> trial.verdict() != Verdict.EXACT).limit(10))
        .as("the first that are not exact")
        .isEmpty();
  }

  /** Each after those that it reads. */
  private List<Trial> models(List<String> sources) throws IOException {
    Map<String, String> waiting = new TreeMap<>();
    queries("tpcdi", "tpcdi_query")
        .forEach((name, sql) -> waiting.put(name.replaceFirst("\\d+_", ""), sql));
    List<String> known = new ArrayList<>(sources);
    List<Trial> trials = new ArrayList<>();
    while (!waiting.isEmpty()) {
      String ready =
          waiting.keySet().stream()
              .filter(
                  name ->
                      List.of(name)
                          .containsAll(View.tablesNamedIn(waiting.get(name), waiting.keySet())))
              .findFirst()
              .orElseThrow();
      trials.add(trial(ready, waiting.remove(ready), known));
      known.add(ready);
    }
    return trials;
  }

  private Trial trial(String name, String sql, List<String> tables) {
    return new Trial(new View(name, sql, lake, tables, Refresh.INCREMENTAL));
  }

  /** The texts, by what their files' names have after the prefix. */
  private static Map<String, String> queries(String suite, String prefix) throws IOException {
    Map<String, String> queries = new TreeMap<>();
    try (Stream<Path> files =
        Files.list(Path.of(System.getProperty("freshet.openivm"), "benchmark", "queries", suite))) {
      for (Path file : files.toList()) {
        String name = file.getFileName().toString();
        if (name.startsWith(prefix)) {
          queries.put(name.substring(prefix.length()).replace(".sql", ""), Files.readString(file));
        }
      }
    }
    return queries;
  }

  private static void report(String suite, int round, List<Trial> trials) throws IOException {
    List<String> lines = new ArrayList<>(List.of(Trial.HEADER));
    Map<Verdict, Integer> verdicts = new TreeMap<>();
    long millis = 0;
    for (Trial trial : trials) {
      lines.add(trial.toString());
      verdicts.merge(trial.verdict(), 1, Integer::sum);
      millis += trial.running().toMillis();
    }
    Path file = Files.write(Path.of("target", "openivm-" + suite + ".tsv"), lines);
    System.out.printf(
        "%s after round %d: %s, %d s in runs%n", suite, round, verdicts, millis / 1000);
    if (round == ROUNDS) {
      List<Trial> judged = trials.stream().filter(Trial::hasOneAnswer).toList();
      printShare("have one right answer", trials, Trial::hasOneAnswer);
      printShare(
          "of those are right",
          judged,
          trial -> !trial.isWrong() && trial.verdict() != Verdict.NOT_STORABLE);
      printShare("of those are right and incremental", judged, Trial::isIncremental);
      printShare("of all are incremental", trials, Trial::isIncremental);
      printShare("of all saw their answer change", trials, Trial::answerChanged);

      printShare("of all needed columns renamed", trials, trial -> trial.view().renamesColumns());
      System.out.println("  See " + file.toAbsolutePath());
    }
  }

  private static void printShare(String label, List<Trial> trials, Predicate<Trial> counted) {
    long count = count(trials, counted);
    System.out.printf(
        "  %d/%d (%.1f%%) %s%n", count, trials.size(), 100.0 * count / trials.size(), label);
  }

  private static long count(List<Trial> trials, Predicate<Trial> counted) {
    return trials.stream().filter(counted).count();
  }
}
