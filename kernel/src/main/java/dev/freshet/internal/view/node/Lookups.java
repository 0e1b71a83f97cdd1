package dev.freshet.internal.view.node;

import dev.freshet.internal.duck.Session;
import dev.freshet.internal.table.scan.Bounds;
import dev.freshet.internal.table.scan.Input;
import dev.freshet.internal.view.prune.JoinPaths;
import dev.freshet.internal.view.prune.Restriction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads the unchanged input that some rows are joined to, in a join of just these two. To find
 * exact bounds takes statements of its own, so rough ones are used where they leave little more.
 *
 * @param start the table that the rows belong to
 * @param name the input's table in the SQL
 */
record Lookups(
    Evaluation evaluation, JoinPaths paths, String start, String rows, String name, ScanNode scan) {
  /** So many rows are scanned in about the time that the bounds take for one changed row. */
  private static final long ROWS_WORTH_A_BOUND = 100;

  /** For rows that are a table. */
  Versions ofFew() {
    Session session = evaluation.session();
    Input input = evaluation.input(scan.name());
    List<Bounds> rough =
        paths.roughly(name, start, time -> session.tapping().spanOf(rows, time.name()));
    if (input.hasAtMost(Restriction.MOST_ROWS_HASHED, rough)) {
      return Versions.unchanged(scan.within(evaluation, rough));
    }
    Restriction wanted = paths.joining(session, name, Map.of(start, rows));
    List<Bounds> anyOf =
        !Bounds.areFew(session, rows)
                && fillTheirTimes()
                && input.rowsWithin(rough) <= ROWS_WORTH_A_BOUND * session.count(rows)
            ? rough
            : wanted.onColumns().bounds(session);
    String read = scan.within(evaluation, anyOf);
    long size = input.rowsWithin(anyOf);
    return Versions.unchanged(
        size <= Restriction.MOST_ROWS_HASHED
            ? read
            : session.materialize(
                "from " + wanted.filter(session, read, scan.fields().size(), size)));
  }

  /** The input's rows within the times of many rows of another input, if they are hardly more. */
  Optional<Versions> ofMany() {
    MeasuredSpans spans = new MeasuredSpans(evaluation.session(), rows);
    List<Bounds> rough = paths.roughly(name, start, spans::of);
    return JoinBlock.isOutnumbered(evaluation, scan, rough, spans.rows())
        ? Optional.of(Versions.unchanged(scan.within(evaluation, rough)))
        : Optional.empty();
  }

  /** Whether the join goes by times in which the rows leave hardly a gap. */
  private boolean fillTheirTimes() {
    List<Boolean> areFilled = new ArrayList<>();
    paths.roughly(
        name,
        start,
        time -> {
          areFilled.add(evaluation.session().tapping().fillsItsSpan(rows, time.name()));
          return Optional.empty();
        });
    return areFilled.contains(true);
  }
}
