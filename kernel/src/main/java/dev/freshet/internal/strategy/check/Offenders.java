package dev.freshet.internal.strategy.check;

import static dev.freshet.internal.strategy.check.CheckQuery.TARGET;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Row;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.input.ClockMove;
import dev.freshet.internal.input.InputChange;
import dev.freshet.internal.sql.Placeholders;
import dev.freshet.internal.sql.Query;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.target.progress.CheckMarks.Mark;
import dev.freshet.internal.view.ChangedRows;
import dev.freshet.internal.view.ClockReading;
import dev.freshet.internal.view.Tree;
import dev.freshet.internal.view.node.Evaluation;
import dev.freshet.internal.view.node.Moment;
import dev.freshet.internal.view.node.ReadBudget;
import dev.freshet.internal.view.node.RowChange;
import dev.freshet.internal.view.node.States;
import dev.freshet.internal.view.rule.TreeOptions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps the count of a query's rows as a view keeps the rows themselves. The target is one more
 * input, whose change is the run's edit.
 */
final class Offenders {
  private final Evidence evidence;
  private final Session session;
  private final CheckQuery check;
  private final Query query;
  private final Tree tree;
  private final ClockReading clock;

  private Offenders(Evidence evidence, CheckQuery check, Tree tree, ClockReading clock) {
    this.evidence = evidence;
    this.session = evidence.scans().session();
    this.check = check;
    this.query = check.query();
    this.tree = tree;
    this.clock = clock;
  }

  static Offenders of(Evidence evidence, CheckQuery check) {
    Session session = evidence.scans().session();
    // What is screened keeps no state, which a screening would not bring along.
    boolean mayStore = check.analysis().symptom(session).isEmpty();
    Tree tree = check.analysis().tree(session, new TreeOptions(mayStore, Set.of(), Set.of()));
    if (tree.isAlwaysCostly()) {
      tree = check.analysis().tree(session, new TreeOptions(false, Set.of(), Set.of()));
    }
    return new Offenders(evidence, check, tree, check.analysis().clock(session, Set.of()));
  }

  /** Whether each row of the target fails or passes by itself, and for good. */
  boolean judgesRowsAlone() {
    return tree.root().inputs().equals(Set.of(TARGET)) && tree.isLinearIn(TARGET);
  }

  /** Judges all rows, and fills the states anew. */
  Finding whole() {
    States states = new States(session, States.Store.EMPTY);
    Evaluation all = Evaluation.at(session, query, evidence.moment(query), states);
    tree.stored().forEach(all::all);
    String rows = tree.stored().isEmpty() ? evidence.whole(check) : all.all(tree.root());
    return new Finding(mark(session.count(rows)), Optional.of(() -> rows), Optional.of(states));
  }

  /** Judges what has changed since a mark. Empty if only all rows can tell. */
  Optional<Finding> after(Mark mark, States.Store store) {
    Optional<Map<String, InputChange>> moved = evidence.movedSince(check, mark);
    States states = new States(session, store);
    if (moved.isEmpty() || !states.hasAll(tree.stored())) {
      return Optional.empty();
    }
    ClockMove move = new ClockMove(mark.clock().orElse(evidence.time()), evidence.time());
    Set<String> changed = new HashSet<>(moved.get().keySet());
    if (clock.notices(session, move)) {
      changed.add(Placeholders.CLOCK);
    }
    if (mark.failures() == 0
        && changed.isEmpty()
        && evidence.others().isEmpty()
        && tree.isLinearIn(TARGET)) {
      return Optional.of(amongNewRows(states));
    }
    Map<String, RowChange> changes = new HashMap<>();
    if (check.inputs().contains(TARGET)) {
      targetChange().ifPresent(change -> changes.put(TARGET, change));
    }
    changed.addAll(changes.keySet());
    if (changed.isEmpty()) {
      return Optional.of(Finding.quiet(mark(mark.failures())));
    }
    if (tree.obstacleTo(changed).isPresent()) {
      return Optional.empty();
    }
    moved
        .get()
        .forEach(
            (name, change) ->
                changes.put(
                    name,
                    ChangedRows.read(evidence.scans(), change, query.usedColumns(name), false)
                        .change()));
    Evaluation step =
        new Evaluation(
            session,
            query,
            evidence.moment(query),
            changed.contains(Placeholders.CLOCK) ? move.before() : move.now(),
            changes,
            states,
            ReadBudget.unlimited());
    return Optional.of(counted(mark, step.changeOf(tree.root()), states));
  }

  /** Where nothing failed and only the target changes, no row that leaves takes a failure along. */
  private Finding amongNewRows(States states) {
    List<Field> fields = query.usedColumns(TARGET);
    Optional<String> added = evidence.edit().added(fields);
    if (added.isEmpty()) {
      return Finding.quiet(mark(0));
    }
    Moment moment = evidence.moment(query).with(TARGET, Input.of(added.get(), fields));
    boolean readsLittle =
        tree.stored().isEmpty()
            && check.inputs().stream()
                .allMatch(name -> moment.input(name).bytes() <= Screening.MOST_BYTES_READ_WHOLE);
    String rows =
        readsLittle
            ? evidence.asWritten(check, moment)
            : Evaluation.at(session, query, moment, states)
                .linearOver(tree.root(), TARGET, added.get())
                .apply(added.get());
    return new Finding(mark(session.count(rows)), Optional.of(() -> rows), Optional.of(states));
  }

  private Finding counted(Mark mark, Optional<RowChange> change, States states) {
    if (change.isEmpty()) {
      return new Finding(mark(mark.failures()), Optional.empty(), Optional.of(states));
    }
    Row sums =
        session
            .rows(
                "select coalesce(sum(_fr_count), 0)::bigint, coalesce(max(_fr_count), 0) > 0 from "
                    + change.get().rows())
            .get(0);
    return new Finding(
        mark(mark.failures() + sums.number(0)),
        change
            .filter(any -> sums.isTrue(1))
            .map(some -> () -> some.summed(session, query.mayCollate()).added()),
        Optional.of(states));
  }

  private Optional<RowChange> targetChange() {
    List<Field> fields = query.usedColumns(TARGET);
    Optional<RowChange> others = evidence.othersChange(fields);
    Optional<RowChange> own = evidence.edit().change(fields);
    if (own.isEmpty() && others.isEmpty()) {
      return Optional.empty();
    }
    RowChange none = RowChange.none(fields);
    return Optional.of(
        RowChange.together(List.of(own.orElse(none), others.orElse(none))).summed(session, false));
  }

  private Mark mark(long failures) {
    return new Mark(
        failures,
        evidence.pins(check),
        Optional.of(evidence.time()).filter(any -> clock.isInput()));
  }
}
