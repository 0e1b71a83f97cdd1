package dev.freshet.internal.strategy;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.FileSet;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.target.Destination;
import dev.freshet.internal.target.Rewrite;
import dev.freshet.internal.target.locate.FileLocator;
import dev.freshet.internal.target.locate.Hints;
import dev.freshet.internal.target.locate.Locator;
import dev.freshet.internal.target.locate.StoredRows;
import dev.freshet.internal.target.locate.Upsert;
import dev.freshet.internal.view.OutputChange;
import dev.freshet.spi.Column;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.Edit;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import dev.freshet.spi.Load;
import dev.freshet.spi.Plan;
import dev.freshet.spi.Sql;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Has the strategy plan a load against the stored rows. Writes nothing. */
public final class Planner {
  /** One table's stored rows, and what is to be done to them. */
  public record TableEdit(StoredRows stored, Edit edit) {}

  /**
   * What a load comes to.
   *
   * @param tables by the name of a state, or {@link Destination#TARGET}; empty for no change at all
   * @param cleared the removal of all rows that the pipeline had, if they are written anew
   */
  public record Planned(
      OutputChange change, Map<String, TableEdit> tables, Optional<TableEdit> cleared) {}

  private final Scans scans;
  private final Program program;
  private final Destination destination;
  private final BiFunction<String, Hints, Locator> locators;

  /** The locators are asked for by the name of a state, or {@link Destination#TARGET}. */
  public Planner(
      Scans scans,
      Program program,
      Destination destination,
      BiFunction<String, Hints, Locator> locators) {
    this.scans = scans;
    this.program = program;
    this.destination = destination;
    this.locators = locators;
  }

  /** A planner that finds stored rows in their files. */
  public static Planner of(Scans scans, Program program, Destination destination) {
    return new Planner(
        scans, program, destination, (table, hints) -> new FileLocator(scans, hints));
  }

  /**
   * The strategy's plan, once its guards have passed.
   *
   * @param isFirstShard whether to plan what only one of a run's shards may
   */
  public Planned plan(OutputChange given, boolean isFirstShard) {
    return plan(given, isFirstShard, upsert -> {});
  }

  /** The same, with someone who hears of an upsert before its search. */
  public Planned plan(OutputChange given, boolean isFirstShard, Consumer<Upsert> onUpsert) {
    if (given.kind() == Load.Kind.CHANGES && given.count().orElse(1) == 0) {
      return new Planned(given, Map.of(), Optional.empty());
    }
    String where = destination.where();
    OutputChange change = where == null ? given : narrowed(given, where);
    PlannedLoad load = load(change, onUpsert);
    Plan plan = load.plan();
    Map<String, TableEdit> tables = new LinkedHashMap<>();
    tables.put(Destination.TARGET, new TableEdit(load.target(), plan.target()));
    plan.states().forEach((name, edit) -> tables.put(name, new TableEdit(load.state(name), edit)));
    boolean clears = isFirstShard && destination.rewrite() == Rewrite.OWNED_ROWS;
    return new Planned(change, tables, clears ? Optional.of(clear()) : Optional.empty());
  }

  /** How the stored rows differ from a whole output. */
  public Discrepancies compare(OutputChange whole) {
    return Discrepancies.of(load(whole));
  }

  /** A query of the stored rows that stand for a whole output, by the strategy's word. */
  public String mirrored(OutputChange whole) {
    return program.binding().audit(load(whole)).actual();
  }

  /** All of a table's rows, by the name of a state or {@link Destination#TARGET}. */
  public StoredRows stored(String name) {
    return stored(name, destination.table(name), Scope.ALL, Hints.NONE);
  }

  private TableEdit clear() {
    StoredRows target = stored(Destination.TARGET);
    return new TableEdit(
        target, Edit.none().removing("select _fr_row from " + target.scanScope(List.of())));
  }

  private PlannedLoad load(OutputChange change) {
    return load(change, upsert -> {});
  }

  /** The load for the strategy. Where rows are to be written anew, it sees none. */
  private PlannedLoad load(OutputChange change, Consumer<Upsert> onUpsert) {
    Map<String, StoredRows> states = new LinkedHashMap<>();
    for (String name : program.contract().states().keySet()) {
      states.put(name, stored(name, destination.table(name), change.scope(), Hints.NONE));
    }
    FileSet target =
        destination.rewrite() == Rewrite.NOTHING
            ? destination.target()
            : destination.target().with(List.of());
    return new PlannedLoad(
        scans.session(),
        program,
        change,
        destination.isRebuild(),
        destination.acceptsChange(),
        stored(Destination.TARGET, target, change.scope(), hints(change)),
        states,
        onUpsert);
  }

  /** The units that have a row meeting a user's condition, among the given rows or the stored. */
  private OutputChange narrowed(OutputChange change, String where) {
    List<Column> output = program.request().output();
    Scope part = Scope.of(output, program.request().condition(where, "--where"), Bounds.ANY);
    if (!output.containsAll(program.unit())) {
      throw new FreshetException(
          ErrorCode.REBUILD_REFUSED,
          "the strategy of " + program.pipeline() + " cannot rebuild a part.",
          "Rebuild without --where.");
    }
    if (program.unit().isEmpty()) {
      return change.filtered(part);
    }
    String units =
        Sql.of("select {unit} from {given} union select {unit} from {stored}")
            .with("unit", Sql.names(program.unit()))
            .with("given", part.filter(change.relation()))
            .with("stored", part.filter(load(change).target().all()))
            .build();
    Session session = scans.session();
    return change.filtered(Scope.matching(session, session.materialize(units), program.unit()));
  }

  private Hints hints(OutputChange change) {
    return change.kind() == Load.Kind.CHANGES && program.contract().has(Trait.ONE_ROW_PER_UNIT)
        ? new Hints(
            "(from " + change.relation() + " where _fr_count < 0)", program.request().compared())
        : Hints.NONE;
  }

  private StoredRows stored(String name, FileSet files, Scope scope, Hints hints) {
    List<Column> columns =
        name.equals(Destination.TARGET) ? program.contract().target() : files.schema().columns();
    return new StoredRows(
        scans,
        locators.apply(name, hints),
        files,
        columns,
        program.unitOf(columns),
        destination.owned(),
        scope);
  }
}
