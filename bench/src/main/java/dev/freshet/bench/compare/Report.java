package dev.freshet.bench.compare;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.freshet.bench.files.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The results in a folder: one file for each case, merged into one JSON file, a table and a chart.
 */
final class Report {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(SerializationFeature.INDENT_OUTPUT);
  private static final double MEGABYTE = 1e6;
  private static final double MOST_MEMORY = 2e9;

  private final Path folder;
  private final String setting;

  Report(Path folder, String setting) {
    this.folder = Trees.make(folder);
    this.setting = setting;
  }

  void save(Case chosen, List<Series> series) throws IOException {
    String today = LocalDate.now(ZoneOffset.UTC).toString();
    JSON.writeValue(fileOf(chosen).toFile(), new Result(chosen.toString(), setting, today, series));
  }

  /**
   * Writes {@code results.json}, {@code results.md} and {@code chart.svg}, and returns the tables.
   */
  String merge() throws IOException {
    Map<Case, Result> results = new EnumMap<>(Case.class);
    List<Ratio> ratios = new ArrayList<>();
    for (Case chosen : Case.values()) {
      if (Files.exists(fileOf(chosen))) {
        Result result = JSON.readValue(fileOf(chosen).toFile(), Result.class);
        if (result.setting().equals(setting)) {
          results.put(chosen, result);
          ratios.addAll(Ratio.of(chosen, result));
        }
      }
    }
    List<String> notes = notes(results);
    JSON.writeValue(
        folder.resolve("results.json").toFile(),
        new TreeMap<>(
            Map.of(
                "setting", setting, "ratios", ratios, "notes", notes, "cases", results.values())));
    Files.writeString(folder.resolve("chart.svg"), Chart.of(results, setting));
    String text =
        String.join(
                    "\n",
                    setting + "\n",
                    figures(results.values()),
                    goals(ratios),
                    String.join("\n", notes))
                .strip()
            + "\n";
    Files.writeString(folder.resolve("results.md"), text);
    return text;
  }

  private Path fileOf(Case chosen) {
    return folder.resolve(chosen + ".json");
  }

  private static List<String> notes(Map<Case, Result> results) {
    List<String> notes = new ArrayList<>();
    results.forEach(
        (chosen, result) -> {
          if (Chart.HEADLINE.contains(chosen)
              && result.peers().stream().noneMatch(peer -> peer.name().startsWith(DeltaRs.NAME))) {
            notes.add("delta-rs was left out of " + chosen + "; --python brings it in.");
          }
          result.series().stream()
              .filter(
                  series -> chosen != Case.CLUSTER && series.name().startsWith(WarmFreshet.NAME))
              .filter(series -> series.max(Sample::peakBytes) >= MOST_MEMORY)
              .forEach(
                  series ->
                      notes.add("MISSED: " + series.name() + " passed 2 GB in " + chosen + "."));
        });
    return notes;
  }

  private static String figures(Collection<Result> results) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "Case",
            "Engine",
            "Runs",
            "Wall ms",
            "CPU ms",
            "Read MB",
            "Written MB",
            "Rows written",
            "Peak MB"));
    for (Result result : results) {
      for (Series series : result.series()) {
        double peak = series.max(Sample::peakBytes);
        double driver = series.max(Sample::driverPeakBytes);
        rows.add(
            List.of(
                result.name(),
                series.name(),
                String.valueOf(series.samples().size()),
                number(series.wall()),
                number(series.cpu()),
                number(series.median(Sample::bytesRead) / MEGABYTE),
                number(series.median(Sample::bytesWritten) / MEGABYTE),
                String.format(Locale.ROOT, "%,.0f", series.median(Sample::rowsWritten)),
                number(peak / MEGABYTE)
                    + (result.name().equals(Case.CLUSTER.toString())
                        ? " (driver " + number(driver / MEGABYTE) + ")"
                        : "")));
      }
    }
    return table(rows);
  }

  private static String goals(List<Ratio> ratios) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Ratio", "Measured", "Must reach", "Aim", "Verdict"));
    for (Ratio ratio : ratios) {
      rows.add(
          List.of(
              ratio.what(),
              number(ratio.measured()),
              number(ratio.limit()),
              number(ratio.aim()),
              ratio.verdict()));
    }
    return table(rows);
  }

  static String number(double value) {
    return String.format(Locale.ROOT, value >= 20 ? "%,.0f" : value >= 2 ? "%.1f" : "%.2f", value);
  }

  /** Markdown, padded so that it also reads well in a terminal. */
  private static String table(List<List<String>> rows) {
    int[] widths =
        IntStream.range(0, rows.get(0).size())
            .map(
                column ->
                    rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .toArray();
    List<List<String>> lines = new ArrayList<>(rows);
    lines.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
    return lines.stream()
        .map(
            row ->
                IntStream.range(0, widths.length)
                    .mapToObj(i -> row.get(i) + " ".repeat(widths[i] - row.get(i).length()))
                    .collect(joining(" | ", "| ", " |\n")))
        .collect(joining());
  }
}
