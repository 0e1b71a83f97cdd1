package dev.freshet.bench.compare;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;

/** The headline as SVG: for each change, a bar for each engine, to scale with the slowest. */
final class Chart {
  static final List<Case> HEADLINE = List.of(Case.TAIL, Case.SCATTERED, Case.BULK);

  private static final Map<Case, String> TITLES =
      Map.of(
          Case.TAIL, "tail: a few hundred rows change in the newest day",
          Case.SCATTERED, "scattered: 1 row in 800 changes, in every file",
          Case.BULK, "bulk: 1 row in 10 changes");
  private static final int WIDTH = 760;
  private static final int BARS_START = 130;
  private static final int LONGEST_BAR = 450;
  private static final int LINE = 24;

  private final StringBuilder shapes = new StringBuilder();
  private int y = 30;

  private Chart() {}

  static String of(Map<Case, Result> results, String setting) {
    Chart chart = new Chart();
    chart.text(
        16,
        "font-size=\"16\" font-weight=\"600\"",
        "Time to bring the target up to date (median; shorter is better)");
    HEADLINE.stream()
        .filter(results::containsKey)
        .forEach(chosen -> chart.group(chosen, requireNonNull(results.get(chosen))));
    chart.y += LINE + 8;
    chart.text(16, "font-size=\"11\" fill=\"#59636e\"", setting);
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s"
             font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2328">
        <rect width="%1$s" height="%2$s" rx="6" fill="#ffffff"/>
        %3$s</svg>
        """
        .formatted(WIDTH, chart.y + 16, chart.shapes);
  }

  private void group(Case chosen, Result result) {
    y += LINE + 12;
    text(16, "font-weight=\"600\"", requireNonNull(TITLES.get(chosen)));
    Series freshet = result.get(WarmFreshet.NAME);
    double slowest =
        Math.max(
            freshet.wall(), result.peers().stream().mapToDouble(Series::wall).max().orElseThrow());
    bar(freshet, slowest, "#0969da", "");
    for (Series peer : result.peers()) {
      bar(
          peer,
          slowest,
          "#9aa4ae",
          " ("
              + Report.number(peer.wall() / freshet.wall())
              + "× as long"
              + (peer.name().equals(Paimon.NAME) ? ", for the upsert alone)" : ")"));
    }
  }

  private void bar(Series series, double slowest, String colour, String remark) {
    y += LINE;
    long length = Math.max(1, Math.round(LONGEST_BAR * series.wall() / slowest));
    text(BARS_START - 8, "text-anchor=\"end\"", series.name());
    shapes
        .append(
            "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"16\" fill=\"%s\"/>"
                .formatted(BARS_START, y - 13, length, colour))
        .append('\n');
    String time =
        series.wall() < 1000
            ? Report.number(series.wall()) + " ms"
            : Report.number(series.wall() / 1000) + " s";
    text(BARS_START + length + 8, "", time + remark);
  }

  private void text(long x, String style, String text) {
    String escaped = text.replace("&", "&amp;").replace("<", "&lt;");
    shapes
        .append("<text x=\"%s\" y=\"%s\" %s>%s</text>".formatted(x, y, style, escaped))
        .append('\n');
  }
}
