package dev.freshet.internal.strategy;

import static java.util.stream.Collectors.toSet;

import dev.freshet.Pipeline;
import dev.freshet.internal.duck.Equality;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.Following;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.table.Metadata;
import dev.freshet.internal.view.Analysis;
import dev.freshet.internal.view.ClockReading;
import dev.freshet.internal.view.StoredOutput;
import dev.freshet.internal.view.Tree;
import dev.freshet.internal.view.View;
import dev.freshet.internal.view.rule.JoinKey;
import dev.freshet.internal.view.rule.TreeOptions;
import dev.freshet.spi.Binding;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.Feed;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Request;
import dev.freshet.spi.Strategy;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** A pipeline bound to its inputs, its strategy and the types that its target stores. */
public record Program(
    Pipeline pipeline, View view, Request request, Binding binding, Contract contract) {

  /**
   * Binds the strategy, and refuses a pipeline that it could not keep exact.
   *
   * @param target its definition, if it has one
   */
  public static Program bind(
      Session session,
      Pipeline pipeline,
      Analysis analysis,
      Strategy strategy,
      Optional<Metadata> target) {
    return bind(
        session, pipeline, analysis, strategy, target, pipeline.source().isPartial(), key -> false);
  }

  /**
   * As above.
   *
   * @param isPart whether the load lacks rows which were not deleted
   * @param isWorthGrouping whether to store an input in groups by a key, where the SQL allows it
   */
  public static Program bind(
      Session session,
      Pipeline pipeline,
      Analysis analysis,
      Strategy strategy,
      Optional<Metadata> target,
      boolean isPart,
      Predicate<JoinKey> isWorthGrouping) {
    Query query = analysis.query();
    StoredOutput output = StoredOutput.of(query, target, pipeline);
    Set<String> ignored =
        query.output().stream()
            .map(Field::name)
            .filter(name -> pipeline.ignoreColumns().stream().anyMatch(name::equalsIgnoreCase))
            .collect(toSet());
    ClockReading clock = analysis.clock(session, ignored);
    TreeOptions stateless =
        new TreeOptions(
            false,
            clock.isInput() || ignored.isEmpty() ? Set.of() : Set.of(Placeholders.CLOCK),
            ignored);
    BindRequest request =
        new BindRequest(
            session,
            pipeline,
            output.columns(),
            () ->
                pipeline.hasSource()
                    && analysis.tree(session, stateless).isLinearIn(Inputs.SOURCE));
    request.requireKnownOptions(strategy);
    Binding binding = strategy.bind(request);
    Contract contract = binding.contract();
    ProgramRules rules = new ProgramRules(pipeline, query, request, contract);
    rules.check(ignored);

    View.Demand demand =
        new View.Demand(
            contract.feed(),
            request.compared(),
            unitAmong(contract.target(), contract, pipeline),
            contract.has(Trait.ROWS_BY_HASH),
            isPart);
    Tree tree =
        treeFor(
            session,
            analysis,
            new Keeping(pipeline, request.origin(), contract),
            stateless,
            isWorthGrouping);
    rules.check(tree, clock);
    return new Program(
        pipeline, new View(analysis, tree, clock, output, demand), request, binding, contract);
  }

  /** A tree that keeps no state wherever no run would use it. */
  private static Tree treeFor(
      Session session,
      Analysis analysis,
      Keeping keeping,
      TreeOptions stateless,
      Predicate<JoinKey> isWorthGrouping) {
    if (!keeping.retracts()) {
      return analysis.tree(session, stateless);
    }
    Set<String> unfollowed = new TreeSet<>(stateless.unfollowed());
    analysis.inputs().keySet().stream()
        .filter(name -> !name.equals(Inputs.SOURCE) && !keeping.following().restates(name))
        .forEach(unfollowed::add);
    Tree tree = analysis.tree(session, new TreeOptions(true, unfollowed, stateless.ignored()));
    if (keeping.recomputesTheSame() && tree.isAlwaysCostly()) {
      return analysis.tree(session, stateless);
    }
    Set<JoinKey> grouped = tree.groupable().stream().filter(isWorthGrouping).collect(toSet());
    return analysis.tree(session, tree.options().groupedBy(grouped));
  }

  /** The same, with no input stored in groups. */
  public Program withoutGroups(Session session) {
    Tree plain = view.analysis().tree(session, view.tree().options().groupedBy(Set.of()));
    View other = new View(view.analysis(), plain, view.clock(), view.output(), view.demand());
    return new Program(pipeline, other, request, binding, contract);
  }

  public Query query() {
    return view.analysis().query();
  }

  /** The target's columns that hold the unit. */
  public List<Column> unit() {
    return view.demand().unit();
  }

  /** For each of the unit's columns, its value as SQL over an output row. */
  public List<String> unitExpressions() {
    Iterator<String> stated = contract.unit().values().iterator();
    return unit().stream()
        .map(
            column ->
                view.output().asStored("(" + stated.next() + "\n)::" + column.type().sql(), column))
        .toList();
  }

  /** The columns that must differ between any two rows for a first load to be a plain copy. */
  public List<Column> distinctBy() {
    return contract.has(Trait.MIRRORS) ? List.of() : unit();
  }

  /** The columns of every state that commits with the target, by its name. */
  public Map<String, List<Column>> states() {
    return contract.states();
  }

  Equality equality(List<Column> columns) {
    return view.demand().equality(columns);
  }

  /** The unit's columns among those of the target or a state. */
  List<Column> unitOf(List<Column> columns) {
    return unitAmong(columns, contract, pipeline);
  }

  /** The columns by which a removed and an added row make an update. */
  List<Column> pairedBy() {
    return request.key().isEmpty() && contract.feed() == Feed.GROUPS ? unit() : request.key();
  }

  public Keeping keeping() {
    return new Keeping(pipeline, request.origin(), contract);
  }

  /** The rules by which a run follows the inputs. */
  public Following following() {
    return keeping().following();
  }

  /** Whether no interval's rows can meet another's, so that they can commit in any order. */
  public boolean keepsIntervalsApart() {
    return contract.target().equals(request.output())
        && (unit().isEmpty() || request.intervalColumn().filter(unit()::contains).isPresent());
  }

  /** For each lookup, how it is read and what a revision of it costs. */
  public Map<String, String> describeLookups() {
    Following following = following();
    Map<String, String> lookups = new LinkedHashMap<>();
    for (String name : pipeline.lookups().keySet()) {
      String revision = "recomputes the rows that join it";
      if (!following.restates(name)
          || pipeline.intervals().isPresent()
          || pipeline.source().isPartial()) {
        revision = "applies only to rows that are loaded after it";
      } else if (!following.traces()) {
        revision = "brings a resync";
      } else if (view.tree().obstacleTo(Set.of(name)).isPresent()) {
        revision = "recomputes all rows";
      }
      lookups.put(name, view.tree().describeReading(name) + "; a revision " + revision);
    }
    return lookups;
  }

  private static List<Column> unitAmong(
      List<Column> columns, Contract contract, Pipeline pipeline) {
    List<Column> unit = new ArrayList<>();
    for (String name : contract.unit().keySet()) {
      Optional<Column> found =
          columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
      if (found.isEmpty()) {
        throw new FreshetException(
            ErrorCode.PLUGIN_INVALID,
            "the strategy '%s' stores rows without its unit's column '%s'."
                .formatted(pipeline.strategy(), name),
            "Report this to the strategy's author.");
      }
      unit.add(found.get());
    }
    return List.copyOf(unit);
  }
}
