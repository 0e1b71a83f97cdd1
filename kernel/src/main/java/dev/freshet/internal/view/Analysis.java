package dev.freshet.internal.view;

import dev.freshet.Pipeline;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.table.Cache;
import dev.freshet.internal.view.prune.Symptom;
import dev.freshet.internal.view.prune.Symptoms;
import dev.freshet.internal.view.rule.TreeOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A pipeline's SQL, analysed for given inputs. Thread-safe, and dear enough to keep between runs.
 */
public final class Analysis {
  private final Map<String, List<Field>> inputs;
  private final Query query;
  private final Map<TreeOptions, Tree> trees = new ConcurrentHashMap<>();
  private final Map<Set<String>, ClockReading> clocks = new ConcurrentHashMap<>();
  private final AtomicReference<Optional<Symptom>> symptom = new AtomicReference<>();

  /** All that an analysis depends on. */
  public record Key(
      String pipeline, String sql, Map<String, Object> params, Map<String, List<Field>> inputs) {}

  private Analysis(Map<String, List<Field>> inputs, Query query) {
    this.inputs = inputs;
    this.query = query;
  }

  public static Analysis of(
      Session session,
      Cache<Key, Analysis> cache,
      Pipeline pipeline,
      Map<String, List<Field>> inputs) {
    return cache.get(
        new Key(pipeline.name(), pipeline.sql(), pipeline.params(), inputs),
        () -> new Analysis(inputs, Query.analyse(session, pipeline, inputs)));
  }

  /** For a query other than the pipeline's own. Errors call it by the key's first part. */
  public static Analysis of(Session session, Cache<Key, Analysis> cache, Key key) {
    return cache.get(
        key,
        () ->
            new Analysis(
                key.inputs(),
                Query.analyse(session, key.pipeline(), key.sql(), key.params(), key.inputs())));
  }

  public Map<String, List<Field>> inputs() {
    return inputs;
  }

  public Query query() {
    return query;
  }

  public Tree tree(Session session, TreeOptions options) {
    return trees.computeIfAbsent(options, key -> Tree.of(session, query, options));
  }

  /** What its inputs must show for it to give any row, if that is known. */
  public Optional<Symptom> symptom(Session session) {
    return symptom.updateAndGet(known -> known != null ? known : Symptoms.of(session, query));
  }

  /** What the SQL reads of the clock, apart from the output's columns that are never compared. */
  public ClockReading clock(Session session, Set<String> ignored) {
    return clocks.computeIfAbsent(ignored, key -> ClockReading.of(session, query, ignored));
  }
}
