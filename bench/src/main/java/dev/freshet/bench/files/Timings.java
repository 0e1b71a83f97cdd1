package dev.freshet.bench.files;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The times of one kind of work, done by this process or by one that it waits for. */
public final class Timings {
  /** The head of a Markdown table of {@link #row}s. */
  public static final String HEAD = "| Work | Runs | Wall ms | CPU ms |\n|---|--:|--:|--:|";

  private static final int MILLIS_PER_TICK = 10;

  private final String name;
  private final List<Double> wallMillis = new ArrayList<>();
  private long cpuMillis;

  /** Work that may fail. */
  public interface Work {
    void run() throws Exception;
  }

  public Timings(String name) {
    this.name = name;
  }

  public void time(Work work) throws Exception {
    long cpu = cpuMillis();
    long start = System.nanoTime();
    work.run();
    wallMillis.add((System.nanoTime() - start) / 1e6);
    cpuMillis += cpuMillis() - cpu;
  }

  /** The median wall time in milliseconds. */
  public double wall() {
    return median(wallMillis);
  }

  /** The mean CPU time in milliseconds, of all threads. */
  public double cpu() {
    return (double) cpuMillis / wallMillis.size();
  }

  public String row() {
    return String.format(
        Locale.ROOT, "| %s | %d | %,.0f | %,.0f |", name, wallMillis.size(), wall(), cpu());
  }

  public static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  /** User and system time, of this process and of its ended children. */
  private static long cpuMillis() {
    String stat = Proc.read(ProcessHandle.current(), "stat");
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    long ticks = 0;
    for (int field = 11; field <= 14; field++) {
      ticks += Long.parseLong(fields[field]);
    }
    return ticks * MILLIS_PER_TICK;
  }
}
