package dev.freshet.acceptance;

import static dev.freshet.acceptance.Vendor.day;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Interval;
import dev.freshet.Intervals;
import dev.freshet.Pipeline;
import dev.freshet.RunListener;
import dev.freshet.RunReport;
import dev.freshet.Target;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A vendor, a target and a clock for tests of pipelines with intervals. */
abstract class IntervalFixture {
  static final AtomicReference<Instant> NOW = new AtomicReference<>();
  static final List<RunReport> HEARD = new CopyOnWriteArrayList<>();
  static Freshet freshet;

  final Vendor vendor = new Vendor();
  Path dir;
  Path target;

  @BeforeAll
  static void open() {
    java.time.InstantSource clock = NOW::get;
    freshet =
        Freshet.builder()
            .clock(clock.withZone(ZoneOffset.UTC))
            .listener(
                new RunListener() {
                  @Override
                  public void finished(RunReport report) {
                    HEARD.add(report);
                  }
                })
            .open();
  }

  @AfterAll
  static void close() {
    freshet.close();
  }

  @BeforeEach
  void reset(@TempDir Path folder) {
    dir = folder;
    target = folder.resolve("readings");
    NOW.set(day("2025-01-10"));
    HEARD.clear();
  }

  static Intervals.Builder from(String from, String chunk) {
    return Intervals.builder("flowtime").from(from).chunk(chunk).retryDelay(Duration.ZERO);
  }

  static Intervals.Builder january() {
    return from("2024-01-01", "10d").until("2024-01-31");
  }

  Pipeline.Builder define(Intervals.Builder intervals) {
    return Pipeline.builder("readings")
        .source(vendor.source())
        .target(Target.delta(target.toString()))
        .strategy("replace")
        .intervals(intervals.build());
  }

  static List<String> days(List<Interval> intervals) {
    return intervals.stream()
        .map(
            it ->
                (it.from() + ".." + it.until() + String.join("", it.scope().values()))
                    .replace("T00:00:00Z", ""))
        .toList();
  }

  void assertComplete() {
    assertThat(Vendor.stored(target)).isEqualTo(Vendor.text(vendor.readings));
  }
}
