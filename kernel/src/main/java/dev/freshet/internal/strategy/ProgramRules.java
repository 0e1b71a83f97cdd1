package dev.freshet.internal.strategy;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import dev.freshet.Refresh;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.view.ClockReading;
import dev.freshet.internal.view.Tree;
import dev.freshet.internal.view.prune.Influence;
import dev.freshet.internal.wording.Places;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** What a pipeline must meet, beyond binding, to be kept exact. */
record ProgramRules(Pipeline pipeline, Query query, BindRequest request, Contract contract) {
  void check(Set<String> ignoredOutputs) {
    List<Column> ignored = request.columns(pipeline.ignoreColumns(), "ignore_columns");
    if (!Collections.disjoint(ignored, request.key()) || request.compared().isEmpty()) {
      throw invalid(
          "ignore_columns",
          "ignores a column of its key, or every column",
          "Take that column out of 'ignore_columns'.");
    }
    for (Column column : request.output()) {
      if (column.name().toLowerCase(Locale.ROOT).startsWith("_fr_")) {
        throw invalid(
            "sql",
            "has the output column '"
                + column.name()
                + "', and names that start with _fr_ are reserved",
            "Rename it in the SQL.");
      }
    }
    query.requireRepeatable(ignoredOutputs);
    pipeline
        .lookups()
        .forEach(
            (name, lookup) -> {
              if (!lookup.restates()) {
                checkUnrestated(name);
              }
            });
    pipeline.intervals().ifPresent(this::checkIntervals);
    boolean takesPartsAgain =
        !contract.has(Contract.Trait.CANNOT_RESYNC)
            && !contract.has(Contract.Trait.MIRRORS)
            && contract.feed() != Feed.WHOLE
            && contract.feed() != Feed.GROUPS;
    if (pipeline.source().cursor().isPresent() && !takesPartsAgain) {
      throw invalid(
          "source.cursor",
          "has a cursor, and '"
              + pipeline.strategy()
              + "' cannot take only some rows, or the same ones again",
          "Give it a 'key', and use merge, scd2 or insert-only.");
    }
  }

  /** What depends on how the SQL is kept. */
  void check(Tree tree, ClockReading clock) {
    boolean loadsParts =
        pipeline.source().cursor().isPresent()
            || request.origin() == Request.Origin.PARTIAL_EXTRACT
            || request.origin() == Request.Origin.INTERVALS;
    boolean recomputes = new Keeping(pipeline, request.origin(), contract).following().recomputes();
    if (loadsParts && !tree.isLinearIn(Inputs.SOURCE)) {
      throw new FreshetException(
          ErrorCode.SQL_NOT_ROW_WISE,
          "%s has SQL whose result cannot be worked out from some of the source's rows: it has %s."
              .formatted(Places.at(pipeline, "sql"), tree.whyNotLinearIn(Inputs.SOURCE)),
          "Load the rows as they are, and put this SQL in a second pipeline that reads them.");
    }
    if (clock.isInput() && (loadsParts || (!recomputes && pipeline.hasSource()))) {
      throw readsTheClock();
    }
    if (pipeline.refresh() == Refresh.FULL
        && !recomputes
        && request.origin() == Request.Origin.DELTA) {
      throw invalid(
          "refresh",
          "has 'refresh: full', and its strategy would take all rows for new ones",
          "Remove 'refresh'.");
    }
    if (pipeline.refresh() == Refresh.INCREMENTAL) {
      whyNotIncremental(tree)
          .ifPresent(
              reason -> {
                throw new FreshetException(
                    ErrorCode.NOT_INCREMENTAL,
                    Places.at(pipeline, "refresh")
                        + " has 'refresh: incremental', but "
                        + reason
                        + " on every change.",
                    "Change that part, or remove 'refresh' to have it recomputed. 'plan' then shows how each part is kept.");
              });
    }
  }

  private FreshetException readsTheClock() {
    Set<String> outputs = query.output().stream().map(Field::name).collect(toSet());
    boolean filters = needsClock(outputs);
    String dated =
        request.compared().stream()
            .map(Column::name)
            .filter(
                name ->
                    needsClock(
                        outputs.stream()
                            .filter(other -> !other.equalsIgnoreCase(name))
                            .collect(toSet())))
            .collect(joining("', '", "'", "'"));
    return new FreshetException(
        ErrorCode.SQL_NOT_REPEATABLE,
        "%s reads the clock for %s, as now(), current_date and age(x) do, and rows of earlier loads cannot be computed again."
            .formatted(query, filters ? "its choice of rows" : dated),
        "Read the clock in a second pipeline over this target, or state the time, as in age(loaded_on, x)."
            + (filters
                ? ""
                : " To keep the value that a row was loaded with, add "
                    + dated
                    + " to 'ignore_columns'."));
  }

  private boolean needsClock(Set<String> ignoredOutputs) {
    return query
        .placeholders()
        .namesIn(query.deciding(ignoredOutputs))
        .contains(Placeholders.CLOCK);
  }

  private Optional<String> whyNotIncremental(Tree tree) {
    if (request.origin() == Request.Origin.EXTRACT) {
      return Optional.of("its source is an extract, which is compared whole");
    }
    if (request.origin() == Request.Origin.DELTA && contract.feed() == Feed.WHOLE) {
      return Optional.of("its strategy takes the whole output");
    }
    return tree.obstacles().stream().findFirst().map(Tree.Obstacle::clause);
  }

  private void checkUnrestated(String name) {
    if (!pipeline.hasSource()) {
      throw invalid(
          "inputs",
          "has 'restate: false' on '"
              + name
              + "', and no source whose new rows a revision could apply to",
          "Remove 'restate: false', or name the input that drives the others as 'source'.");
    }
    new Influence(query, name).requireNoEffectOnRows(foundBy());
  }

  /** The output columns by which a stored row is found again: the key, or a unit in its place. */
  private List<String> foundBy() {
    if (contract.feed() != Feed.SUMMED || request.origin() != Request.Origin.DELTA) {
      return pipeline.key();
    }
    List<String> names = new ArrayList<>(pipeline.key());
    request.output().stream()
        .map(Column::name)
        .filter(contract.unit()::containsKey)
        .forEach(names::add);
    return names;
  }

  private void checkIntervals(Intervals intervals) {
    request.intervalColumn();
    if (query.sourceOf(intervals.column()).filter(intervals.column()::equalsIgnoreCase).isEmpty()) {
      throw invalid(
          "intervals.column",
          "changes its interval column '" + intervals.column() + "' in the SQL",
          "Select it as it is, and give the changed value another name.");
    }
    if (!request.key().isEmpty()
        && !request
            .key()
            .containsAll(request.columns(intervals.scope().keySet(), "intervals.scope"))) {
      throw invalid(
          "key",
          "has a key without its scope columns",
          "Add " + String.join(", ", intervals.scope().keySet()) + " to 'key'.");
    }
  }

  private FreshetException invalid(String field, String problem, String remedy) {
    return new FreshetException(
        ErrorCode.INVALID_PIPELINE, Places.at(pipeline, field) + " " + problem + ".", remedy);
  }
}
