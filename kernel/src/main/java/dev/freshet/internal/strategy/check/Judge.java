package dev.freshet.internal.strategy.check;

import static java.util.Objects.requireNonNull;

import dev.freshet.Check;
import dev.freshet.Check.OnFailure;
import dev.freshet.RunReport;
import dev.freshet.Warning;
import dev.freshet.internal.duck.Field;
import dev.freshet.internal.duck.Samples;
import dev.freshet.internal.duck.Session;
import dev.freshet.internal.strategy.Program;
import dev.freshet.internal.strategy.ViewStates;
import dev.freshet.internal.table.DataFile;
import dev.freshet.internal.target.progress.CheckMarks.Mark;
import dev.freshet.internal.target.write.NewFiles;
import dev.freshet.internal.view.prune.Symptom;
import dev.freshet.internal.wording.Places;
import dev.freshet.spi.Contract.Trait;
import dev.freshet.spi.ErrorCode;
import dev.freshet.spi.FreshetException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Holds one commit against a pipeline's checks. Checks with the same query share a finding. */
public final class Judge {
  private final Program program;
  private final Evidence evidence;
  private final Session session;
  private final Earlier earlier;
  private final Map<String, Finding> findings = new HashMap<>();
  private final Map<String, ViewStates> stores = new HashMap<>();

  /**
   * What the last commit left.
   *
   * @param marks empty if all rows must be judged
   * @param states the files of all states in the record
   */
  public record Earlier(
      String table, Map<String, Mark> marks, Map<String, List<DataFile>> states) {}

  public Judge(Program program, Evidence evidence, Earlier earlier) {
    this.program = program;
    this.evidence = evidence;
    this.session = evidence.scans().session();
    this.earlier = earlier;
  }

  /**
   * Judges every check.
   *
   * @param waiting how many quarantined rows fail each check, by its name
   */
  public Verdict judge(Docket docket, Map<String, Long> waiting) {
    List<RunReport.CheckFigures> figures = new ArrayList<>();
    List<Warning> warnings = new ArrayList<>();
    List<String> failed = new ArrayList<>();
    Map<String, Mark> marks = new TreeMap<>();
    boolean holdsBesideOthers = true;
    screen(docket);
    for (Map.Entry<Check, CheckQuery> entry : docket.queries().entrySet()) {
      Check check = entry.getKey();
      CheckQuery query = entry.getValue();
      if (check.onFailure() == OnFailure.QUARANTINE) {
        String once = "q" + query.fingerprint();
        if (!earlier.marks().containsKey(once)) {
          loadedBefore(check, query).ifPresent(warnings::add);
        }
        marks.put(once, Mark.of(0));
        figures.add(new Verdict.Figures(check.name(), waiting.getOrDefault(check.name(), 0L)));
        holdsBesideOthers = false;
        continue;
      }
      Finding finding = findings.computeIfAbsent(query.fingerprint(), absent -> find(check, query));
      marks.put(query.fingerprint(), finding.mark());
      figures.add(new Verdict.Figures(check.name(), finding.mark().failures()));
      holdsBesideOthers = holdsBesideOthers && admitsEachRow(check, query);
      if (finding.mark().failures() > check.tolerated()) {
        String text = describe(check, query, finding);
        if (check.onFailure() == OnFailure.FAIL) {
          failed.add(text);
        } else {
          warnings.add(new Warning("CHECK_FAILED", "The target fails " + text));
        }
      }
    }
    return new Verdict(figures, warnings, failure(failed), marks, isNews(marks), holdsBesideOthers);
  }

  /** Writes what was done to the checks' states, and gives all their files. */
  public Map<String, List<DataFile>> stage(NewFiles made) {
    Map<String, List<DataFile>> all = new TreeMap<>();
    findings.forEach(
        (fingerprint, finding) -> {
          ViewStates store = stores.getOrDefault(fingerprint, store(Map.of()));
          Map<String, List<DataFile>> files = new HashMap<>(store.recorded());
          finding.states().ifPresent(states -> files.putAll(store.stage(states.edits(), made)));
          files.forEach((name, state) -> all.put(name + suffix(fingerprint), state));
        });
    return all;
  }

  /** Settles the checks that had no failure, and that the changes show no sign of one for. */
  private void screen(Docket docket) {
    Map<String, Screening.Candidate> candidates = new LinkedHashMap<>();
    docket
        .queries()
        .forEach(
            (check, query) ->
                candidates.computeIfAbsent(
                    query.fingerprint(), absent -> candidate(check, query).orElse(null)));
    for (String fingerprint : Screening.cleared(evidence, List.copyOf(candidates.values()))) {
      CheckQuery query = requireNonNull(candidates.get(fingerprint)).check();
      findings.put(fingerprint, Finding.quiet(new Mark(0, evidence.pins(query), Optional.empty())));
    }
  }

  private Optional<Screening.Candidate> candidate(Check check, CheckQuery query) {
    Mark mark = earlier.marks().get(query.fingerprint());
    if (mark == null
        || mark.failures() > 0
        || mark.clock().isPresent()
        || !evidence.others().isEmpty()
        || check.onFailure() == OnFailure.QUARANTINE
        || (check.kind() == Check.Kind.UNIQUE && keepsUnique(query))) {
      return Optional.empty();
    }
    return evidence
        .movedSince(query, mark)
        .flatMap(
            moved ->
                query
                    .analysis()
                    .symptom(session)
                    .map(symptom -> new Screening.Candidate(query, symptom, moved)));
  }

  private Finding find(Check check, CheckQuery query) {
    Optional<Mark> mark = Optional.ofNullable(earlier.marks().get(query.fingerprint()));
    if (check.kind() == Check.Kind.UNIQUE) {
      return duplicates(query, mark);
    }
    Offenders offenders = Offenders.of(evidence, query);
    ViewStates store = store(statesOf(query.fingerprint()));
    Optional<Finding> followed =
        mark.flatMap(known -> offenders.after(known, store))
            .filter(found -> found.mark().failures() >= 0);
    if (followed.isEmpty()) {
      return offenders.whole();
    }
    stores.put(query.fingerprint(), store);
    return followed.get();
  }

  private Finding duplicates(CheckQuery query, Optional<Mark> mark) {
    List<Field> fields = query.query().usedColumns(CheckQuery.TARGET);
    if (keepsUnique(query)
        && evidence.others().isEmpty()
        && mark.map(known -> known.failures() == 0).orElseGet(this::wasEmpty)) {
      return Finding.quiet(Mark.of(0));
    }
    if (mark.isPresent()) {
      return new Duplicates(evidence, fields).after(mark.get());
    }
    String rows = evidence.whole(query);
    return new Finding(Mark.of(session.count(rows)), Optional.of(() -> rows), Optional.empty());
  }

  /** Whether the strategy itself keeps one row for each value of the query's columns. */
  private boolean keepsUnique(CheckQuery query) {
    List<Field> fields = query.query().usedColumns(CheckQuery.TARGET);
    return program.contract().has(Trait.ONE_ROW_PER_UNIT)
        && program.unit().stream()
            .allMatch(
                column ->
                    fields.stream()
                        .anyMatch(field -> field.name().equalsIgnoreCase(column.name())));
  }

  /** History, and loads that cannot be made again, keep rows that a new quarantine would stop. */
  private Optional<Warning> loadedBefore(Check check, CheckQuery query) {
    if (wasEmpty()) {
      return Optional.empty();
    }
    String rows = evidence.whole(query);
    long count = session.count(rows);
    if (count == 0) {
      return Optional.empty();
    }
    return Optional.of(
        new Warning(
            "CHECK_FAILED",
            "The target keeps %s from earlier loads that the %s would have quarantined%s"
                .formatted(counted(count, "row"), check, listed(Samples.of(session, rows)))));
  }

  private boolean admitsEachRow(Check check, CheckQuery query) {
    return check.kind() == Check.Kind.EXPECT
        && check.onFailure() == OnFailure.FAIL
        && check.tolerated() == 0
        && (query.analysis().symptom(session).filter(Symptom.Present.class::isInstance).isPresent()
            || Offenders.of(evidence, query).judgesRowsAlone());
  }

  /** Shows the new failures. Only a run that stops looks for the old ones again. */
  private String describe(Check check, CheckQuery query, Finding finding) {
    List<String> sample =
        finding.fresh().map(rows -> Samples.of(session, rows.get())).orElse(List.of());
    if (sample.isEmpty() && check.onFailure() == OnFailure.FAIL) {
      sample = Samples.of(session, evidence.whole(query));
    }
    return "the %s with %s%s%s"
        .formatted(
            check,
            counted(
                finding.mark().failures(),
                check.kind() == Check.Kind.UNIQUE ? "repeated value" : "row"),
            check.tolerated() == 0 ? "" : ", where it tolerates " + check.tolerated(),
            listed(sample));
  }

  private Optional<FreshetException> failure(List<String> failed) {
    if (failed.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new FreshetException(
            ErrorCode.CHECK_FAILED,
            Places.at(program.pipeline(), "checks") + " fails " + String.join("\nand ", failed),
            "Nothing was committed. Correct the rows in the inputs and run again, or change the check or its 'on_failure'."));
  }

  /** A clock that has moved to no effect can as well be followed from its old time. */
  private boolean isNews(Map<String, Mark> marks) {
    for (Map.Entry<String, Mark> mark : marks.entrySet()) {
      Mark old = earlier.marks().get(mark.getKey());
      if (old == null
          || old.failures() != mark.getValue().failures()
          || !old.tables().equals(mark.getValue().tables())) {
        return true;
      }
    }
    return false;
  }

  private boolean wasEmpty() {
    return evidence.destination().get().target().files().isEmpty();
  }

  /** Two checks may have a node in common and stand at different points, so each has its own. */
  private Map<String, List<DataFile>> statesOf(String fingerprint) {
    Map<String, List<DataFile>> own = new HashMap<>();
    String suffix = suffix(fingerprint);
    earlier
        .states()
        .forEach(
            (name, files) -> {
              if (name.endsWith(suffix)) {
                own.put(name.substring(0, name.length() - suffix.length()), files);
              }
            });
    return own;
  }

  private ViewStates store(Map<String, List<DataFile>> files) {
    return new ViewStates(evidence.scans(), earlier.table(), files);
  }

  private static String suffix(String fingerprint) {
    return ":check:" + fingerprint;
  }

  static String counted(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  private static String listed(List<String> sample) {
    return sample.isEmpty() ? "." : ":\n  " + String.join("\n  ", sample);
  }
}
