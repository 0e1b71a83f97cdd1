package dev.freshet.internal.strategy.check;

import static dev.freshet.internal.strategy.check.CheckQuery.TARGET;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.duck.Sizes;
import dev.freshet.internal.duck.Types;
import dev.freshet.internal.input.InputChange;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.table.scan.Scans;
import dev.freshet.internal.view.ChangedRows;
import dev.freshet.internal.view.node.RowChange;
import dev.freshet.internal.view.prune.Operand;
import dev.freshet.internal.view.prune.Symptom;
import dev.freshet.spi.Column;
import dev.freshet.spi.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Clears many checks at once. One that had no failure can only gain one through a changed row that
 * shows its {@link Symptom}, so each table's change is read once, and one statement looks for all
 * symptoms. It may suspect a check wrongly, which is then judged as any other.
 */
final class Screening {
  /** An input this small is read faster than the bounds for it are worked out. */
  static final long MOST_BYTES_READ_WHOLE = 256 << 10;

  /** So that an input's rows stream past a hash of the sought keys. */
  private static final long MANY_ROWS = 1_000_000_000;

  /**
   * A check without failures.
   *
   * @param moved the change of each input since it was judged
   */
  record Candidate(CheckQuery check, Symptom symptom, Map<String, InputChange> moved) {
    private Stream<Symptom.Rows> parts() {
      return symptom instanceof Symptom.Unmatched unmatched
          ? Stream.of(unmatched.rows(), unmatched.parent())
          : Stream.of(symptom.rows());
    }

    private Step stepOf(Symptom.Rows rows) {
      InputChange change = moved.get(rows.input());
      return new Step(
          rows.input(),
          change == null
              ? List.of()
              : change.commits().stream().map(one -> one.version()).toList());
    }
  }

  /** Checks that were last judged at different versions have different steps. */
  private record Step(String input, List<Long> versions) {}

  private final Evidence evidence;
  private final Session session;
  private final Map<Step, Set<Field>> columns = new HashMap<>();
  private final Map<Step, Integer> readers = new HashMap<>();
  private final Map<Step, RowChange> changes = new HashMap<>();
  private final Map<Step, Optional<String>> additions = new HashMap<>();

  private Screening(Evidence evidence, List<Candidate> candidates) {
    this.evidence = evidence;
    this.session = evidence.scans().session();
    for (Candidate candidate : candidates) {
      for (Symptom.Rows rows : candidate.parts().toList()) {
        Step step = candidate.stepOf(rows);
        columns
            .computeIfAbsent(step, none -> new LinkedHashSet<>())
            .addAll(candidate.check().query().usedColumns(rows.input()));
        readers.merge(step, 1, Integer::sum);
      }
    }
  }

  /** The fingerprints of those that still have no failure. */
  static Set<String> cleared(Evidence evidence, List<Candidate> candidates) {
    Screening screening = new Screening(evidence, candidates);
    Set<String> cleared = new HashSet<>();
    List<String> tests = new ArrayList<>();
    for (int i = 0; i < candidates.size(); i++) {
      cleared.add(candidates.get(i).check().fingerprint());
      for (String suspects : screening.suspects(candidates.get(i))) {
        tests.add("select " + i + " from " + suspects);
      }
    }
    if (!tests.isEmpty()) {
      screening.session.forEach(
          "select distinct * from (" + String.join(" union all ", tests) + ")",
          row -> cleared.remove(candidates.get((int) row.number(0)).check().fingerprint()));
    }
    return cleared;
  }

  /** What can follow {@code from}. If none has a row, the check has gained no failure. */
  private List<String> suspects(Candidate candidate) {
    Symptom.Rows rows = candidate.symptom().rows();
    Optional<String> added = added(candidate, rows);
    if (candidate.symptom() instanceof Symptom.Unmatched unmatched) {
      return Stream.concat(
              added.flatMap(some -> orphans(candidate, unmatched, some)).stream(),
              lostParents(candidate, unmatched.parent()).stream())
          .toList();
    }
    return added.stream()
        .map(
            some ->
                candidate.symptom() instanceof Symptom.Repeated
                    ? repeated(candidate, rows, some)
                    : some + " " + Operand.ROW + mayMeet(rows))
        .toList();
  }

  private String repeated(Candidate candidate, Symptom.Rows rows, String added) {
    List<Field> keys = keyColumns(rows);
    String sought = keysOf(added, rows, mayMeet(rows), keys);
    return "%s group by %s having count(*) > 1"
        .formatted(
            holding(now(candidate, rows), sought, keys) + " " + Operand.ROW + mayMeet(rows),
            Sql.each(keys, Field::quoted));
  }

  /** New rows mostly refer to parents that came with them, which spares a search of the others. */
  private Optional<String> orphans(Candidate candidate, Symptom.Unmatched symptom, String added) {
    Symptom.Rows parent = symptom.parent();
    List<Field> keys = keyColumns(parent);
    String sought = keysOf(added, symptom.rows(), mayMeet(symptom.rows()), keys);
    Input parents = now(candidate, parent);
    if (parents.bytes() <= MOST_BYTES_READ_WHOLE) {
      return Optional.of(without(sought, parents.all(), parent));
    }
    Optional<String> newParents = added(candidate, parent);
    if (newParents.isPresent()) {
      sought = session.materialize("from " + without(sought, newParents.get(), parent));
      if (session.count(sought) == 0) {
        return Optional.empty();
      }
    }
    return Optional.of(without(sought, holding(parents, sought, keys), parent));
  }

  /** A parent that was only updated has come again. */
  private Optional<String> lostParents(Candidate candidate, Symptom.Rows parent) {
    return removed(candidate, parent)
        .map(rows -> keysOf(rows, parent, mayMeet(parent), keyColumns(parent)))
        .map(
            lost -> added(candidate, parent).map(rows -> without(lost, rows, parent)).orElse(lost));
  }

  /** The rows that have any of the sought keys. */
  private String holding(Input input, String sought, List<Field> keys) {
    List<Bounds.Bound> equal = new ArrayList<>();
    for (Field key : keys) {
      Types.parse(key.type())
          .ifPresent(
              type -> equal.add(Bounds.Bound.equal(new Column(key.name(), type), key.quoted())));
    }
    String near = input.within(List.of(Bounds.of(session, sought, equal)));
    return "(from %s semi join %s using (%s))"
        .formatted(
            Sizes.sized(near, input.fields().size(), MANY_ROWS),
            sought,
            Sql.each(keys, Field::quoted));
  }

  private Optional<String> added(Candidate candidate, Symptom.Rows rows) {
    Step step = candidate.stepOf(rows);
    if (!rows.input().equals(TARGET)) {
      return change(candidate, rows)
          .map(change -> onlyAdds(candidate, rows) ? change.rows() : change.added());
    }
    return additions.computeIfAbsent(
        step,
        same ->
            evidence
                .edit()
                .added(columnsOf(step))
                .map(
                    some ->
                        readers.getOrDefault(step, 0) > 1
                            ? session.materialize("from " + some)
                            : some));
  }

  private Optional<String> removed(Candidate candidate, Symptom.Rows rows) {
    if (rows.input().equals(TARGET)) {
      return evidence.edit().removed(candidate.check().query().usedColumns(TARGET));
    }
    return change(candidate, rows)
        .filter(any -> !onlyAdds(candidate, rows))
        .map(RowChange::removed);
  }

  private Optional<RowChange> change(Candidate candidate, Symptom.Rows rows) {
    Step step = candidate.stepOf(rows);
    return Optional.ofNullable(candidate.moved().get(rows.input()))
        .map(change -> changes.computeIfAbsent(step, same -> read(change, columnsOf(step))));
  }

  /** A change that is at hand has all columns. */
  private RowChange read(InputChange change, List<Field> fields) {
    InputChange wide =
        change.held() != null
            ? change
            : new InputChange(
                change.shape(),
                Scans.columns(change.shape().schema(), fields),
                change.commits(),
                null);
    return ChangedRows.read(evidence.scans(), wide, fields, false).change();
  }

  private Input now(Candidate candidate, Symptom.Rows rows) {
    return evidence.moment(candidate.check().query()).input(rows.input());
  }

  private List<Field> columnsOf(Step step) {
    return List.copyOf(requireNonNull(columns.get(step)));
  }

  private static boolean onlyAdds(Candidate candidate, Symptom.Rows rows) {
    InputChange change = requireNonNull(candidate.moved().get(rows.input()));
    return change.held() == null && change.commits().stream().allMatch(one -> one.onlyAdds());
  }

  private static String without(String keys, String rows, Symptom.Rows parent) {
    List<Field> names = keyColumns(parent);
    String present =
        parent.conditions().isEmpty()
            ? rows
            : keysOf(rows, parent, where(parent.conditions().stream().map(Operand::sql)), names);
    return "%s anti join %s using (%s)".formatted(keys, present, Sql.each(names, Field::quoted));
  }

  private static String keysOf(String relation, Symptom.Rows rows, String where, List<Field> as) {
    String values =
        IntStream.range(0, as.size())
            .mapToObj(i -> rows.keys().get(i).sql() + " as " + as.get(i).quoted())
            .collect(joining(", "));
    return "(select %s from %s %s%s)".formatted(values, relation, Operand.ROW, where);
  }

  /** A row on which a condition fails is suspect, so that the check's own SQL meets it. */
  private static String mayMeet(Symptom.Rows rows) {
    return where(
        rows.conditions().stream()
            .map(test -> "coalesce(try(coalesce(" + test.bare() + ", false)), true)"));
  }

  private static String where(Stream<String> conditions) {
    String all = conditions.collect(joining(" and "));
    return all.isEmpty() ? "" : " where " + all;
  }

  private static List<Field> keyColumns(Symptom.Rows rows) {
    return rows.keys().stream().map(key -> key.reads().get(0)).toList();
  }
}
