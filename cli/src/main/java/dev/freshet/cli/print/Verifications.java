package dev.freshet.cli.print;

import static java.util.stream.Collectors.joining;

import dev.freshet.Interval;
import dev.freshet.Verification;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/** The result of {@code verify}. */
public final class Verifications {
  private Verifications() {}

  public static JsonLine json(Verification result) {
    return new JsonLine()
        .with("pipeline", result.pipeline())
        .with("outcome", result.matches() ? "matches" : "differs")
        .with(
            "rows",
            new JsonLine()
                .with("expected", result.expectedRows())
                .with("missing", result.missingRows())
                .with("extra", result.extraRows()))
        .with("missing_sample", result.missingSample())
        .with("extra_sample", result.extraSample())
        .with("broken_rules", result.brokenRules())
        .with("differing_intervals", result.differingIntervals())
        .with("unchecked", result.unchecked());
  }

  /** The rebuild command is the one for this pipeline, up to where an interval's options go. */
  public static String text(Verification result, ZoneId zone, String rebuild) {
    List<String> lines = new ArrayList<>();
    String expected = "a full recompute of " + Words.count(result.expectedRows(), "row");
    lines.add(
        result.pipeline()
            + (result.matches()
                ? ": matches " + expected
                : ": DIFFERS from %s: %s missing, %s extra"
                    .formatted(
                        expected,
                        Words.number(result.missingRows()),
                        Words.number(result.extraRows()))));
    result.missingSample().forEach(row -> lines.add("  missing: " + row));
    result.extraSample().forEach(row -> lines.add("  extra:   " + row));
    result.brokenRules().forEach(rule -> lines.add("  broken rule: " + rule));
    result.unchecked().forEach(note -> lines.add("  not checked: " + note));
    result
        .differingIntervals()
        .forEach(interval -> lines.add("  differs: " + Words.interval(interval, zone)));
    if (!result.matches()) {
      lines.add("  To repair:");
      result
          .differingIntervals()
          .forEach(interval -> lines.add("    " + rebuild + options(interval, zone)));
      if (result.differingIntervals().isEmpty()) {
        lines.add("    " + rebuild);
      }
    }
    return String.join("\n", lines);
  }

  private static String options(Interval interval, ZoneId zone) {
    return " --from "
        + Words.time(interval.from(), zone)
        + " --until "
        + Words.time(interval.until(), zone)
        + interval.scope().entrySet().stream()
            .map(value -> " --scope " + Words.shell(value.getKey() + "=" + value.getValue()))
            .collect(joining());
  }
}
