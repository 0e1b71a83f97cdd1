package dev.freshet.internal.view;

import static java.util.Objects.requireNonNull;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.Advance;
import dev.freshet.internal.input.ClockMove;
import dev.freshet.internal.input.InputChange;
import dev.freshet.internal.input.Inputs;
import dev.freshet.internal.input.Loads;
import dev.freshet.internal.input.Stamp;
import dev.freshet.internal.input.changes.SignedRows;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.table.scan.Scope;
import dev.freshet.internal.view.node.Evaluation;
import dev.freshet.internal.view.node.Moment;
import dev.freshet.internal.view.node.ReadBudget;
import dev.freshet.internal.view.node.RowChange;
import dev.freshet.internal.view.node.States;
import dev.freshet.internal.view.node.ViewNode;
import dev.freshet.spi.Column;
import dev.freshet.spi.Feed;
import dev.freshet.spi.Load;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Turns the changes of one run's inputs into the rows that its strategy is given. */
public final class Refresher {
  private final View view;
  private final Scans scans;
  private final Session session;
  private final Moment now;
  private final Instant timeBefore;
  private final States states;
  private final Map<String, Long> changedRows = new TreeMap<>();

  /**
   * For one run.
   *
   * @param inputs opens an input at its pinned version; asked only for those whose rows are needed
   * @param store the states as the last run left them
   */
  public Refresher(
      View view, Scans scans, Function<String, Input> inputs, ClockMove clock, States.Store store) {
    Map<String, Input> opened = new HashMap<>();
    this.view = view;
    this.scans = scans;
    this.session = scans.session();
    // A clock that reaches no column at all stands still, so that states may depend on it.
    boolean isIdle = !view.clock().isInput() && view.tree().options().ignored().isEmpty();
    this.now =
        new Moment(
            name -> opened.computeIfAbsent(name, inputs), isIdle ? Instant.EPOCH : clock.now());
    this.timeBefore = isIdle ? Instant.EPOCH : clock.before();
    this.states = new States(session, store);
  }

  /** The states that the work so far has read, edited or filled. */
  public States states() {
    return states;
  }

  /** By input, how many rows came or went. */
  public Map<String, Long> changedRows() {
    return Collections.unmodifiableMap(changedRows);
  }

  /**
   * The change in the output, or for a resync all of it.
   *
   * @throws BetterRecomputed if following the changes turns out to cost too much
   */
  public OutputChange changeFor(Advance advance, Loads loads, ReadBudget budget) {
    InputChange replayed = loads.replayed();
    if (replayed != null) {
      return replay(read(Inputs.SOURCE, replayed, true), now, loads);
    }
    if (!(advance instanceof Advance.Changes)) {
      return whole(advance.scope(), loads.newest());
    }
    boolean byCommit = !loads.commits().isEmpty();
    Map<String, ChangedRows> changes = new LinkedHashMap<>();
    advance
        .byInput()
        .forEach(
            (name, change) ->
                changes.put(name, read(name, change, byCommit && name.equals(Inputs.SOURCE))));
    return byCommit ? eachCommit(changes, loads) : net(changes, loads.newest(), budget);
  }

  /** The output over some rows of an input in which it is linear, which are cheap to read twice. */
  public String over(String input, String rows) {
    if (!scans.prunes()) {
      return asWritten(now.with(input, Input.of(rows, view.usedColumns(input))));
    }
    return view.output().cast(at(now).linearOver(view.tree().root(), input, rows).apply(rows));
  }

  /** As {@link #over}, as a whole load. */
  public OutputChange wholeOver(String input, String rows, Stamp stamp) {
    return whole(over(input, rows), Scope.ALL, stamp);
  }

  /**
   * For a task that has a part of a reading: the signed output of those rows, not yet summed.
   *
   * @param rows the part's rows of the leading input, if the reading is a whole one
   * @param signed its changed rows
   */
  public OutputChange ofPart(Reading reading, Supplier<Input> rows, Supplier<String> signed) {
    Stamp newest = reading.loads().newest();
    if (!reading.readsCommits()) {
      return whole(now.with(reading.lead(), rows.get()), Scope.ALL, newest);
    }
    ChangedRows changes =
        ChangedRows.read(
            session,
            reading.change(),
            signed.get(),
            view.usedColumns(reading.lead()),
            reading.keepsCommitsApart());
    if (reading.loads().replayed() != null) {
      return replay(changes, now.with(reading.lead(), rows.get()), reading.loads());
    }
    if (reading.keepsCommitsApart()) {
      return eachCommit(Map.of(reading.lead(), changes), reading.loads());
    }
    RowChange change = changes.change();
    UnaryOperator<String> over =
        at(now).linearOver(view.tree().root(), reading.lead(), change.rows());
    String output = view.output().cast(change.through(over, view.query().output()).rows());
    return new OutputChange(
        Load.Kind.CHANGES, output, newest, Scope.ALL, OptionalLong.empty(), changes.read());
  }

  /** Sums signed output rows over the compared columns and any others given, into a table. */
  public String sum(String signed, List<String> alsoBy) {
    List<Column> compared = view.demand().compared();
    List<Column> ignored =
        view.output().columns().stream().filter(column -> !compared.contains(column)).toList();
    return SignedRows.materializeSum(
            session,
            signed,
            view.demand().equality(compared).and(alsoBy),
            SignedRows.quoted(ignored))
        .table();
  }

  private OutputChange whole(Scope scope, Stamp stamp) {
    if (scope.isAll()) {
      return whole(now, scope, stamp);
    }
    return whole(over(Inputs.SOURCE, now.input(Inputs.SOURCE).all()), scope, stamp);
  }

  private OutputChange whole(Moment moment, Scope scope, Stamp stamp) {
    return whole(all(moment), scope, stamp);
  }

  private OutputChange whole(String output, Scope scope, Stamp stamp) {
    return new OutputChange(
        view.wholeKind(), stamp.on(output, "1"), stamp, scope, OptionalLong.empty(), 0);
  }

  /**
   * The tree gives the rows that it will later retract, and fills its states on the way. A second
   * opinion takes the SQL as it was written.
   */
  private String all(Moment moment) {
    return view.tree().options().retracts() && scans.prunes()
        ? view.output().cast(at(moment).all(view.tree().root()))
        : asWritten(moment);
  }

  private String asWritten(Moment moment) {
    Query query = view.query();
    boolean joins = query.root().uses().size() > 1;
    return view.output()
        .cast(
            query.over(
                name -> joins ? moment.input(name).sized() : moment.input(name).all(),
                moment.time()));
  }

  /** One load for all the changes. */
  private OutputChange net(Map<String, ChangedRows> read, Stamp stamp, ReadBudget budget) {
    Map<String, RowChange> changes = new HashMap<>();
    read.forEach((name, rows) -> changes.put(name, rows.change()));
    Evaluation step = step(now, timeBefore, changes, budget);
    if (view.demand().feed() == Feed.GROUPS) {
      return new TouchedGroups(view, session, step)
          .load(stamp, () -> rowsRead(read) + step.rowsRead());
    }
    String signed = signed(step);
    long rowsRead = rowsRead(read) + step.rowsRead();
    String net = session.sharing(() -> sum(signed, List.of()));
    return new OutputChange(
        Load.Kind.CHANGES,
        "(select *, " + stamp.columns() + " from " + net + ")",
        net,
        stamp,
        Scope.ALL,
        OptionalLong.of(session.count(net)),
        rowsRead);
  }

  /** A load for each of the source's commits, after one for all other changes. */
  private OutputChange eachCommit(Map<String, ChangedRows> read, Loads loads) {
    ChangedRows source = requireNonNull(read.get(Inputs.SOURCE));
    LoadList list = new LoadList(session);
    long rowsRead = rowsRead(read);
    if (!loads.earlier().isEmpty() || !states.hasAll(view.tree().stored())) {
      Map<String, RowChange> others = new HashMap<>();
      read.forEach((name, rows) -> others.put(name, rows.change()));
      others.remove(Inputs.SOURCE);
      Evaluation step = step(sourceAt(now, source, -1), timeBefore, others, ReadBudget.unlimited());
      loads.earlier().forEach(stamp -> list.add(signed(step), stamp));
      rowsRead += step.rowsRead();
    }
    addCommits(list, source, now, loads);
    return summed(Load.Kind.CHANGES, list, loads, rowsRead);
  }

  /** A whole load as the retained commits, after the rows from before them. */
  private OutputChange replay(ChangedRows source, Moment newest, Loads loads) {
    LoadList list = new LoadList(session);
    list.add(
        "(select *, 1::bigint as _fr_count from " + all(sourceAt(newest, source, -1)) + ")",
        loads.earlier().get(0));
    addCommits(list, source, newest, loads);
    return summed(Load.Kind.WHOLE, list, loads, source.read());
  }

  /** Linear SQL takes each commit by itself. Any other is taken through them one by one. */
  private void addCommits(LoadList list, ChangedRows source, Moment newest, Loads loads) {
    if (loads.commits().isEmpty()) {
      return;
    }
    ViewNode root = view.tree().root();
    if (root.isLinearIn(Inputs.SOURCE)) {
      UnaryOperator<String> over =
          at(newest).linearOver(root, Inputs.SOURCE, source.change().rows());
      for (Stamp commit : loads.commits()) {
        list.add(view.output().cast(source.of(commit).through(over, root.fields()).rows()), commit);
      }
      return;
    }
    for (Stamp commit : loads.commits()) {
      Moment after = sourceAt(newest, source, commit.version());
      RowChange own = source.of(commit).held(session);
      list.add(
          signed(step(after, after.time(), Map.of(Inputs.SOURCE, own), ReadBudget.unlimited())),
          commit);
    }
  }

  private OutputChange summed(Load.Kind kind, LoadList list, Loads loads, long rowsRead) {
    String net = sum(list.union(), List.of(Load.ID, Load.TIME, Load.VERSION));
    return new OutputChange(
        kind, net, loads.newest(), Scope.ALL, OptionalLong.of(session.count(net)), rowsRead);
  }

  /** A step to a moment. A state that is missing is first filled as it was before the step. */
  private Evaluation step(
      Moment after, Instant before, Map<String, RowChange> changes, ReadBudget budget) {
    if (!states.hasAll(view.tree().stored())) {
      Moment earlier = new Moment(after.inputs(), before);
      for (Map.Entry<String, RowChange> change : changes.entrySet()) {
        earlier =
            earlier.with(
                change.getKey(), new Rewound(after.input(change.getKey()), change.getValue()));
      }
      view.tree().stored().forEach(at(earlier)::all);
    }
    return new Evaluation(session, view.query(), after, before, changes, states, budget);
  }

  private String signed(Evaluation step) {
    RowChange none = RowChange.none(view.query().output());
    return view.output().cast(step.changeOf(view.tree().root()).orElse(none).rows());
  }

  private Moment sourceAt(Moment newest, ChangedRows source, long version) {
    return newest.with(
        Inputs.SOURCE, new Rewound(newest.input(Inputs.SOURCE), source.after(session, version)));
  }

  private Evaluation at(Moment moment) {
    return Evaluation.at(session, view.query(), moment, states);
  }

  private ChangedRows read(String input, InputChange change, boolean keepsCommitsApart) {
    ChangedRows rows = ChangedRows.read(scans, change, view.usedColumns(input), keepsCommitsApart);
    changedRows.put(input, rows.changed(session, change));
    return rows;
  }

  /** Beside a source, the changed rows of lookups are not counted. */
  private long rowsRead(Map<String, ChangedRows> read) {
    boolean hasSource = view.query().inputs().contains(Inputs.SOURCE);
    return read.entrySet().stream()
        .filter(input -> !hasSource || input.getKey().equals(Inputs.SOURCE))
        .mapToLong(input -> input.getValue().read())
        .sum();
  }
}
