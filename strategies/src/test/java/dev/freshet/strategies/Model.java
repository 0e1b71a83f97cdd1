package dev.freshet.strategies;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.freshet.Pipeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Each strategy in plain Java: the target that it should give for the source's states so far. */
enum Model {
  MERGE("k, v", p -> p.key("k")) {
    @Override
    Stream<String> target(History history) {
      return history.last().stream().distinct().map(Row::text);
    }
  },
  MERGE_KEEPING_DELETED(
      "k, v",
      p -> p.key("k").option("on_source_delete", "ignore").option("delete_when", "v = 'z'")) {
    @Override
    Stream<String> target(History history) {
      Map<Integer, Row> rows = new HashMap<>();
      history.atRuns().forEach(state -> state.forEach(row -> rows.put(row.k(), row)));
      return rows.values().stream().filter(row -> !row.deletes()).map(Row::text);
    }
  },
  MERGE_EVENTS("k, v, s", p -> events(p)) {
    @Override
    Stream<String> target(History history) {
      return newest(history.everSeen());
    }
  },
  MERGE_LIVE_EVENTS("k, v, s", p -> events(p).option("on_source_delete", "apply")) {
    @Override
    Stream<String> target(History history) {
      if (history.isDelta()) {
        return newest(history.last());
      }
      List<Row> held = new ArrayList<>();
      for (List<Row> state : history.states()) {
        // A key that leaves is forgotten, unless it was deleted: a tombstone stays.
        Map<Integer, Row> newest = newestByKey(held);
        held.removeIf(
            row ->
                !newest.get(row.k()).deletes()
                    && state.stream().noneMatch(other -> other.k() == row.k()));
        held.addAll(state);
      }
      return newest(held);
    }
  },
  APPEND("k, v", p -> p.strategy("append").option("on_source_delete", "ignore")) {
    @Override
    Stream<String> target(History history) {
      return history
          .loads()
          .flatMap(
              load -> {
                List<Row> added = new ArrayList<>(history.at(load));
                if (history.isDelta()) {
                  history.at(load - 1).forEach(added::remove);
                }
                return added.stream().map(Row::text);
              });
    }
  },
  APPEND_APPLYING_DELETES("k, v", p -> p.strategy("append").option("on_source_delete", "apply")) {
    @Override
    Stream<String> target(History history) {
      return REPLACE.target(history);
    }
  },
  REPLACE("k, v", p -> p.strategy("replace")) {
    @Override
    Stream<String> target(History history) {
      return history.last().stream().map(Row::text);
    }
  },
  RECOMPUTE(
      "v, n",
      p ->
          p.strategy("recompute")
              .sql("select v, count(*) as n from source group by v")
              .option("group_by", "v")) {
    @Override
    Stream<String> target(History history) {
      return history.last().stream()
          .collect(groupingBy(row -> String.valueOf(row.v()), Collectors.counting()))
          .entrySet()
          .stream()
          .map(group -> group.getKey() + "|" + group.getValue());
    }
  },
  NEW_ROWS("k, v, " + Model.LOADED, p -> p.strategy("insert-only")) {
    @Override
    Stream<String> target(History history) {
      Set<Row> seen = new HashSet<>();
      return history
          .loads()
          .flatMap(
              load ->
                  history.at(load).stream().filter(seen::add).map(row -> row.text() + "|" + load));
    }
  },
  NEW_KEYS("k, v, " + Model.LOADED, p -> p.strategy("insert-only").key("k")) {
    @Override
    Stream<String> target(History history) {
      Set<Integer> seen = new HashSet<>();
      return history
          .loads()
          .flatMap(
              load ->
                  history.at(load).stream()
                      .filter(row -> seen.add(row.k()))
                      .map(row -> row.text() + "|" + load));
    }
  },
  CHANGED_ROWS(
      "k, v, " + Model.LOADED,
      p -> p.strategy("insert-only").option("comparison_window", "previous_load")) {
    @Override
    Stream<String> target(History history) {
      return history
          .loads()
          .flatMap(load -> history.arrivals(load).map(row -> row.text() + "|" + load));
    }
  },
  CHANGED_ROWS_AND_MARKERS(
      "k, v, " + Model.LOADED + ", _deleted",
      p ->
          p.strategy("insert-only")
              .key("k")
              .option("comparison_window", "previous_load")
              .option("record_deletes", true)) {
    @Override
    Stream<String> target(History history) {
      Stream<String> markers =
          history
              .loads()
              .flatMap(
                  load ->
                      history.at(load - 1).stream()
                          .distinct()
                          .filter(
                              row ->
                                  history.at(load).stream()
                                      .noneMatch(other -> other.k() == row.k()))
                          .map(row -> row.text() + "|" + load + "|true"));
      return Stream.concat(CHANGED_ROWS.target(history).map(row -> row + "|false"), markers);
    }
  },
  SCD2(Model.VERSIONS, p -> p.strategy("scd2").key("k")) {
    @Override
    Stream<String> target(History history) {
      return history
          .loads()
          .flatMap(
              load ->
                  history
                      .arrivals(load)
                      .map(
                          row ->
                              row.text()
                                  + "|"
                                  + load
                                  + "|"
                                  + history
                                      .loads()
                                      .filter(
                                          later -> later > load && !history.at(later).contains(row))
                                      .findFirst()
                                      .orElse(null)));
    }
  },
  SCD2_KEEPING_DELETED(
      Model.VERSIONS,
      p ->
          p.strategy("scd2")
              .key("k")
              .option("on_source_delete", "ignore")
              .option("delete_when", "v = 'z'")) {
    @Override
    Stream<String> target(History history) {
      return versions(
          history
              .loads()
              .flatMap(
                  load -> history.at(load).stream().map(row -> new Row(row.k(), row.v(), load)))
              .toList());
    }
  },
  SCD2_EVENTS("k, v, _valid_from, _valid_to", p -> events(p).strategy("scd2")) {
    @Override
    Stream<String> target(History history) {
      return versions(history.everSeen());
    }
  };

  private static final String LOADED = "dayofyear(_loaded_at)";
  private static final String VERSIONS = "k, v, dayofyear(_valid_from), dayofyear(_valid_to)";

  /** A source row. The sequence is zero unless the source is a log. */
  record Row(int k, String v, int s) {
    boolean deletes() {
      return "z".equals(v);
    }

    String text() {
      return k + "|" + v;
    }
  }

  /** The source's state at each load, of which the first is load 1, and at each run. */
  record History(boolean isDelta, List<List<Row>> states, List<List<Row>> atRuns) {
    List<Row> at(int load) {
      return load == 0 ? List.of() : states.get(load - 1);
    }

    List<Row> last() {
      return at(states.size());
    }

    Stream<Integer> loads() {
      return IntStream.rangeClosed(1, states.size()).boxed();
    }

    Stream<Row> arrivals(int load) {
      return at(load).stream().distinct().filter(row -> !at(load - 1).contains(row));
    }

    List<Row> everSeen() {
      return states.stream().flatMap(List::stream).toList();
    }
  }

  final String shown;

  @SuppressWarnings("ImmutableEnumChecker") // The lambdas capture nothing.
  final UnaryOperator<Pipeline.Builder> settings;

  Model(String shown, UnaryOperator<Pipeline.Builder> settings) {
    this.shown = shown;
    this.settings = settings;
  }

  abstract Stream<String> target(History history);

  boolean readsALog() {
    return name().endsWith("EVENTS");
  }

  private static Pipeline.Builder events(Pipeline.Builder pipeline) {
    return pipeline
        .sql("select k, v, s from source")
        .key("k")
        .option("sequence_by", "s")
        .option("delete_when", "v = 'z'");
  }

  private static Map<Integer, Row> newestByKey(List<Row> events) {
    return events.stream()
        .collect(toMap(Row::k, row -> row, BinaryOperator.maxBy(Comparator.comparingInt(Row::s))));
  }

  private static Stream<String> newest(List<Row> events) {
    return newestByKey(events).values().stream()
        .filter(row -> !row.deletes())
        .map(row -> row.text() + "|" + row.s());
  }

  private static Stream<String> versions(List<Row> events) {
    List<String> versions = new ArrayList<>();
    Map<Integer, Row> open = new HashMap<>();
    for (Row event : events.stream().sorted(Comparator.comparingInt(Row::s)).toList()) {
      Row current = open.get(event.k());
      if (current != null && !Objects.equals(current.v(), event.v())) {
        versions.add(open.remove(event.k()).text() + "|" + current.s() + "|" + event.s());
      }
      if (!event.deletes()) {
        open.putIfAbsent(event.k(), event);
      }
    }
    open.values().forEach(row -> versions.add(row.text() + "|" + row.s() + "|null"));
    return versions.stream();
  }
}
