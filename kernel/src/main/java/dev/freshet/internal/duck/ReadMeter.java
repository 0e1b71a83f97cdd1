package dev.freshet.internal.duck;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Counts the bytes that a session reads of each table. DuckDB counts them by the statement, so one
 * that scans several tables is shared out by the sizes of what it names.
 */
public final class ReadMeter {
  private static final String ALIAS = "_fr_scan";
  private static final Pattern SCAN = Pattern.compile("\\) " + ALIAS + "(\\d{1,9})\\b");

  private record Scan(String table, double bytes) {}

  private final List<Scan> scans = new ArrayList<>();
  private final Map<String, Long> byTable = new HashMap<>();

  /** The table alias by which a statement is to name a scan of about so many bytes. */
  public String alias(String table, long bytes) {
    scans.add(new Scan(table, Math.max(1, bytes)));
    return ALIAS + (scans.size() - 1);
  }

  /** By the table's location. */
  public Map<String, Long> byTable() {
    return Collections.unmodifiableMap(byTable);
  }

  void count(String statement, long bytes) {
    if (bytes == 0) {
      return;
    }
    List<Scan> named =
        SCAN.matcher(statement)
            .results()
            .map(match -> Integer.parseInt(match.group(1)))
            .filter(index -> index < scans.size())
            .map(scans::get)
            .toList();
    double all = named.stream().mapToDouble(Scan::bytes).sum();
    named.forEach(
        scan -> byTable.merge(scan.table(), (long) (bytes * scan.bytes() / all), Long::sum));
  }
}
