package dev.freshet.cli.print;

import static java.util.stream.Collectors.joining;

import dev.freshet.Interval;
import dev.freshet.Timeline;
import dev.freshet.Timeline.Lane;
import dev.freshet.Timeline.State;
import dev.freshet.Timeline.Stretch;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Predicate;

/** A bar for each scope value, from the oldest time to the newest. */
public final class Timelines {
  private static final int CELLS = 50;
  private static final int HOLES_SHOWN = 3;
  private static final String LEVELS = "▁▂▃▄▅▆▇█";
  private static final char EMPTY = '0';
  private static final char MISSING = '·';

  private Timelines() {}

  public static List<Interval> intervals(Timeline timeline, Predicate<State> wanted) {
    return timeline.lanes().stream()
        .flatMap(lane -> lane.stretches().stream())
        .filter(stretch -> wanted.test(stretch.state()))
        .map(Stretch::interval)
        .toList();
  }

  public static String text(Timeline timeline, ZoneId zone) {
    List<Lane> lanes =
        timeline.lanes().stream().filter(lane -> !lane.stretches().isEmpty()).toList();
    if (lanes.isEmpty()) {
      return "The intervals have not begun yet.";
    }
    int width = lanes.stream().mapToInt(lane -> label(lane).length()).max().orElseThrow();
    String indent = " ".repeat(width);
    String from = Words.time(start(lanes.get(0)), zone);
    String until = Words.time(end(lanes.get(0)), zone);
    List<String> lines = new ArrayList<>();
    lines.add(
        indent
            + from
            + " ".repeat(Math.max(1, CELLS + 2 - from.length() - until.length()))
            + until);
    for (Lane lane : lanes) {
      lines.add(
          "%s|%s| %s%% done, %s left"
              .formatted(
                  label(lane) + indent.substring(label(lane).length()),
                  bar(lane),
                  (int) (lane.shareDone() * 100 + 1e-9),
                  Words.count(lane.chunksLeft(), "chunk")));
      details(lane, zone).forEach(detail -> lines.add(indent + " " + detail));
    }
    lines.add(indent + " " + "▁▄█ loaded, by rows   " + EMPTY + " empty   " + MISSING + " missing");
    return String.join("\n", lines);
  }

  /** A cell shows the worst that it holds, so that a small hole or gap is never hidden. */
  static String bar(Lane lane) {
    double densest = lane.stretches().stream().mapToDouble(Timelines::density).max().orElse(0);
    Instant start = start(lane);
    Duration whole = Duration.between(start, end(lane));
    StringBuilder bar = new StringBuilder();
    for (int cell = 0; cell < CELLS; cell++) {
      Instant from = start.plus(whole.multipliedBy(cell).dividedBy(CELLS));
      Instant until = start.plus(whole.multipliedBy(cell + 1L).dividedBy(CELLS));
      List<Stretch> within =
          lane.stretches().stream()
              .filter(
                  stretch ->
                      stretch.interval().from().isBefore(until)
                          && stretch.interval().until().isAfter(from))
              .toList();
      double least = within.stream().mapToDouble(Timelines::density).min().orElse(0);
      if (within.stream().anyMatch(stretch -> stretch.state() == State.MISSING)) {
        bar.append(MISSING);
      } else {
        bar.append(
            least == 0
                ? EMPTY
                : LEVELS.charAt((int) Math.round(least / densest * (LEVELS.length() - 1))));
      }
    }
    return bar.toString();
  }

  private static List<String> details(Lane lane, ZoneId zone) {
    List<String> details = new ArrayList<>();
    LongSummaryStatistics loaded =
        in(lane, State.LOADED).stream().mapToLong(Stretch::rows).summaryStatistics();
    if (loaded.getCount() > 0) {
      details.add(
          "%s, %s to %s per chunk; %s"
              .formatted(
                  Words.count(loaded.getSum(), "row"),
                  Words.number(loaded.getMin()),
                  Words.number(loaded.getMax()),
                  Words.count(in(lane, State.EMPTY).size(), "empty chunk")));
    }
    List<Stretch> holes = in(lane, State.MISSING);
    if (!holes.isEmpty()) {
      details.add(
          "missing: "
              + holes.stream()
                  .limit(HOLES_SHOWN)
                  .map(
                      hole ->
                          Words.time(hole.interval().from(), zone)
                              + ".."
                              + Words.time(hole.interval().until(), zone))
                  .collect(joining(", "))
              + (holes.size() > HOLES_SHOWN
                  ? " and " + (holes.size() - HOLES_SHOWN) + " more"
                  : ""));
    }
    return details;
  }

  private static List<Stretch> in(Lane lane, State state) {
    return lane.stretches().stream().filter(stretch -> stretch.state() == state).toList();
  }

  private static double density(Stretch stretch) {
    return stretch.rows()
        / (1.0
            + Duration.between(stretch.interval().from(), stretch.interval().until()).toMillis());
  }

  private static String label(Lane lane) {
    return lane.scope().isEmpty() ? "" : Words.scope(lane.scope()) + " ";
  }

  private static Instant start(Lane lane) {
    return lane.stretches().get(0).interval().from();
  }

  private static Instant end(Lane lane) {
    return lane.stretches().get(lane.stretches().size() - 1).interval().until();
  }
}
